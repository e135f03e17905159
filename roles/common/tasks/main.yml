---
- name: Check the settings
  ansible.builtin.import_tasks: settings.yml

- name: Give the host what it needs
  ansible.builtin.import_tasks: packages.yml

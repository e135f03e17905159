---
- name: Show whether the slots are warm
  hosts: "{{ 'ollama_servers' if 'ollama_servers' in groups else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Look
      ansible.builtin.import_role:
        name: slotbench.ollama.status
        rolespec_validate: false  # check_settings validates, and also converts text

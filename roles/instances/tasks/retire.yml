---
- name: Stop the retired services
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: stopped
    enabled: false
  loop: "{{ __instances_plan.retired_units }}"

- name: Remove their files
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ __instances_plan.retired_files }}"

---
- name: Check the settings
  slotbench.ollama.check_settings:
    roles: "{{ __common_roles | default([]) }}"
  register: __common_checked

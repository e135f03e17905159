---
- name: Check the settings
  slotbench.ollama.check_settings:
    roles: "{{ __common_roles | default([]) }}"
    writes_results: "{{ __common_writes_results | default(false) }}"
  register: __common_checked

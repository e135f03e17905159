---
- name: Check the settings
  slotbench.ollama.__private.check_settings:
  register: __status_checked

- name: Look at the slots
  slotbench.ollama.ollama_status:
    api_key: "{{ ollama_api_key }}"
    settings: "{{ __status_checked.settings }}"

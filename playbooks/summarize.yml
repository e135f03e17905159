---
- name: Compare models and prompts at summarizing a chat
  hosts: "{{ 'ollama_servers' if 'ollama_servers' in groups else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Summarize
      ansible.builtin.import_role:
        name: slotbench.ollama.summary
        defaults_from: environment
        rolespec_validate: false  # check_settings validates, and also converts text

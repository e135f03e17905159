---
- name: Propose facts that a chat's summary should state
  hosts: "{{ 'ollama_servers' if 'ollama_servers' in groups else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Suggest facts
      ansible.builtin.import_role:
        name: slotbench.ollama.summary
        tasks_from: suggest_facts
        defaults_from: environment
        rolespec_validate: false  # check_settings validates, and also converts text

---
- name: Rank models on a suite of tasks
  hosts: "{{ 'ollama_servers' if 'ollama_servers' in groups else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Evaluate
      ansible.builtin.import_role:
        name: slotbench.ollama.evaluate
        rolespec_validate: false  # check_settings validates, and also converts text

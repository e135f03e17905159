---
- name: Pull the selected models and keep the six slots warm
  hosts: "{{ 'ollama_servers' if 'ollama_servers' in groups else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Serve and sum up
      block:
        - name: Serve
          ansible.builtin.import_role:
            name: slotbench.ollama.models
            rolespec_validate: false  # check_settings validates, and also converts text
      always:
        - name: Sum up the hosts
          slotbench.ollama.__private.list_outcomes:
          run_once: true  # noqa: run-once[task]

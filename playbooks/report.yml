---
- name: Render a saved record again, without contacting any host
  hosts: "{{ 'ollama_servers' if 'ollama_servers' in groups else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Report
      ansible.builtin.import_role:
        name: slotbench.ollama.report
        tasks_from: again
        rolespec_validate: false  # check_settings validates, and also converts text

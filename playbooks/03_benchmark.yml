---
- name: Measure the installed models and choose the six slots
  hosts: "{{ 'ollama_servers' if 'ollama_servers' in groups else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Benchmark
      ansible.builtin.import_role:
        name: slotbench.ollama.benchmark
        rolespec_validate: false  # check_settings validates, and also converts text

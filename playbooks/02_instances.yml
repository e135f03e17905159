---
- name: Run one pinned Ollama instance on each NUMA node
  hosts: "{{ 'ollama_servers' if 'ollama_servers' in groups else 'localhost' }}"
  gather_facts: false
  roles:
    - slotbench.ollama.instances

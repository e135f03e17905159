---
- name: Verify the coding instance
  hosts: ollama_servers
  gather_facts: false
  tasks:
    - name: Find its three slots loaded, one through its alias
      ansible.builtin.uri:
        url: "{{ ollama_coding_url }}/api/ps"
        use_proxy: false
      register: loaded
      failed_when: >-
        loaded.json.models | map(attribute='name') | sort
        != ['coder-32k:latest', 'deepseek-coder-v2:16b', 'qwen2.5-coder:14B']

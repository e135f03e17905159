---
ollama_servers:
  hosts:
    ai_server:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
      ollama_general_url: "{{ lookup('env', 'SIMULATOR_URLS') | from_json | first }}"
      ollama_coding_url: "{{ lookup('env', 'SIMULATOR_URLS') | from_json | last }}"
      ollama_instance_memory_gb: 64
      benchmark_results_dir: "{{ inventory_dir | dirname }}"
      benchmark_state_dir: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/state"
      models_keep_warm_service: false
      models_aliases:
        - {name: coder-32k, slot: 4, num_ctx: 32768}

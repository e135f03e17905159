---
ollama_servers:
  hosts:
    ai_server:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"

---
ollama_servers:
  hosts:
    ai_server:
      # This machine, until ansible_host names another.
      slotbench_is_local: "{{ ansible_host | default(inventory_hostname) == inventory_hostname }}"
      ansible_connection: "{{ 'local' if slotbench_is_local else 'ssh' }}"
      ansible_python_interpreter: "{{ ansible_playbook_python if slotbench_is_local else 'auto_silent' }}"

---
- name: See what the host lacks
  slotbench.ollama.__private.host_needs:
    needs: "{{ __common_needs }}"
  register: __common_lacking

- name: Install what the host lacks
  slotbench.ollama.__private.install_needs:
    packages: "{{ __common_lacking.packages }}"
    command: "{{ __common_lacking.command }}"
  become: true
  register: __common_installed

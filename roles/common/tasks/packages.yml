---
- name: See what the host lacks
  slotbench.ollama.host_needs:
    needs: "{{ __common_needs | default(['requests']) }}"
  register: __common_lacking

- name: Install what the host lacks
  ansible.builtin.package:
    name: "{{ __common_lacking.packages }}"
  become: true
  register: __common_installed
  when: __common_lacking.packages | length > 0

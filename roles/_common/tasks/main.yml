---
- name: See what the host lacks
  slotbench.ollama.__private.host_needs:
    needs: "{{ __common_needs }}"
    runs_code: "{{ __common_runs_code | default(false) }}"
  register: __common_lacking

- name: Install what the host lacks
  slotbench.ollama.__private.install_needs:
    packages: "{{ __common_lacking.packages }}"
    command: "{{ __common_lacking.command }}"
  become: true
  register: __common_installed

- name: Let bubblewrap start a sandbox
  ansible.builtin.include_tasks: apparmor.yml
  when: __common_lacking.may_need_profile

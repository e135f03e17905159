---
- name: See whether AppArmor stops bubblewrap
  slotbench.ollama.__private.sandbox_profile:
  register: __common_profile

- name: Install an AppArmor profile for bubblewrap
  when: __common_profile.needed
  become: true
  block:
    - name: Write the AppArmor profile
      ansible.builtin.copy:
        dest: "{{ __common_profile.path }}"
        content: "{{ __common_profile.content }}"
        mode: "0644"
        force: false  # the administrator's edits stay
        validate: "{{ __common_profile.parser }} --skip-kernel-load --skip-cache %s"
      register: __apparmor_written

    - name: Load the AppArmor profile
      ansible.builtin.command:
        argv: ["{{ __common_profile.parser }}", --replace, "{{ __common_profile.path }}"]
      changed_when: __apparmor_written is changed
  rescue:
    - name: Go on without a sandbox
      ansible.builtin.debug:
        msg: The AppArmor profile for bubblewrap could not be installed, so no model's code will be run.

---
- name: Check the settings
  slotbench.ollama.__private.check_settings:
  register: __instances_checked

- name: Check for privilege
  block:
    - name: Become root
      ansible.builtin.command: id -u
      become: true
      check_mode: false
      changed_when: false
      register: __instances_uid
      failed_when: __instances_uid.stdout | default('') != '0'
  rescue:
    - name: Say how to get privilege
      ansible.builtin.fail:
        msg: Installing services needs root. Run as root, or as a user who may use sudo, with -K if it asks for a password.

- name: Set up the instances
  become: true
  block:
    - name: Plan the instances
      slotbench.ollama.__private.ollama_instance_plan:
        binary: "{{ instances_binary }}"
        user: "{{ instances_user }}"
        models_dir: "{{ instances_models_dir }}"
        cpus: "{{ instances_cpus }}"
        first_port: "{{ instances_first_port }}"
        max_loaded_models: "{{ instances_max_loaded_models }}"
        also_warm: "{{ __instances_checked.settings.models_also_warm | map(attribute='instance') }}"
        environment: "{{ instances_environment }}"
        unit_dir: "{{ instances_unit_dir }}"
      register: __instances_plan

    - name: Retire the services of an earlier layout
      ansible.builtin.include_tasks: retire.yml
      when: __instances_plan.retired_units is truthy

    - name: Create the account
      ansible.builtin.user:
        name: "{{ __instances_plan.account.name }}"
        home: "{{ __instances_plan.account.home }}"
        shell: "{{ __instances_plan.account.shell }}"
        system: true
        create_home: false

    - name: Create the folders
      ansible.builtin.file:
        path: "{{ item.path }}"
        state: directory
        owner: "{{ item.owner | default(omit) }}"
        mode: "0755"
      loop: "{{ __instances_plan.folders }}"
      loop_control:
        label: "{{ item.path }}"

    - name: Write the units
      ansible.builtin.copy:
        dest: "{{ item.key }}"
        content: "{{ item.value }}"
        mode: "0644"
      loop: "{{ __instances_plan.files | dict2items }}"
      loop_control:
        label: "{{ item.key }}"

    - name: Start the instances, restarting those that changed
      ansible.builtin.systemd_service:
        name: "{{ item.unit }}"
        state: "{{ item.state }}"
        enabled: true
        daemon_reload: true
      when: item.installed or not ansible_check_mode
      loop: "{{ __instances_plan.instances }}"
      loop_control:
        label: "{{ item.unit }}"

- name: Wait for the instances
  when: not ansible_check_mode
  block:
    - name: Wait until each listens
      ansible.builtin.wait_for:
        host: "{{ item.address }}"
        port: "{{ item.port }}"
        timeout: 60
        msg: "{{ item.unit }} does not listen at {{ item.url }}. 'journalctl -u {{ item.unit }}' says why."
      loop: "{{ __instances_plan.instances }}"
      loop_control:
        label: "{{ item.unit }}"

    - name: Wait until each answers
      ansible.builtin.uri:
        url: "{{ item }}/api/version"
        use_proxy: false
        timeout: 60
      loop: "{{ __instances_plan.instances | map(attribute='url') }}"

- name: Show the instances
  ansible.builtin.debug:
    msg:
      instances: "{{ __instances_plan.instances | map(attribute='summary') }}"
      models: "{{ __instances_plan.models_dir }}"

---
- name: Prepare
  ansible.builtin.import_role:
    name: slotbench.ollama.common
    tasks_from: settings
    rolespec_validate: false  # check_settings validates, and also converts text
  vars:
    __common_roles: [report]

- name: Render the record
  slotbench.ollama.render_report:
    results_dirs: "{{ ansible_play_hosts | map('extract', hostvars, ['__common_checked', 'results_dir']) }}"
    file: "{{ __common_checked.settings.report_file }}"
  run_once: true  # noqa: run-once[task]

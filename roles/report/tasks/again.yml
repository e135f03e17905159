---
- name: Check the settings
  slotbench.ollama.__private.check_settings:
    role: report
  register: __report_checked

- name: Render the record
  slotbench.ollama.__private.render_report:
    results_dirs: "{{ ansible_play_hosts | map('extract', hostvars, ['__report_checked', 'results_dir']) }}"
    file: "{{ __report_checked.settings.report_file }}"
    adopt: "{{ __report_checked.settings.report_adopt }}"
  run_once: true  # noqa: run-once[task]

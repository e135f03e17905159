---
- name: Check the settings
  slotbench.ollama.__private.check_settings:
  register: __report_checked

- name: Write the reports and the selection
  slotbench.ollama.__private.write_report:
    run: "{{ report_run }}"
    scored: "{{ report_scored }}"
    results_dir: "{{ __report_checked.results_dir }}"
  register: __report_written

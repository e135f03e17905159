---
- name: Check the settings
  slotbench.ollama.__private.check_settings:
    role: summary
  register: __summary_checked

- name: Propose facts
  slotbench.ollama.suggest_facts:
    settings: "{{ __summary_checked.settings }}"
  run_once: true  # noqa: run-once[task]

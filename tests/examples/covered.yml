---
# Examples that test_examples.py and test_plays.py cannot check by themselves, and the test that does.
# A key is a block's language, or the start of a command.
README.md:
  . .venv/bin/activate: tests/examples/test_examples.py::test_make_setup_makes_the_venv_that_the_readme_activates
docs/simulator.md:
  yaml: tests/unit/simulator/test_documentation.py::test_the_fleet_loads
  python: tests/unit/simulator/test_documentation.py::test_the_python_example_runs
docs/suites.md:
  csv: &suites tests/unit/suites/test_formats.py::test_every_documented_suite_loads_and_passes_its_references
  jsonl: *suites
  yaml: *suites
docs/summary.md:
  json: tests/examples/test_examples.py::test_the_facts_load
docs/clients.md:
  litellm: &clients tests/integration/models/test_real_clients.py::test_real_clients_reach_the_slots_and_disturb_none
  aider: *clients
  crontab: &weekly tests/integration/models/test_care_playbooks.py::test_the_weekly_run_of_the_docs
  ini: *weekly

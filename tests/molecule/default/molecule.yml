---
# Run by tests/integration/models, which serves the xeon fleet and lists its URLs in SIMULATOR_URLS.
prerun: false
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory/hosts.yml
  playbooks:
    converge: ../../../playbooks/04_models.yml
scenario:
  test_sequence: [converge, idempotence, verify]

---
# Empty: as the existing ollama.service has it, or else as Ollama's installer would.
instances_binary: ""
instances_user: ""
instances_models_dir: ""

# Empty: one instance for each NUMA node.
instances_cpus: []

instances_first_port: 11434
instances_max_loaded_models: 3
instances_environment: {}
instances_unit_dir: /etc/systemd/system

# Shared with other roles.
models_also_warm: []

---
argument_specs:
  main:
    short_description: Run one pinned Ollama instance on each NUMA node
    description:
      - Installs a systemd service for each node, pinned to its CPUs and memory, with a thread count that fits.
      - An existing C(ollama.service) becomes one of them, and keeps its address, user and model folder.
      - Needs root, systemd and an Ollama binary.
    options:
      instances_binary:
        description: The binary of new services. If empty, that of C(ollama.service), or else the one on C(PATH).
        type: str
        default: ""
      instances_user:
        description: Runs the instances, and is created if missing. If empty, that of C(ollama.service), or V(ollama).
        type: str
        default: ""
      instances_models_dir:
        description: The shared model store. If empty, that of C(ollama.service), or C(~/.ollama/models) of the user.
        type: str
        default: ""
      instances_cpus:
        description: One entry of CPUs, such as V(0-13 28-41), for each instance. If empty, one for each NUMA node.
        type: list
        elements: str
        default: []
      instances_first_port:
        description: The port of the general instance, which those of the others follow.
        type: int
        default: 11434
      instances_max_loaded_models:
        description: The number of models that each instance keeps loaded.
        type: int
        default: 3
      instances_environment:
        description: More environment variables for all instances. They are not secret on the host.
        type: dict
        default: {}
      instances_unit_dir:
        description: Where the units and drop-ins go.
        type: str
        default: /etc/systemd/system
      models_also_warm:
        description: Further models to keep warm beside the slots, such as an embedding model.
        type: list
        elements: dict
        default: []
        options:
          model:
            description: Its name.
            type: str
            required: true
          instance:
            description: The instance that holds it.
            type: str
            choices: [general, coding]
            default: general

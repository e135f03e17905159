---
argument_specs:
  main:
    short_description: Pull the selected models and keep them warm
    options:
      models_aliases:
        description: Modelfile aliases to create, each on a slot's model or on a named one.
        type: list
        elements: dict
        options:
          name:
            description: The alias.
            type: str
            required: true
          slot:
            description: The slot whose model it names.
            type: int
            choices: [1, 2, 3, 4, 5, 6]
          model:
            description: The model that it names, instead of a slot.
            type: str
          num_ctx:
            description: Its context size.
            type: int
          system:
            description: Its system prompt.
            type: str
      slot5_model:
        description: Serve this model in slot 5 instead of the selected one.
        type: str
      slot6_model:
        description: Serve this model in slot 6 instead of the selected one.
        type: str
      models_keep_warm_service:
        description: Under systemd, keep the slots warm across restarts.
        type: bool

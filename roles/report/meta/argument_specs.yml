---
argument_specs:
  main:
    short_description: Write the slot benchmark's reports and selection
    description:
      - Writes the record, the reports and C(model_selection.json) of a run, on the controller.
      - The tasks in C(again.yml) render a saved record instead.
    options:
      report_run:
        description: The C(run) that M(slotbench.ollama.ollama_bench) returned. By default that of the benchmark role.
        type: dict
      report_scored:
        description: The result of M(slotbench.ollama.ollama_score). By default that of the benchmark role.
        type: dict
      report_file:
        description: For report.yml, the record to render, as a path or a name in the results folder. By default the newest.
        type: str
      report_adopt:
        description: For report.yml, whether the record's slots replace those in model_selection.json.
        type: bool
        default: false
      benchmark_results_dir:
        description: Folder on the controller for reports and the selection.
        type: str
        default: benchmarks/results

---
argument_specs:
  main:
    short_description: Write the slot benchmark's reports and selection
    description:
      - Runs after the benchmark role. The tasks in again.yml render a saved record instead.
    options:
      report_file:
        description: For report.yml, the record to render, as a path or a name in the results folder. By default the newest.
        type: str
      report_adopt:
        description: For report.yml, whether the record's slots replace those in model_selection.json.
        type: bool

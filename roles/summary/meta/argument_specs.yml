---
argument_specs:
  main:
    short_description: Compare models and prompts at summarizing a chat
    options:
      summary_chat:
        description: The chat's file, on the controller.
        type: str
      summary_url:
        description: An Ollama as seen from the controller, such as a tunnel. The host is then not contacted.
        type: str
      summary_runs:
        description: Runs for each model and prompt.
        type: int
      summary_threads:
        description: The num_thread of each request. By default what the instance is served with.
        type: int
      summary_max_context:
        description: The largest context in tokens. The oldest messages that do not fit it are dropped.
        type: int
      summary_facts:
        description: A JSON file of facts that a summary should state.
        type: str
      summary_prompt:
        description: The prompt called current, as a file or as text. By default the built-in one.
        type: str
      summary_prompts_dir:
        description: A folder of .txt prompts to compare with it.
        type: str
      summary_skip_current:
        description: Run only the prompts of summary_prompts_dir.
        type: bool
      summary_results_dir:
        description: Folder on the controller for the results.
        type: str
      summary_omit_text:
        description: Keep chat and model text out of every file.
        type: bool
      summary_candidates:
        description: The most facts that suggest_facts.yml proposes.
        type: int

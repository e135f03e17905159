"""Measure the built-in tasks on a fleet (`ask`), and derive their difficulties from the replies (`fit`)."""

import argparse
from pathlib import Path

from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.task import CATEGORIES
from plugins.plugin_utils._suites.builtin import MEASURED_FILE
from plugins.plugin_utils._suites.loader import load_suites

from .asking import ask_llama_server, ask_ollama
from .fitting import measured_text, write_outcomes
from .outcomes import Endings, endings
from .replies import append_reply, read_replies

_SUITES = (*CATEGORIES, "tools")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    commands = parser.add_subparsers(required=True)
    asking = commands.add_parser("ask", help="ask each model the tasks that it has no reply to; unloads the models")
    asking.add_argument("replies", type=Path, help="the folder that keeps the replies")
    asking.add_argument("models", nargs="+")
    asking.add_argument("--url", required=True, help="the Ollama that has the models")
    asking.add_argument("--suite", action="append", choices=_SUITES, help="default: coding and general")
    asking.add_argument("--first", type=int, help="ask only this many tasks of each suite")
    asking.add_argument("--threads", type=int, default=1)
    asking.add_argument("--llama-server", help="run the models in this program, 16 tasks at once; not for tools")
    asking.set_defaults(run=ask)
    fitting = commands.add_parser("fit", help="grade the replies, and rewrite the outcomes and measured.yml")
    fitting.add_argument("replies", type=Path)
    fitting.set_defaults(run=fit)
    options = parser.parse_args()
    options.run(options)


def ask(options: argparse.Namespace) -> None:
    tasks = [task for suite in options.suite or CATEGORIES for task in load_suites([suite], Path())[: options.first]]
    if options.llama_server and any(task.tools for task in tasks):
        raise SystemExit("Tool calls are parsed by Ollama, so ask the tools suite without --llama-server.")
    tasks.sort(key=lambda task: (repr(task.tools), task.prompt))  # like beginnings together, for the prompt cache
    answered, client = read_replies(options.replies, tasks), OllamaClient(options.url)
    for model in options.models:
        missing = [task for task in tasks if (model, task.id) not in answered]
        print(f"{model}: {len(missing)} tasks to ask", flush=True)
        if missing and options.llama_server:
            replies = ask_llama_server(client, model, missing, options.threads, options.llama_server)
        else:
            replies = ask_ollama(client, model, missing, options.threads)
        for reply in replies:
            append_reply(options.replies, reply)


def fit(options: argparse.Namespace) -> None:
    graded = {suite: _graded(suite, options.replies) for suite in _SUITES}
    print("| Suite | Model | Passed | With no early end | Lost to the limit | Lost to settling | Reply tokens saved |")
    print("|---" * 7 + "|")
    for suite, by_model in graded.items():
        for model, replies in by_model.items():
            print(f"| `{suite}` | `{model}` | {' | '.join(_figures(replies))} |")
        write_outcomes(suite, (each.as_run for replies in by_model.values() for each in replies))
    MEASURED_FILE.write_text(measured_text())


def _graded(suite: str, folder: Path) -> dict[str, list[Endings]]:
    """By model. One that has answered any task of the suite must have answered all."""
    tasks = load_suites([suite], Path())
    replies = read_replies(folder, tasks)
    models = sorted({model for model, _ in replies})
    if not models or len(replies) < len(models) * len(tasks):
        raise SystemExit(f"{folder} lacks replies to the {suite} suite. Run `ask --suite {suite}` for each model.")
    return {model: [endings(task, replies[model, task.id]) for task in tasks] for model in models}


def _figures(replies: list[Endings]) -> list[str]:
    saved = 1 - sum(each.as_run.tokens for each in replies) / sum(each.whole.tokens for each in replies)
    return [
        f"{sum(each.as_run.pass1 for each in replies)}/{len(replies)}",
        str(sum(each.whole.pass1 for each in replies)),
        str(sum(each.whole.pass1 > each.limited.pass1 for each in replies)),
        str(sum(each.limited.pass1 > each.as_run.pass1 for each in replies)),
        f"{saved:.0%}",
    ]


if __name__ == "__main__":
    main()

"""Invented runs of the slot benchmark, scored by the real rules."""

import html
import json
import random
from datetime import UTC, datetime, timedelta

from plugins.module_utils._slots.selection import score
from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.payloads import unpack
from plugins.module_utils._types.records import Evidence, read_run
from plugins.module_utils._types.settings import Settings
from plugins.plugin_utils._reports.benchmark.conclusion import conclude

URLS = ("http://127.0.0.1:11434", "http://127.0.0.1:11435")
HOSTILE = "<script>alert(1)</script> {{ 7*7 }} {% x | $x$ \x1b[31m **b** [l](u) `c` &amp; \"'></pre><img src=x>"
SHOWN = HOSTILE.replace("\x1b", "\\x1b")
FLEET = {"small:3b": (24, 0.7), "large:8b": (12, 0.9), "a-coder:7b": (13, 0.8), "slow:34b": (3, 0.9)}


def long_names(count):
    dice = random.Random(count)
    kinds, tags = ("Chat", "Coder"), ("Q4_K_M", "Q4_K_S", "Q8_0")
    return {
        f"hf.co/some-owner/Long-{kinds[index % 2]}-Instruct-Abliterated-{index // 6}B-GGUF:{tags[index % 3]}": (
            round(dice.uniform(3, 40), 1),
            dice.uniform(0.4, 0.95),
        )
        for index in range(count)
    }


def make_run(fleet=FLEET, tasks=20, day=0, version="0.24.0", text="Answer: 4", figures=None, **changes):
    """`fleet` is name to speed and pass rate, `tasks` counts both categories, and `figures` amends models by name."""
    started = (datetime(2026, 1, 5, 12, tzinfo=UTC) + timedelta(days=day)).isoformat()
    asked = [
        {
            "id": f"{category}/task_{index}",
            "category": category,
            "prompt": f"Question {index} of {category}?",
            "check": {"type": "number"},
            "reference": "4",
        }
        for category in ("coding", "general")
        for index in range(tasks // 2)
    ]
    models = {name: _model(name, speed, rate, tasks // 2, started) for name, (speed, rate) in fleet.items()}
    for name, amendments in (figures or {}).items():
        models[name].update(amendments)
    replies = [
        _reply(name, task, letter == "1", text)
        for name, model in models.items()
        if model["source"] == "run"
        for task, letter in zip(asked, "".join(model["outcomes"].values()), strict=True)
    ]
    return {
        "format_version": 1,
        "kind": "benchmark",
        "started": started,
        "simulated": False,
        "settings": encode(Settings()),
        "basis": {"profile": "verified", "suites": ["coding", "general"], "fingerprint": "first"},
        "host": {"name": "rack", "cpu_model": "Xeon", "memory_gb": 128, "nodes": [], "python": "3.9.18"},
        "instances": [_instance(role, url, version) for role, url in zip(("general", "coding"), URLS, strict=True)],
        "task_counts": {"coding": tasks // 2, "general": tasks // 2},
        "holders": {},
        "models": models,
        "left_out": {"embedder:latest": "cannot generate text"},
        "incomparable": [],
        "no_sandbox": "",
        "warnings": [],
        "failure": "",
        "time": {"total_s": 600, "lanes": [], "replies_new": len(replies), "replies_reused": 0},
        "evidence": json.dumps({"tasks": asked, "replies": replies}),
        **changes,
    }


def scored(run):
    run = read_run(run)
    return score(run, run.settings)


def finish(folder, *arguments, amend=lambda decided: None, **options):
    """Score an invented run, let `amend` change the result, and write its files."""
    return write(folder, make_run(*arguments, **options), amend)


def write(folder, run, amend=lambda decided: None):
    decided = scored(run)
    amend(decided)
    return conclude(read_run(run), unpack(Evidence, run["evidence"]), decided, folder)


def everything_shown(conclusion):
    """The terminal, the Markdown and the dashboard, as text."""
    markdown, page = (conclusion.path.with_suffix(suffix).read_text() for suffix in (".md", ".html"))
    return conclusion.terminal, markdown.replace("\\", ""), html.unescape(page.partition("<main>")[2])


def _instance(role, url, version):
    trial = {"model": "small:3b", "plain": 24.0, "tuned": 24.1, "together": None}
    return {
        "role": role,
        "url": url,
        "version": version,
        "memory_gb": 64.0,
        "num_thread": None,
        "pinned": True,
        "used": True,
        "trial": trial,
    }


def _model(name, speed, rate, count, started):
    passed = round(rate * count)
    model = {
        "name": name,
        "other_names": [],
        "weights": f"weights of {name}",
        "size_gb": 5.0,
        "ram_gb": 6.0,
        "tier": "small",
        "num_ctx": None,
        "trained_context": 8192,
        "kv_bytes_per_token": 131072,
        "avg_tok_per_sec": speed,
        "tok_per_sec_range": [speed * 0.95, speed * 1.05],
        "speed_samples": [{"source": "probe", "replies": 1, "tokens": 63, "seconds": 63 / speed}],
        "latency_ms": 2000 / speed,
        "latency_range_ms": [1900 / speed, 2100 / speed],
        "prompt_tok_per_sec": 8 * speed,
        "load_s": 4.2,
        "resident_gb": 5.5,
        "timed_on": [URLS[0]],
        "thinking": "",
        "measured": started,
        "source": "run",
        "screened_out": False,
        "outcomes": {},
    }
    for category in ("coding", "general"):
        model["outcomes"][category] = "1" * passed + "0" * (count - passed)
        counts = {"passed": passed, "asked": count, "cut_off": 0, "unmeasured": 0}
        model.update({f"{category}_{key}": value for key, value in counts.items()})
    return model


def _reply(name, task, passed, text):
    return {
        "model": name,
        "task": task["id"],
        "reused": False,
        "text": text,
        "end": "stop",
        "tokens": 41,
        "wall_s": 4.1,
        "generation_s": 4.0,
        "instance": URLS[0],
        "status": "passed" if passed else "wrong",
        "reason": "" if passed else "answered 5, expected 4",
        "answer": "4" if passed else "5",
        "cases": [],
        "score": None,
    }

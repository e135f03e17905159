"""What a raw reply comes to in a real run, where a token limit or a settled verdict may end it early."""

from dataclasses import dataclass

from plugins.module_utils._grading.checks import grade, is_settled
from plugins.module_utils._types.reply import LENGTH, LOOP
from plugins.module_utils._types.task import NOT_MEASURED, PASSED, Task

from .replies import RawReply


@dataclass(frozen=True)
class Outcome:
    model: str
    example_id: str
    pass1: int
    tokens: int
    prompt_tokens: int


@dataclass(frozen=True)
class Endings:
    """One reply, ended in three ways."""

    whole: Outcome
    limited: Outcome  # at the task's max_tokens
    as_run: Outcome  # there, or as soon as it is settled


def endings(task: Task, reply: RawReply) -> Endings:
    def ended_after(pieces: int, truncated: bool) -> Outcome:
        passed = _passes(task, reply, reply.text[: reply.lengths[pieces - 1]], truncated, looped=False)
        return Outcome(reply.model, task.id, passed, pieces, reply.prompt_tokens)

    passed = _passes(task, reply, reply.text, reply.end == LENGTH, reply.end == LOOP)
    whole = Outcome(reply.model, task.id, passed, reply.tokens, reply.prompt_tokens)
    lengths = reply.lengths[: task.max_tokens]
    limited = ended_after(len(lengths), truncated=True) if lengths != reply.lengths else whole
    settled = next((count for count, length in enumerate(lengths, 1) if is_settled(task, reply.text[:length])), 0)
    return Endings(whole, limited, ended_after(settled, truncated=False) if settled else limited)


def _passes(task: Task, reply: RawReply, text: str, truncated: bool, looped: bool) -> int:
    verdict = grade(task, text, truncated=truncated, looped=looped, calls=reply.calls)
    if verdict.status == NOT_MEASURED:
        raise SystemExit(f"{task.id} could not be graded: {verdict.reason}")
    return int(verdict.status == PASSED)

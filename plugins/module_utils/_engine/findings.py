"""What follows from the preflight's speeds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._types.records import InstanceRecord, Trial
from .instances import Instance

OVERSUBSCRIBED = 2.0  # tuned over plain speed
WORTH_MENTIONING = 1.15
FAR_SLOWER = 0.6  # of its twin's speed
UNDISTURBED = 0.88  # of its own speed alone
BUSY = 0.25  # of an instance's cores, taken by other work


class Findings:
    """`trials` is by URL, and lacks an instance on which no model would run."""

    def __init__(self, instances: Sequence[Instance] = (), trials: dict[str, Trial] | None = None) -> None:
        self.instances = {instance.url: instance for instance in instances}
        self.trials = trials or {}

    def num_thread(self, url: str) -> int | None:
        """Set when plain calls are too slow to serve."""
        trial = self.trials.get(url)
        oversubscribed = trial and trial.tuned and trial.tuned >= OVERSUBSCRIBED * (trial.plain or 0)
        return self.instances[url].threads if oversubscribed else None

    def alone(self, url: str) -> float:
        """Its speed as it is served."""
        return (self.trials[url].tuned if self.num_thread(url) else self.trials[url].plain) or 0

    @property
    def have_own_cores(self) -> bool:
        cpus = [instance.placement.cpus for instance in self.instances.values()]
        return all(cpus) and sum(map(len, cpus)) == len(set().union(*cpus))

    @property
    def slow_twin(self) -> str | None:
        if len({trial.model for trial in self.trials.values()}) != 1:
            return None
        fastest = max(map(self.alone, self.trials))
        return next((url for url in self.trials if self.alone(url) < FAR_SLOWER * fastest), None)

    @property
    def interfere(self) -> bool:
        return any(t.together and t.together < UNDISTURBED * self.alone(url) for url, t in self.trials.items())

    @property
    def idle(self) -> str | None:
        """The instance that is better left out: a far slower one, or the second of two that are slower than one."""
        together = sum(trial.together or 0 for trial in self.trials.values())
        if self.interfere and together < UNDISTURBED * max(map(self.alone, self.trials)):
            return list(self.trials)[-1]
        return self.slow_twin

    def describe(self, instance: Instance) -> InstanceRecord:
        trial = self.trials.get(instance.url, Trial())
        speeds = (speed and round(speed, 1) for speed in (trial.plain, trial.tuned, trial.together))
        return replace(instance.describe(), num_thread=self.num_thread(instance.url), trial=Trial(trial.model, *speeds))

    def warnings(self, if_slow: str = "", if_interfering: str = "") -> list[str]:
        """The arguments say what a finding about two instances means for this kind of run."""
        warnings = [advice for url in self.trials if (advice := self._thread_advice(url))]
        if len(self.trials) < len(self.instances):
            warnings.append("The preflight trial did not finish, so the instances may not run at their full speed.")
        alone = " and ".join(f"{self.alone(url):.1f}" for url in self.trials)
        if slow := self.slow_twin:
            model = self.trials[slow].model
            warnings.append(f"{slow} is far slower than its twin ({alone} tok/s with {model}), {if_slow}")
        elif self.interfere:
            together = " and ".join(f"{trial.together:.1f}" for trial in self.trials.values())
            warnings.append(
                f"The instances slow each other ({alone} tok/s alone, {together} together), {if_interfering} "
                + self._what_they_share()
            )
        return warnings

    def _what_they_share(self) -> str:
        instances = self.instances.values()
        if (other_work := max(each.other_work or 0 for each in instances)) >= BUSY:
            return f"Other work took {other_work:.0%} of their cores' time, which may be the cause."
        if all(each.learned.gpu for each in instances):
            return "They seem to share a GPU. Give each its own, or serve every slot from one instance."
        if self.have_own_cores:
            return "Each has its own cores, so they share memory bandwidth, a cache or a power limit."
        if all(each.placement.pinned for each in instances):
            return "They have cores in common. 02_instances.yml gives each its own."
        if any(each.placement.pinned is False for each in instances) and not any(i.learned.gpu for i in instances):
            return "Pin each to its own cores, as 02_instances.yml does."
        return "They share cores or memory bandwidth."

    def _thread_advice(self, url: str) -> str:
        plain, tuned = self.trials[url].plain or 0, self.trials[url].tuned or 0
        bound = "at most " if plain <= 2 else ""  # a crawl is not waited out
        figures = (
            f"{bound}{plain:.1f} tok/s for a plain call, {tuned:.1f} with num_thread {self.instances[url].threads}"
        )
        if self.num_thread(url):
            return (
                f"{url} is oversubscribed (more threads than cores): {figures}. Models were measured that way, and "
                "04_models.yml serves them through slotbench/ aliases. 02_instances.yml cures it for every client."
            )
        if tuned > WORTH_MENTIONING * plain:
            return f"{url} could be faster: {figures}. 02_instances.yml sets that for every client."
        return ""

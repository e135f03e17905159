"""How much a decision could still be wrong, and whose answers would settle it. The order of a node's slots is free."""

from __future__ import annotations

from .._libraries import library
from .candidates import NOBODY, SLOT_CATEGORY
from .composite import MARGIN
from .selector import Allocation

with library("numpy"):
    import numpy as np

# A gap in the sum of a category's composites costs nothing up to the first, and counts as wrong from the second.
_HARMLESS, _WRONG = 2 * MARGIN, 3.5 * MARGIN
_LEAST_BLAME = 0.5  # for a model that moves whatever its quality turns out to be


def expected_loss(decision: Allocation, scenarios: Allocation) -> np.ndarray:
    """By model and category: the chance that the decision is wrong because of the tasks that it has not answered."""
    kinds = np.unique(SLOT_CATEGORY)
    gap = np.max([composite_gap(decision, scenarios, kind) for kind in kinds], axis=0)
    loss = ((gap - _HARMLESS) / (_WRONG - _HARMLESS)).clip(0, 1)
    wrong = loss > 0
    # Axes are scenario, model and category, and `moved` says which category's slots a model enters or leaves.
    moved = np.stack([members(decision, kind) != members(scenarios, kind) for kind in kinds], axis=-1)[wrong]
    quality = np.nan_to_num(scenarios.quality)
    spread = quality.std(axis=0)
    deviation = (quality[wrong] - quality.mean(axis=0)) / np.maximum(spread, 1e-9)

    # The cause is among the models that move: a quality that strays, and that strays the same way whenever they do.
    suspects = moved.any(axis=2, keepdims=True)
    drift = (deviation * suspects).sum(axis=0) / (suspects.sum(axis=0) + 2)
    blame = suspects * (deviation * drift).clip(0) ** 2 + _LEAST_BLAME * moved * spread
    blame /= np.maximum(blame.sum(axis=(1, 2), keepdims=True), 1e-12)
    return (loss[wrong, None, None] * blame).sum(axis=0) / len(loss)


def deserves_slot(decision: Allocation, scenarios: Allocation, position: int) -> np.ndarray:
    """By scenario: whether the slot's model holds one of its category, or is within the margin of one that does."""
    kind, chosen = SLOT_CATEGORY[position], decision.holder[0, position]
    composites, best = np.nan_to_num(scenarios.composite[..., kind]), members(scenarios, kind)
    newcomer = np.where(best & ~members(decision, kind), composites, np.inf).min(axis=1)
    return best[:, chosen] | (scenarios.eligible[:, chosen, kind] & (composites[:, chosen] >= newcomer - MARGIN))


def composite_gap(decision: Allocation, scenarios: Allocation, kind: int) -> np.ndarray:
    """By scenario: how far the sum of a category's composites is from that of the decision's models."""
    change = members(scenarios, kind).astype(int) - members(decision, kind)
    return np.abs((np.nan_to_num(scenarios.composite[..., kind]) * change).sum(axis=1))


def members(allocation: Allocation, kind: int) -> np.ndarray:
    """Scenario, model: whether it holds a slot of this category."""
    holders = allocation.holder[:, np.equal(SLOT_CATEGORY, kind)]
    members = np.zeros((len(holders), allocation.category.shape[1] + 1), bool)
    members[np.arange(len(holders))[:, None], holders] = True
    return members[:, :NOBODY]

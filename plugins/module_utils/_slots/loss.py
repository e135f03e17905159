"""How much a decision could still be wrong, and whose answers would settle it."""

from __future__ import annotations

import numpy as np

from .composite import MARGIN
from .selector import NOBODY, SLOT_CATEGORY, Allocation, SlotSelector

# A model is in doubt when the expected loss that hangs on it is above these, in composite.
_WRONG_MODELS = 0.0003  # from a node holding other models than it should
_WRONG_ORDER = MARGIN  # from the right models holding each other's slots
_WORST_LOSS = 0.04  # a larger loss is simply a wrong decision, and counts no more


def expected_loss(selector: SlotSelector, decision: Allocation, scenarios: Allocation) -> np.ndarray:
    """By model and category; above 1 where more tasks are worth their time."""
    spread = np.nan_to_num(scenarios.composite.var(axis=0))
    doubt = np.zeros(spread.shape)
    for kind in np.unique(SLOT_CATEGORY):
        doubt += _about_models(decision, scenarios, spread, kind) / _WRONG_MODELS
        doubt[:, kind] = np.maximum(doubt[:, kind], _about_order(decision, scenarios, spread, kind) / _WRONG_ORDER)
    return np.where(selector.fast_enough[:, None] & (spread > 1e-12), doubt, 0)


def confidence(decision: Allocation, scenarios: Allocation, position: int) -> float:
    """The share of scenarios in which a slot's model holds it, or belongs there and is within the margin."""

    kind, chosen = SLOT_CATEGORY[position], decision.holder[0, position]
    composites = np.nan_to_num(scenarios.composite[..., kind])
    rival = scenarios.holder[:, position]
    as_good = (rival == NOBODY) | (composites[:, chosen] >= composites[np.arange(len(rival)), rival] - MARGIN)
    same_footing = scenarios.eligible[:, chosen, kind] & (scenarios.category[:, chosen] == decision.category[0, chosen])
    return float(np.mean((rival == chosen) | (as_good & (same_footing | _members(scenarios, kind)[:, chosen]))))


def _members(outcome: Allocation, kind: int) -> np.ndarray:
    """Scenario, model: whether it holds a slot of this category's node."""
    models = np.arange(outcome.category.shape[1])
    return (outcome.holder[:, kind == SLOT_CATEGORY, None] == models).any(axis=1)


def _about_models(decision: Allocation, scenarios: Allocation, spread: np.ndarray, kind: int) -> np.ndarray:
    chosen, best = _members(decision, kind), _members(scenarios, kind)
    loss = np.abs((np.nan_to_num(scenarios.composite[..., kind]) * (best.astype(int) - chosen)).sum(axis=1))
    loss = np.where(loss > MARGIN, np.minimum(loss, _WORST_LOSS), 0)

    # The loss hangs on the models that moved in or out. One that crossed a threshold is the cause of the others.
    moved = chosen != best
    crossed = np.zeros(scenarios.eligible.shape, bool)
    crossed[..., kind] = scenarios.eligible[..., kind] != decision.eligible[..., kind]
    crossed |= (scenarios.category != decision.category)[..., None]
    crossed &= moved[..., None]
    overtaken = moved[..., None] & (np.arange(spread.shape[1]) == kind)
    suspects = np.where(crossed.any(axis=(1, 2), keepdims=True), crossed, overtaken) * spread
    blame = suspects / np.maximum(suspects.max(axis=(1, 2), keepdims=True), 1e-12)
    return (loss[:, None, None] * blame).mean(axis=0)


def _about_order(decision: Allocation, scenarios: Allocation, spread: np.ndarray, kind: int) -> np.ndarray:
    loss = np.zeros(len(spread))
    holders = [model for model in decision.holder[0, kind == SLOT_CATEGORY] if model != NOBODY]
    composites, native = scenarios.composite[..., kind], decision.category[0] == kind
    for rank, above in enumerate(holders):
        for below in holders[rank + 1 :]:
            if native[above] == native[below]:  # a stand-in comes last, however good
                pair = [above, below]
                expected = np.maximum(composites[:, below] - composites[:, above], 0).mean()
                loss[pair] = np.maximum(loss[pair], expected * spread[pair, kind] / max(*spread[pair, kind], 1e-12))
    return loss

"""Templates of logic problems. Where the answer is one of several options, there are at least five."""

from __future__ import annotations

import itertools

from .generated import Dice, Entry, Template, choice_task, number_task, worked_task

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_COLOURS = ("red", "blue", "green", "yellow", "white", "black")
_ANIMALS = ("horse", "rabbit", "tiger", "sheep", "goat", "wolf")
_TOOLS = ("hammer", "wrench", "drill", "shovel", "chisel", "pliers")


def _listed(items: list[str] | list[int]) -> str:
    return ", ".join(map(str, items))


def odd_one_out(dice: Dice) -> Entry:
    many, other = dice.shuffled((_COLOURS, _ANIMALS, _TOOLS))[:2]
    odd = dice.pick(other)
    words = dice.shuffled([*dice.shuffled(many)[:4], odd])
    return choice_task(f"Which word does not belong with the others: {_listed(words)}?", odd, words)


def next_term(dice: Dice) -> Entry:
    start, step = dice.between(2, 19), dice.between(3, 9)
    *shown, answer = range(start, start + 6 * step, step)
    return number_task(f"What number comes next: {_listed(shown)}?", answer)


def oldest(dice: Dice) -> Entry:
    names, ages = dice.names(5), dice.shuffled(range(21, 70, 4))[:5]
    facts = " ".join(f"{name} is {age}." for name, age in zip(names, ages, strict=True))
    return choice_task(f"{facts} Who is the oldest?", names[ages.index(max(ages))], names)


def day_after(dice: Dice) -> Entry:
    today = dice.between(0, 6)
    question = f"Today is {_DAYS[today]}. What day is it tomorrow?"
    return choice_task(question, _DAYS[(today + 1) % 7], _DAYS)


def handed_on(dice: Dice) -> Entry:
    names = dice.names(5)
    moves = " ".join(f"{giver} gives it to {taker}." for giver, taker in itertools.pairwise(names[:4]))
    question = f"{names[0]} has a key. {moves} {names[4]} goes home. Who has the key now?"
    return choice_task(question, names[3], names)


def shortest(dice: Dice) -> Entry:
    names = dice.names(5)
    facts = dice.shuffled(f"{tall} is taller than {short}." for tall, short in itertools.pairwise(names))
    return choice_task(f"{' '.join(facts)} Who is the shortest?", names[-1], names)


def elimination(dice: Dice) -> Entry:
    colours = dice.shuffled(_COLOURS)[:5]
    answer, *others = dice.shuffled(colours)
    question = (
        f"There are five boxes: {_listed(colours)}. One holds a ring. The {others[0]} and {others[1]} boxes are empty. "
        f"The ring is in neither the {others[2]} nor the {others[3]} box. Which box holds it?"
    )
    return choice_task(question, answer, colours)


def queue_length(dice: Dice) -> Entry:
    front, back = dice.between(5, 12), dice.between(13, 20)
    return number_task(
        f"{dice.names(1)[0]} is {front}th from the front of a queue and {back}th from the back. "
        "How many people are in the queue?",
        front + back - 1,
    )


def neither_club(dice: Dice) -> Entry:
    both, chess, tennis, neither = (dice.between(3, 14) for __ in range(4))
    return worked_task(
        f"Of {both + chess + tennis + neither} pupils, {chess + both} play chess, {tennis + both} play tennis "
        f"and {both} play both. How many play neither?",
        neither,
    )


def day_before(dice: Dice) -> Entry:
    day = dice.between(0, 6)
    return choice_task(f"Which day comes two days before {_DAYS[day]}?", _DAYS[day - 2], _DAYS)


def doubling(dice: Dice) -> Entry:
    start = dice.between(3, 9)
    *shown, answer = (start * 2**step for step in range(5))
    return number_task(f"What number comes next: {_listed(shown)}?", answer)


def swapped_hats(dice: Dice) -> Entry:
    names = dice.names(5)
    hats = dict(zip(names, dice.shuffled(_COLOURS), strict=False))
    start = _listed([f"{name} {colour}" for name, colour in hats.items()])
    a, b, c, d, __ = dice.shuffled(names)
    swaps = ((a, b), (c, b), (a, d), (d, c))
    for one, other in swaps:
        hats[one], hats[other] = hats[other], hats[one]
    story = ", then ".join(f"{one} and {other}" for one, other in swaps)
    question = f"Five people wear hats: {start}. These pairs swap hats in turn: {story}. What colour does {d} wear now?"
    return choice_task(question, hats[d], _COLOURS)


def distant_day(dice: Dice) -> Entry:
    today, ago, ahead = dice.between(0, 6), dice.between(2, 4), dice.between(16, 40)
    question = f"{ago} days ago it was {_DAYS[today - ago]}. What day of the week is it {ahead} days from today?"
    return choice_task(question, _DAYS[(today + ahead) % 7], _DAYS)


def socks(dice: Dice) -> Entry:
    red, blue, green = dice.shuffled(range(5, 16))[:3]
    wanted = dice.between(2, 4)
    return number_task(
        f"A bag holds {red} red, {blue} blue and {green} green socks. What is the fewest you must take "
        f"without looking to be sure of at least {wanted} of every colour?",
        red + blue + green - min(red, blue, green) + wanted,
    )


def sisters(dice: Dice) -> Entry:
    brothers, others = dice.between(2, 4), dice.between(2, 6)
    return number_task(
        f"A girl has {brothers} brothers and {others} sisters. How many sisters does each of her brothers have?",
        others + 1,
    )


TEMPLATES: tuple[Template, ...] = (
    odd_one_out,
    next_term,
    oldest,
    day_after,
    handed_on,
    shortest,
    elimination,
    queue_length,
    neither_club,
    day_before,
    doubling,
    swapped_hats,
    distant_day,
    socks,
    sisters,
)

"""Generated problems, solved again from their wording alone, and by search where the template uses a formula."""

import itertools
import re

import pytest

from plugins.plugin_utils._suites import generated_arithmetic, generated_logic
from plugins.plugin_utils._suites.generated import Dice, generate

ENTRIES = generate(generated_arithmetic.TEMPLATES) + generate(generated_logic.TEMPLATES)
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
FAMILIES = ("red blue green yellow white black", "horse rabbit tiger sheep goat wolf")


def least(condition):
    return next(filter(condition, range(1, 1000)))


def socks(red, blue, green, wanted):
    hands = itertools.product(range(red + 1), range(blue + 1), range(green + 1))
    return max(sum(hand) for hand in hands if min(hand) < wanted) + 1


# Each takes the numbers of the prompt, in order.
NUMBER_SOLVERS = {
    "seats": lambda rows, each: rows * each,
    "pages_left": lambda pages, read: pages - read,
    "percent_of": lambda percent, whole: whole * percent / 100,
    "passengers": lambda start, off, on: start - off + on,
    "rolls_left": lambda trays, each, sold: trays * each - sold,
    "tickets": lambda full, reduced, adults, children: full * adults + reduced * children,
    "discount": lambda price, percent, delivery: price - price * percent / 100 + delivery,
    "fuel": lambda km, litres, wanted: km / litres * wanted,
    "stamps": lambda count, times, fewer: sum([count, count * times, count * times - fewer]),
    "savings": lambda saved, weekly, price: least(lambda weeks: saved + weekly * weeks >= price),
    "minibuses": lambda pupils, teachers, size: least(lambda buses: buses * size >= pupils + teachers),
    "coins": lambda count, low, high, cents, _: least(lambda n: n * high + (count - n) * low == cents),
    "to_minutes": lambda hours: (hours + 0.5) * 60,
    "new_average": lambda count, before, after: count * before - (count - 1) * after,
    "sawing": lambda pieces, minutes, wanted: minutes / (pieces - 1) * (wanted - 1),
    "next_term": lambda *terms: 2 * terms[-1] - terms[-2],
    "queue_length": lambda front, back: (front - 1) + 1 + (back - 1),
    "neither_club": lambda pupils, chess, tennis, both: pupils - (chess + tennis - both),
    "doubling": lambda *terms: terms[-1] * terms[1] / terms[0],
    "socks": socks,
    "sisters": lambda _, sisters: len(["the girl", *range(sisters)]),
}


def swapped_hats(prompt):
    hats = dict(re.findall(r"[:,] ([A-Z]\w+) (\w+)(?=[,.])", prompt))
    for one, other in re.findall(r"(\w+) and (\w+)", prompt):
        hats[one], hats[other] = hats[other], hats[one]
    return [hats[re.search(r"does (\w+) wear", prompt)[1]]]


def distant_day(prompt):
    ago, day, ahead = re.search(r"(\d+) days ago it was (\w+)\D+(\d+)", prompt).groups()
    return [DAYS[(DAYS.index(day) + int(ago) + int(ahead)) % 7]]


def odd_one_out(prompt):
    words = re.search(r": (.*)\?", prompt)[1].split(", ")
    families = [[word in family.split() for family in FAMILIES] for word in words]
    return [word for word, family in zip(words, families, strict=True) if families.count(family) == 1]


# Each takes the prompt, and returns every answer that fits it.
CHOICE_SOLVERS = {
    "oldest": lambda prompt: [max(re.findall(r"(\w+) is (\d\d)", prompt), key=lambda fact: fact[1])[0]],
    "day_after": lambda prompt: [DAYS[DAYS.index(re.search(r"Today is (\w+)", prompt)[1]) - 6]],
    "day_before": lambda prompt: [day for day in DAYS if DAYS[(DAYS.index(day) + 2) % 7] in prompt],
    "handed_on": lambda prompt: re.findall(r"gives it to (\w+)", prompt)[-1:],
    "shortest": lambda prompt: [name for name in re.findall(r"than (\w+)", prompt) if f"{name} is" not in prompt],
    "elimination": lambda prompt: [
        colour for colour in re.search(r": (.*?)\.", prompt)[1].split(", ") if prompt.count(f" {colour}") == 1
    ],
    "swapped_hats": swapped_hats,
    "distant_day": distant_day,
    "odd_one_out": odd_one_out,
}


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["id"])
def test_the_answer_follows_from_the_prompt(entry):
    template, prompt = entry["id"].rpartition("_")[0], entry["prompt"]
    if "number" in entry:
        numbers = [int(number) for number in re.findall(r"\d+", prompt)]
        assert NUMBER_SOLVERS[template](*numbers) == entry["number"]
        assert entry["number"] not in numbers
    else:
        assert CHOICE_SOLVERS[template](prompt) == [entry["text"]]
        assert len(entry["not"]) >= 4


def test_draws_are_the_same_on_every_python():
    """Stored replies are found by their prompt, so other draws would cost users a new run."""
    dice = Dice("pinned")
    assert [dice.between(1, 1000), dice.pick(range(1000)), dice.names(2)] == [363, 595, ["Elena", "Carla"]]

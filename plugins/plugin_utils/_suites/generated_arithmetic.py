"""Templates of word problems, from one step to four."""

from __future__ import annotations

import math

from .generated import Dice, Entry, Template, number_task, worked_task


def seats(dice: Dice) -> Entry:
    rows, each = dice.between(6, 14), dice.between(7, 15)
    return number_task(f"A hall has {rows} rows of {each} seats. How many seats does it have?", rows * each)


def pages_left(dice: Dice) -> Entry:
    pages, read = dice.between(120, 290), dice.between(25, 95)
    return number_task(
        f"A book has {pages} pages. {dice.names(1)[0]} has read {read} of them. How many pages are left?", pages - read
    )


def percent_of(dice: Dice) -> Entry:
    percent, whole = dice.pick((20, 25, 30, 75)), 20 * dice.between(2, 10)
    return number_task(f"What is {percent}% of {whole}?", percent * whole // 100)


def passengers(dice: Dice) -> Entry:
    start, off, on = dice.between(30, 55), dice.between(6, 14), dice.between(15, 24)
    return worked_task(
        f"A tram carries {start} people. At a stop, {off} get off and {on} get on. How many are on the tram now?",
        start - off + on,
    )


def rolls_left(dice: Dice) -> Entry:
    trays, each, sold = dice.between(4, 9), dice.between(8, 12), dice.between(13, 29)
    return worked_task(
        f"A baker fills {trays} trays with {each} rolls each and sells {sold} rolls. How many rolls are left?",
        trays * each - sold,
    )


def tickets(dice: Dice) -> Entry:
    adults, children = dice.between(2, 4), dice.between(5, 7)
    full, reduced = dice.between(11, 16), dice.between(4, 9)
    return worked_task(
        f"An adult ticket costs ${full} and a child ticket ${reduced}. "
        f"How many dollars do {adults} adults and {children} children pay in total?",
        adults * full + children * reduced,
    )


def discount(dice: Dice) -> Entry:
    price, percent, delivery = 20 * dice.between(3, 12), dice.pick((10, 15, 20, 25)), dice.between(4, 9)
    return worked_task(
        f"A ${price} lamp is sold at {percent}% off. Delivery then adds ${delivery}. What is the total in dollars?",
        price * (100 - percent) // 100 + delivery,
    )


def fuel(dice: Dice) -> Entry:
    per_litre, litres, wanted = dice.between(11, 16), dice.between(3, 6), dice.between(7, 12)
    return worked_task(
        f"A van drives {per_litre * litres} km on {litres} litres of fuel. "
        f"How many km does it drive on {wanted} litres?",
        per_litre * wanted,
    )


def stamps(dice: Dice) -> Entry:
    first, second, third = dice.names(3)
    count, times, fewer = dice.between(6, 15), dice.between(3, 5), dice.between(4, 9)
    return worked_task(
        f"{first} has {count} stamps. {second} has {times} times as many. {third} has {fewer} fewer than {second}. "
        "How many stamps do the three have together?",
        count + 2 * times * count - fewer,
    )


def savings(dice: Dice) -> Entry:
    saved, weekly, weeks = dice.between(21, 60), dice.between(6, 15), dice.between(7, 14)
    return worked_task(
        f"{dice.names(1)[0]} has ${saved} and saves ${weekly} a week. "
        f"How many weeks does it take to afford a ${saved + weekly * weeks} bicycle?",
        weeks,
    )


def minibuses(dice: Dice) -> Entry:
    size, teachers = dice.between(12, 16), dice.between(5, 9)
    pupils = size * dice.between(6, 9) - dice.between(1, 3)
    return worked_task(
        f"{pupils} pupils and {teachers} teachers go on a trip. A minibus takes {size} passengers. "
        "How many minibuses are needed?",
        math.ceil((pupils + teachers) / size),
    )


def coins(dice: Dice) -> Entry:
    twos, fives = dice.between(11, 29), dice.between(11, 29)
    return worked_task(
        f"A jar holds {twos + fives} coins, each worth 2 or 5 cents, and {2 * twos + 5 * fives} cents in all. "
        "How many are 5-cent coins?",
        fives,
    )


def to_minutes(dice: Dice) -> Entry:
    hours = dice.between(2, 6)
    return number_task(f"How many minutes are in {hours} and a half hours?", hours * 60 + 30)


def new_average(dice: Dice) -> Entry:
    count, before, rise = dice.between(5, 9), dice.between(58, 72), dice.between(2, 3)
    return worked_task(
        f"The average of {count} scores is {before}. After the lowest is dropped, the average is {before + rise}. "
        "What was the dropped score?",
        before - rise * (count - 1),
    )


def sawing(dice: Dice) -> Entry:
    pieces, minutes, wanted = dice.between(3, 5), dice.between(2, 5), dice.between(7, 9)
    return number_task(
        f"Sawing a log into {pieces} pieces takes {minutes * (pieces - 1)} minutes. "
        f"How many minutes does sawing one into {wanted} pieces take?",
        minutes * (wanted - 1),
    )


TEMPLATES: tuple[Template, ...] = (
    seats,
    pages_left,
    percent_of,
    passengers,
    rolls_left,
    tickets,
    discount,
    fuel,
    stamps,
    savings,
    minibuses,
    coins,
    to_minutes,
    new_average,
    sawing,
)

"""Each key in the general suite, worked out again from what its prompt gives."""

import re
import struct
from itertools import permutations, product
from pathlib import Path

import pytest

from rubricate.formats.suite.read import read_suite


@pytest.fixture(scope="module")
def task():
    """A turn's prompt, and its criteria as one text."""
    suite = read_suite(Path(__file__).parents[2] / "suites" / "general.yaml")
    turns = {test.id: test.turns for test in suite.tests}

    def look_up(name, index=0):
        turn = turns[name][index]
        return turn.prompt, "\n".join(criterion.text for criterion in turn.criteria)

    return look_up


def numbers_in(text):
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def test_the_time(task):
    _, key = task("logic_temporal")
    one_pm = 13 * 60
    [now] = [t for t in range(24 * 60) if (t - 120) - one_pm == one_pm - (t - 120)]
    hour, minute = divmod(now, 60)
    assert f"{hour - 12}:{minute:02} PM ({hour}:{minute:02})" in key


def streets():
    """Every arrangement that fits the riddle's clues, as each color's and resident's house."""
    orders = list(permutations(range(1, 6)))
    homes = (
        ({"red": red, "green": green, "white": white, "yellow": yellow, "blue": blue}, people)
        for (red, green, white, yellow, blue), people in product(orders, orders)
        if white == green + 1
    )
    for colors, (brit, swede, dane, norwegian, german) in homes:
        if not (brit == colors["red"] and norwegian == 1 and abs(colors["blue"] - norwegian) == 1):
            continue
        residents = {brit: "Brit", swede: "Swede", dane: "Dane", norwegian: "Norwegian"}
        residents[german] = "German"
        yield from (
            (sorted(colors, key=colors.get), residents[fish])
            for tea, coffee, milk, beer, water in orders
            if (tea, coffee, milk) == (dane, colors["green"], 3)
            for pall_mall, dunhill, blend, blue_master, prince in orders
            if (dunhill, blue_master, prince) == (colors["yellow"], beer, german)
            and abs(water - blend) == 1
            for dogs, birds, cat, horse, fish in orders
            if (dogs, birds) == (swede, pall_mall) and abs(cat - blend) == abs(horse - dunhill) == 1
        )


def test_the_riddle_has_one_solution(task):
    _, key = task("logic_zebra")
    [(colors, fish_keeper)] = streets()
    assert f"the fish belong to the {fish_keeper}" in key
    assert ", ".join(colors) in key


def test_the_shortest_schedule(task):
    prompt, key = task("logic_multi_constraint")
    rows = re.findall(r"^\| (\d) +\| (\d) +\|(.+)\|(.+)\|$", prompt, re.MULTILINE)
    hours = {name: int(length) for name, length, _, _ in rows}
    needs = {name: re.findall(r"\d", earlier) for name, _, _, earlier in rows}

    def length(order, workers):
        free, done = dict.fromkeys("ABC", 0), {}
        for name in order:
            start = max([free[workers[name]], *(done[earlier] for earlier in needs[name])])
            done[name] = free[workers[name]] = start + hours[name]
        return max(done.values())

    shortest = min(
        length(order, dict(zip(hours, workers, strict=True)))
        for order in permutations(hours)
        if all(
            order.index(earlier) < order.index(name) for name in order for earlier in needs[name]
        )
        for workers in product(*(re.findall("[ABC]", allowed) for _, _, allowed, _ in rows))
    )
    assert len(rows) == 6
    assert f"exactly {shortest} hours" in key


def test_the_compound_interest(task):
    prompt, key = task("math_compound_interest")
    opening, first_rate, second_rate, withdrawal, deposit, third_rate, days = numbers_in(prompt)
    half_year = (1 + second_rate / 100 / 12) ** 6
    first = opening * (1 + first_rate / 100 / 4) ** 4
    midway = first * half_year
    second = (midway - withdrawal) * half_year
    third = (second + deposit) * (1 + third_rate / 100 / days) ** days
    stated = re.findall(r"\$([\d,]+\.\d\d)", key)
    assert stated == [f"{balance:,.2f}" for balance in (first, midway, second, third)]


def test_the_fuel_range(task):
    prompt, key = task("math_cross_system")
    gallons, miles, liters, per_km, gallon, mile = numbers_in(prompt)
    tank, driven, thirst = gallons * gallon, miles * mile, liters / per_km
    burned, left = driven * thirst, tank / thirst - driven
    stated = [float(number) for number in re.findall(r"[=≈] ([\d.]+)", key)]
    expected = [tank, driven, burned, tank / thirst, tank - burned, left]
    assert stated == pytest.approx(expected, abs=0.005)
    assert f"about {left:.0f} km" in key


def hex_bytes(text):
    return bytes.fromhex("".join(re.findall(r"\b[0-9A-F]{2}(?: [0-9A-F]{2})+\b", text)))


@pytest.mark.parametrize(
    ("field", "offset", "layout"),
    [
        ("offset of the update sequence array", 0x04, "<H"),
        ("size of the update sequence array", 0x06, "<H"),
        ("log sequence number", 0x08, "<Q"),
        ("offset of the first attribute", 0x14, "<H"),
        ("flags", 0x16, "<H"),
    ],
)
def test_the_mft_header(task, field, offset, layout):
    prompt, key = task("forensics_mft")
    [value] = struct.unpack_from(layout, hex_bytes(prompt), offset)
    assert re.search(rf"{field} as 0x{value:02X} \({value}\).* offset 0x{offset:02X}", key)


def test_the_executables_headers(task):
    prompt, key = task("multiturn_forensics")
    assert f"the {hex_bytes(prompt)[:2].decode()} signature" in key
    prompt, key = task("multiturn_forensics", 1)
    offset, signature = struct.unpack("<I2s2x", hex_bytes(prompt))
    assert f"offset of the {signature.decode()} header, here {offset:#x}" in key

"""Checks and evidence lookup take time in proportion to the answer, up to 1 MB.

It reports the check or quote, and the shape of answer, whose time grows fastest. Linear growth
gives 1, and quadratic growth 10.
"""

from collections.abc import Callable
from functools import partial
from itertools import count
from statistics import fmean
from time import process_time
from timeit import Timer

from benchmarks.report import Row, show
from rubricate.core.messages import Text
from rubricate.grading.checks import parse_check
from rubricate.grading.evidence import find_evidence

SMALL, LARGE = 100_000, 1_000_000
TARGET = 2.5
"""Time for each character, large over small. Linear is 1 and quadratic is 10."""
NOISE = 0.005
"""Seconds. A shorter time is taken as this, since a ratio of two such times means nothing."""

SHAPES = {
    "prose": 'Dr. Lee sailed 3.5 km at dawn. "Is it far?" she asked. It was **not**.\n\n',
    "one huge line": "The tide came in, e.g. at noon, and went out. ",
    "one huge word": "a",
    "only punctuation": ".!?,;:\"'()-",
    "spaced full stops": ". ",
    "only asterisks": "*",
    "unclosed emphasis": "**a _b `c [d ",
    "only digits": "1",
    "initials": "A. ",
    "short lines": "a\n",
    "list items": "- a\n  1. b\n",
    "open brackets": '{"a":[',
    "fences": "```python\nx = 1\n```\n",
    "Python": "def f(x):\n    return x + 1\n",
    "spaces": " " * 49_999 + "a",
    "lead-ins": "Sure! Here it is (3 words):\n",
    "minus signs": "-\\$\\text{",
    "a table": "| a | b |\n|:--|--:|\n",
    "quotes and maths": "> \\( $a 🌊【1\n",
    "no spaces": "潮が満ちた。",
}
SPECS = [
    *({unit: 5} for unit in ("words", "sentences", "paragraphs", "lines", "items", "characters")),
    {"words": 5, "sentence": 3},
    {"words": {"min": 1}, "sentence": "every"},
    {"question": True, "sentence": "last"},
    {"has": ["tides", "a"]},
    {"has": "a", "times": 2},
    {"lacks": ["harbour", "low tide"]},
    {"starts_with": "Dear"},
    {"ends_with": "!"},
    {"acrostic": "TIDE"},
    {"long_word": 12},
    {"markdown": False},
    {"no_punctuation": "!;"},
    {"number": 7, "tolerance": 1},
    {"valid": "json"},
    {"valid": "python"},
    {"contains_json": True},
    *({thing: 1} for thing in ("emoji", "links", "headings", "tables")),
    *({"words": 5, part: "last"} for part in ("paragraph", "line", "item")),
    {"case": "lower"},
    {"json_keys": "a"},
    {"contains": "harbour", "ignore_case": True},
    {"regex": r"\bharbou?r\b"},
]
QUOTES = ["sailed 5 km", "THE TIDE … went out", "11", "aaab", "** … !"]

Jobs = dict[str, Callable[[str], object]]
_serial = count(1)


def _look_up(quote: str, answer: str) -> object:
    return find_evidence([Text(answer)], quote)


def measure() -> list[Row]:
    checks: Jobs = {check.description: check.decide for check in map(parse_check, SPECS)}
    lookups: Jobs = {f"quote {quote!r}": partial(_look_up, quote) for quote in QUOTES}
    return [_worst_shape("Checks", checks), _worst_shape("Finding a quote", lookups)]


def _worst_shape(name: str, jobs: Jobs) -> Row:
    title, rows = f"{name}: time per character at 1 MB, over 100 kB", []
    for shape in SHAPES:
        row = _worst(title, jobs, shape)
        # A busy machine can spoil one timing; real growth spoils every one.
        rows.append(row if row.holds else _worst(title, jobs, shape))
    return max(rows, key=lambda row: row.ratio)


def _worst(title: str, jobs: Jobs, shape: str) -> Row:
    """The row of the job that scales worst on this shape of answer."""
    small, large = (_seconds(jobs, SHAPES[shape], size) for size in (SMALL, LARGE))
    growth = max((large[name] / LARGE) / (max(small[name], NOISE) / SMALL) for name in jobs)
    return Row(title, growth, TARGET, f"{fmean(large.values()):.2f} s each on 1 MB of {shape}")


def _seconds(jobs: Jobs, piece: str, size: int) -> dict[str, float]:
    # A new answer each time: its jobs share one parse, as a turn's do, but no earlier one.
    answer = piece * (size // len(piece)) + " " * next(_serial)
    return {
        name: Timer(partial(job, answer), timer=process_time).timeit(1)
        for name, job in jobs.items()
    }


if __name__ == "__main__":
    show(measure())

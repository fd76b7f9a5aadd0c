"""The CPU time that masking secrets adds to a run, and to judging an agent's traces.

It has 300 answers of 1.5 kB and 300 traces of 8 kB. One text in ten holds a secret.
"""

import json
import random
import string
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.rig import RICH_TEXT, cost_of, write_suite
from tests.support.scripts import criteria_in, verdicts
from tests.support.server import ScriptedServer
from tests.support.terminal import RUBRICATE

TESTS, ROUNDS = 300, 11
_PROSE = (
    "The key point is that order NUMBER passed its checks, so it ships today. You can follow it at "
    "https://shop.example/orders/NUMBER/tracking, and the courier will ask for a signature.\n\n"
)
_LOG_LINE = "2026-03-01T10:15:02Z INFO orders.views.detail GET /orders/NUMBER status=200 in 41 ms\n"


def _text(pattern: str, repeats: int, number: int) -> str:
    """Make each text differ, since what was found in one is remembered."""
    text = "".join(pattern.replace("NUMBER", str(number * repeats + n)) for n in range(repeats))
    if number % 10:
        return text
    secret = "".join(random.Random(number).choices(string.ascii_letters + string.digits, k=36))
    return f"{text}GITHUB_TOKEN=ghp_{secret}\n"


def _trace(number: int) -> str:
    messages: list[dict[str, object]] = [{"role": "user", "content": f"Find order {number}."}]
    for step in range(3):
        call = {"id": str(step), "function": {"name": "logs", "arguments": f'{{"page": {step}}}'}}
        found = _text(_LOG_LINE, 30, 3 * number + step)
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": str(step), "content": found})
    messages.append({"role": "assistant", "content": _text(_PROSE, 2, number)})
    return json.dumps({"messages": messages, "criteria": ["Is polite", "Is right", "Is clear"]})


def _cpu_seconds(commands: Sequence[Sequence[object]], *, masks: bool) -> float:
    """Run the commands in a new home, and give the CPU time of the last."""
    with TemporaryDirectory() as name:
        Path(name, "config.toml").write_text(f"mask_secrets = {json.dumps(masks)}\n")
        costs = [cost_of(*RUBRICATE, *command, home=Path(name)) for command in commands]
    return costs[-1].cpu_seconds


def _added(work: str, most: float, *commands: Sequence[object]) -> Row:
    """The two run side by side, so that a busy machine slows them alike."""
    with ThreadPoolExecutor(2) as pool:
        rounds = [
            list(pool.map(lambda on: _cpu_seconds(commands, masks=on), (True, False)))
            for _ in range(ROUNDS)
        ]
    on, off = map(median, zip(*rounds, strict=True))
    ratio = median(masked / plain for masked, plain in rounds)
    detail = f"{on:.2f} s against {off:.2f}"
    return Row(f"CPU for {work} with masking, over without", ratio, most, detail)


def measure() -> Iterator[Row]:
    numbers = count()

    def reply(body: dict) -> str:
        if criteria_in(body):
            return verdicts(body, evidence="it ships today")
        return _text(_PROSE + RICH_TEXT, 3, next(numbers))

    with TemporaryDirectory() as name, ScriptedServer(reply) as server:
        model, judge = (f"openai:{each}@{server.url}" for each in "mj")
        suite = write_suite(Path(name, "suite.yaml"), TESTS)
        yield _added("a run", 1.1, ["run", suite, "-m", model, "-j", judge])
        traces = Path(name, "traces.jsonl")
        traces.write_text("".join(f"{_trace(number)}\n" for number in range(TESTS)))
        # With no answer to stream, and four times the text, masking has a larger share.
        yield _added("judging traces", 1.25, ["import", traces], ["judge", "-j", judge])


if __name__ == "__main__":
    show(measure())

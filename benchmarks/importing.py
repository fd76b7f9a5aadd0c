"""Importing large files, and refusing those past a limit.

`python -m benchmarks.importing MEGABYTES` sets the large size, which is 500 otherwise.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.report import Row, show
from benchmarks.rig import Cost, cost_of
from tests.support.terminal import RUBRICATE

ROW_BYTES = 50_000
_LAYOUTS = {"JSON Lines": ("", "\n", "\n"), "one JSON array": ("[", ",", "]")}
_EMPTY_OBJECTS = "{}," * 20_000_000 + "{}"
_MUST_REFUSE = ("sh", "-c", '"$@" >/dev/null 2>&1; test $? = 2', "sh")
_LOG = {"status": "success", "eval": {"task": "t", "model": "m"}}


def _row(number: int) -> str:
    """An agent's run: five calls, each with a long result."""
    messages: list[dict[str, object]] = [{"role": "user", "content": f"Find order {number}."}]
    for step in map(str, range(5)):
        call = {"id": step, "function": {"name": "search", "arguments": f'{{"page": {step}}}'}}
        found = "An order, with its items. " * (ROW_BYTES // 5 // 26)
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": step, "content": found})
    messages.append({"role": "assistant", "content": "Here it is."})
    return json.dumps({"messages": messages, "pass": number % 3 > 0})


def _import_cost(megabytes: int, layout: str) -> Cost:
    opening, between, closing = _LAYOUTS[layout]
    with TemporaryDirectory() as name:
        with (path := Path(name, "rows")).open("w") as file:
            for number in range(megabytes * 10**6 // ROW_BYTES):
                file.write((between if number else opening) + _row(number))
            file.write(closing)
        return cost_of(*RUBRICATE, "import", path, home=Path(name))


def _conversation_cost(turns: int) -> Cost:
    said = ({"role": r, "content": f"{n}"} for n in range(turns) for r in ("user", "assistant"))
    records = (
        {"type": each["role"], "uuid": f"u{n}", "parentUuid": f"u{n - 1}", "message": each}
        for n, each in enumerate(said)
    )
    with TemporaryDirectory() as name:
        (path := Path(name, "session")).write_text("\n".join(map(json.dumps, records)))
        return cost_of(*RUBRICATE, "import", path, home=Path(name))


def _over_a_limit(folder: Path) -> Iterator[tuple[str, Path]]:
    """The command, and a file that it must refuse."""
    texts = {
        "list.json": f"[{_EMPTY_OBJECTS}]",
        "log.json": f'{{"eval": {{"task": "t", "model": "m"}}, "samples": [{_EMPTY_OBJECTS}]}}',
        "export.json": f'{{"format": 2,\n"session": {{}},\n"results": [{_EMPTY_OBJECTS}]}}',
        "sheet.csv": "prompt,response\n" + "," * 60_000_000,
        "tests.yaml": "tests:\n" + "- prompt: Hello\n" * 1_200_000,
        "aliases.yaml": "x-a: &a [one, two, three, four, five]\ntests:\n"
        + "- {prompt: Hello, criteria: *a}\n" * 300_000,
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
        yield "lint" if name.endswith(".yaml") else "import", folder / name
    with ZipFile(folder / "log.eval", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.json", json.dumps(_LOG))
        archive.writestr("samples/1_epoch_1.json", f'{{"messages": [{_EMPTY_OBJECTS}]}}')
    yield "import", folder / "log.eval"


def _refusals() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        costs = {
            path.name: cost_of(*_MUST_REFUSE, *RUBRICATE, command, path, home=Path(name))
            for command, path in _over_a_limit(Path(name))
        }
    slowest = max(costs, key=lambda name: costs[name].cpu_seconds)
    largest = max(costs, key=lambda name: costs[name].megabytes)
    among = f"the worst of {len(costs)} files"
    yield Row("CPU seconds to refuse a file", costs[slowest].cpu_seconds, 2, f"{slowest}, {among}")
    yield Row("Peak MB to refuse a file", costs[largest].megabytes, 1000, f"{largest}, {among}")


def measure(megabytes: int = 500) -> Iterator[Row]:
    for layout in _LAYOUTS:
        small, large = (_import_cost(size, layout) for size in (megabytes // 5, megabytes))
        measured = f"CPU time per MB importing {megabytes} MB, over {megabytes // 5}: {layout}"
        ratio = large.cpu_seconds / small.cpu_seconds / 5
        yield Row(measured, ratio, 1.2, f"{large.cpu_seconds:.0f} s in all")
        rows = f"rows of {ROW_BYTES // 1000} kB"
        yield Row(f"Peak MB importing {megabytes} MB: {layout}", large.megabytes, 300, rows)
    short, long = (_conversation_cost(turns).cpu_seconds for turns in (4_000, 20_000))
    measured = "CPU time per turn importing one conversation of 20,000, over 4,000"
    yield Row(measured, long / short / 5, 1.2, f"{long:.0f} s in all")
    yield from _refusals()


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))

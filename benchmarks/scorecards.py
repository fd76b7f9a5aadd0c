"""Peak memory of `rubricate score` as its file grows. Run: python -m benchmarks.scorecards"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.rig import cost_of
from tests.scorecards.cards import reply
from tests.support.server import DONE, ScriptedServer, Stream, delta
from tests.support.terminal import RUBRICATE

SMALL, LARGE = 5_000, 50_000


def _write(path: Path, count: int) -> None:
    """A JSON list, which is the form that tempts a reader to hold the whole file."""
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            request = {"role": "user", "content": f"Task {number}. " + "Sort these by date. " * 20}
            answer = {
                "role": "assistant",
                "reasoning_content": "Compare each pair of dates. " * 30,
                "content": "Use `sorted(rows, key=date_of)`. " * 25,
            }
            row = json.dumps({"id": f"row-{number}", "messages": [request, answer]})
            file.write(f"{',' if number else '['}\n{row}")
        file.write("\n]\n")


def _score(count: int) -> tuple[float, float]:
    """The megabytes and seconds that the command takes to store, score and export."""
    card = Stream([delta(reply(), finish="stop") + DONE])

    def respond(body: dict) -> Stream:
        server.requests.clear()  # or it would keep every prompt
        return card

    with TemporaryDirectory() as name, ScriptedServer(respond) as server:
        source, output = Path(name, "rows.json"), Path(name, "scored.jsonl")
        _write(source, count)
        judge = f"openai:judge@{server.url}"
        cost = cost_of(*RUBRICATE, "score", source, "-o", output, "-j", judge, home=Path(name))
        with output.open(encoding="utf-8") as rows:
            assert sum(json.loads(row)["scorecard"] is not None for row in rows) == count
    return cost.megabytes, cost.seconds


def measure() -> list[Row]:
    (small, _), (large, seconds) = _score(SMALL), _score(LARGE)
    name = f"Peak memory scoring {LARGE:,} conversations, over {SMALL:,}"
    detail = f"{large:.0f} MB against {small:.0f} MB; {LARGE / seconds:.0f} conversations/s"
    return [Row(name, large / small, 1.3, detail)]


if __name__ == "__main__":
    show(measure())

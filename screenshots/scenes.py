"""What the screenshots show. Every reply and label here is scripted, and none is a measurement."""

import random
from contextlib import chdir
from pathlib import Path

from rubricate.cli.main import run
from tests.scorecards.cards import chat, reply, sent, write_lines
from tests.support import labelled
from tests.support.repository import THREE_ENGINES, engines, plant
from tests.support.server import ScriptedServer

_CHATS = {
    "retry-backoff": (
        "Write retry(call, tries) with exponential backoff.",
        "<think>Double the wait after each failure, and let the last error through.</think>"
        "```python\nimport time\n\ndef retry(call, tries):\n    for n in range(tries - 1):\n"
        "        try:\n            return call()\n        except OSError:\n"
        "            time.sleep(2 ** n)\n    return call()\n```\n\n"
        "The last call is outside the loop, so its error reaches the caller.",
        reply(8, {"complexity.overall": 4, "quality.completeness": 7}, flags=["clean-code"]),
    ),
    "find-user": (
        "Look up a user by name in SQLite.",
        "```python\ndb.execute(f\"SELECT * FROM users WHERE name = '{name}'\")\n```",
        reply(3, {"complexity.overall": 2}, flags=["security-issue", "poor-explanation"]),
    ),
    "reverse-list": (
        "Reverse a list in Python.",
        "`items[::-1]` gives a reversed copy, and `items.reverse()` works in place.",
        reply(7, {"complexity.overall": 1, "quality.overall": 9}, confidence=0.95),
    ),
    "lock-free-queue": (
        "Write a lock-free queue for many producers.",
        "Keep a list, and call `append` and `pop(0)` on it from each thread.",
        reply(2, {"complexity.overall": 9}, flags=["incomplete", "terse"], confidence=0.6),
    ),
}


def _run(*arguments: object) -> None:
    assert run([str(argument) for argument in arguments]) == 0


def sample(home: Path) -> None:
    _run("demo", "--headless")


def review(home: Path) -> None:
    with ScriptedServer(engines(THREE_ENGINES)) as server, chdir(plant(home / "shop")):
        _alias(home, server, *THREE_ENGINES)
        _run("review", "--headless", *(f"-jengine-{name}" for name in THREE_ENGINES))


def scorecards(home: Path) -> None:
    def respond(body: dict) -> str:
        return next(card for request, _, card in _CHATS.values() if request in sent(body))

    rows = (chat(request, answer, id=name) for name, (request, answer, _) in _CHATS.items())
    with ScriptedServer(respond) as server:
        _alias(home, server, "a")
        _run("score", write_lines(home / "chats.jsonl", *rows), "-jengine-a", "--headless")


def simulated_labels(home: Path) -> None:
    """Sums that are sometimes wrong, and three judges who each pass some of the wrong ones."""
    chance, rows = random.Random(0), []
    for number in range(400):
        a, b, right = chance.randint(11, 99), chance.randint(11, 99), chance.random() < 0.65
        judges = {
            name: chance.random() < (0.95 if right else lenience)
            for name, lenience in (("judge-a", 0.2), ("judge-b", 0.4), ("judge-c", 0.55))
        }
        row = labelled.row(number, judges, text=f"Gives {a * b} as the product")
        response = f"{a} × {b} = {a * b + (0 if right else 10)}"
        rows.append(row | {"prompt": f"What is {a} × {b}?", "response": response, "model": "small"})
    _run("import", labelled.write(home / "simulated.jsonl", rows))
    _run("audit", "--headless", "--seed", 0)


def _alias(home: Path, server: ScriptedServer, *names: str) -> None:
    tables = (f'[models.engine-{name}]\nmodel = "openai:{name}@{server.url}"\n' for name in names)
    (home / "config.toml").write_text("".join(tables))

"""Rows and judges' replies to build scorecard tests from."""

import json
from pathlib import Path

from rubricate.grading.scorecard import ASSESSABLE, SCORES, SELF_CORRECTION
from rubricate.runs.scorecards.card import nested


def card(score=7, changes=None, *, flags=(), confidence=0.8):
    """A valid card with one score throughout, but for `changes` to fields."""
    fields = dict.fromkeys(SCORES, score) | {ASSESSABLE: True, SELF_CORRECTION: False}
    return {**nested(fields | (changes or {})), "flags": list(flags), "confidence": confidence}


def reply(*arguments, **options) -> str:
    return json.dumps(card(*arguments, **options))


def chat(request="Add 2 and 2.", answer="4", **fields):
    turns = [{"role": "user", "content": request}, {"role": "assistant", "content": answer}]
    return {"messages": turns, **fields}


def write_lines(path: Path, *rows) -> Path:
    """A row that is already text is written as it is."""
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def sent(body: dict) -> str:
    return body["messages"][-1]["content"]

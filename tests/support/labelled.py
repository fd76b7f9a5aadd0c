"""Labelled data with known agreement."""

import json


def row(number, judges, humans=None, model="m", text="Is right"):
    criterion = {"text": text, "judges": judges} | ({"humans": humans} if humans else {})
    return {
        "id": f"q{number}",
        "prompt": f"Question {number}",
        "response": f"Answer {number}",
        "model": model,
        "criteria": [criterion],
    }


def matrix(tp, fp, fn, tn, *, labelled=True):
    cells = (
        [(True, True)] * tp + [(True, False)] * fp + [(False, True)] * fn + [(False, False)] * tn
    )
    return [
        row(number, {"j": said}, {"first": truth} if labelled else None)
        for number, (said, truth) in enumerate(cells)
    ]


def write(path, rows):
    path.write_text("".join(f"{json.dumps(each)}\n" for each in rows))
    return path

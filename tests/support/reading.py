"""Reading a file as `import` does, without a database."""

import io
import json
from types import SimpleNamespace

from rubricate.formats.importers.formats import Reading


def read(content, name="file", columns=()):
    """Bytes or text as they are, and anything else as JSON."""
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
    reading = Reading(io.BytesIO(content), name, columns)
    results = list(reading.results())
    return SimpleNamespace(results=results, title=reading.title, notes=reading.notes)


def lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def steps(result):
    """Each step of each answer, as its kind and its text. A call's text starts with its name."""
    return [
        (s.kind, f"{s.name} {s.arguments}" if s.kind == "tool_call" else getattr(s, "content", ""))
        for answer in result.answers
        for s in answer.steps
    ]

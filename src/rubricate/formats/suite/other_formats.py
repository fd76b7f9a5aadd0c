"""Formats that are not read, named so that the person learns the way in."""

from collections.abc import Mapping
from typing import Any

from rubricate.core.files import ZIP_SIGNATURE

_FROM_A_FRAME = 'Save it as JSON Lines, as pandas does with to_json(orient="records", lines=True)'
_UNPACK = "Unpack it first"
_SIGNATURES = {
    b"PAR1\x15": f"is a Parquet file. {_FROM_A_FRAME}",
    b"ARROW1": f"is an Arrow file. {_FROM_A_FRAME}",
    b"\xff\xff\xff\xff": f"is an Arrow stream. {_FROM_A_FRAME}",
    b"\x80\x04\x95": f"is a Python pickle. {_FROM_A_FRAME}",
    b"\x80\x05\x95": f"is a Python pickle. {_FROM_A_FRAME}",
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Office file. Save it as .xlsx or CSV",
    b"SQLite format 3\0": "is an SQLite database. Export a table as CSV, or open ours with --db",
    b"%PDF-": "is a PDF. Save the table that it was made from as CSV",
    b"\x1f\x8b": f"is packed with gzip. {_UNPACK}",
    b"\x28\xb5\x2f\xfd": f"is packed with zstd. {_UNPACK}",
    b"\xfd7zXZ": f"is packed with xz. {_UNPACK}",
    b"BZh91AY": f"is packed with bzip2. {_UNPACK}",
}
_IN_A_ZIP = {
    b"opendocument.spreadsheet": "is an OpenDocument spreadsheet. Save it as .xlsx or CSV",
    b"Index/Document.iwa": "is a Numbers or Pages file. Export it as .xlsx or CSV",
}

HEAD_BYTES = 128


def other_binary(head: bytes) -> str | None:
    """Say what a file that starts so is, and the way in. It completes "FILE …"."""
    if head.startswith(ZIP_SIGNATURE):
        return next((f"{told}." for sign, told in _IN_A_ZIP.items() if sign in head), None)
    return next((f"{told}." for sign, told in _SIGNATURES.items() if head.startswith(sign)), None)


def other_rows(row: Mapping[str, Any]) -> str | None:
    """Do as `other_binary` does, for JSON whose first row this is."""
    match row:
        case {"custom_id": _, "response": _} | {"custom_id": _, "result": {"type": _}}:
            return (
                "is the output of a batch job, which holds answers and no prompts. Match each to "
                'its request by custom_id, and give `rubricate import` rows of {"request": …, '
                '"response": …}.'
            )
        case {"custom_id": _, "body": _} | {"custom_id": _, "params": _}:
            return (
                "is the input of a batch job. For a suite, save each request's `messages` as a "
                "row. To import the answers, add each to its request's row as `response`."
            )
        case {"resourceLogs": _} | {"resourceMetrics": _}:
            return (
                "holds OpenTelemetry logs or metrics. Export the traces, with messages recorded "
                "on their spans, and give those to `rubricate import`."
            )
    return None

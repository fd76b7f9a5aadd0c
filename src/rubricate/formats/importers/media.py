"""Images and other attachments in a log. Each becomes a `Media` part, and never text."""

import re
from contextlib import suppress
from typing import Any

from rubricate.core.errors import UserError
from rubricate.core.images import decode_image
from rubricate.core.loose import first_of
from rubricate.core.messages import Media
from rubricate.core.text import one_line

_KIND = re.compile("image|audio|video|file|document|screenshot|^blob$|^uri$|^media$")
_PAYLOADS = ("source", "image_url", "image", "file_data", "data", "blob")
_SHORTEST = 200
_SIGNATURES = {
    "iVBORw0KGgo": "image/png",
    "/9j/": "image/jpeg",
    "R0lGOD": "image/gif",
    "JVBERi0": "application/pdf",
}
# A data URL, the `data` of a block that was written out as JSON, or a known file's base64.
_ENCODED = re.compile(
    r"(?:data:(?P<type>[\w.+/-]{1,60});base64,"
    rf"""|(?<=["']data["']:["'])|(?<=["']data["']: ["'])|(?={"|".join(_SIGNATURES)}))"""
    rf"(?P<data>[A-Za-z0-9+/]{{{_SHORTEST},}}+=*)"
)
_CUES = (";base64,", 'data"', "data'", *_SIGNATURES)
"""Looking for these first is many times faster than the pattern."""


def attachment(name: str, encoded: str | None = None) -> Media:
    """Make the part for any attachment. `encoded` is its base64, where the log holds it."""
    with suppress(UserError):
        return decode_image(encoded or "", name)
    return Media(one_line(name, 60))


def is_media(block: dict[str, Any]) -> bool:
    return bool(_KIND.search(str(block.get("type"))))


def is_attachment(block: dict[str, Any]) -> bool:
    """Tell an attachment from a tool's own JSON, which may speak of a file too."""
    if block.get("type") in ("file", "document") and not block.keys() & {"source", "mediaType"}:
        return False
    return is_media(block) and any(isinstance(block.get(name), str | dict) for name in _PAYLOADS)


def media_in(block: dict[str, Any]) -> Media:
    held = first_of(block, *_PAYLOADS, "input_audio", "result", "content", "url")
    while isinstance(held, dict):
        held = first_of(held, "data", "bytes", "url", "image")
    is_inline = isinstance(held, str) and "://" not in held[:20]
    name = first_of(block, "mime_type", "mimeType", "mediaType", "type")
    return attachment(str(name), held.rpartition(",")[2] if is_inline else None)


def split_media(text: str) -> tuple[str, list[Media]]:
    """Take the attachments that are encoded in a text out of it, and leave their labels."""
    found: list[Media] = []

    def label(match: re.Match[str]) -> str:
        data = match["data"]
        known = (name for start, name in _SIGNATURES.items() if data.startswith(start))
        found.append(attachment(match["type"] or next(known, "file"), data))
        return media_label(found[-1])

    is_possible = len(text) > _SHORTEST and any(cue in text for cue in _CUES)
    return _ENCODED.sub(label, text) if is_possible else text, found


def media_label(media: Media) -> str:
    return f"({media.name})" if media.digest else f"({media.name}, not shown)"

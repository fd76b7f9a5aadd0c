"""The images in prompts. Each is known by a hash of its bytes."""

import hashlib
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.files import open_file
from rubricate.core.messages import Media, Message

MAX_BYTES = 5_000_000
_TOO_LARGE = f"is over the limit of {MAX_BYTES // 10**6} MB for an image"
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}


def image_of(data: bytes, source: str) -> Media:
    """The bytes say what kind it is, so that no other file passes for an image."""
    if len(data) > MAX_BYTES:
        raise UserError(f"{source}: {_TOO_LARGE}.")
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, data):
            return Media(kind, hashlib.sha256(data).hexdigest(), data)
    raise UserError(f"{source}: is not a PNG, JPEG, GIF or WebP image.")


def decode_image(encoded: str, source: str) -> Media:
    try:
        return image_of(b64decode(encoded), source)
    except ValueError:
        raise UserError(f"{source}: is not valid base64.") from None


def read_image(path: Path) -> Media:
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (it never raises)
        raise UserError(f"{path}: is not a file.")
    with open_file(path) as file:
        return image_of(file.read(MAX_BYTES + 1), str(path))


def encoded(image: Media) -> str:
    return b64encode(image.data or b"").decode()


def data_url(image: Media) -> str:
    return f"data:{image.name};base64,{encoded(image)}"


def kept(parts: Iterable[object]) -> list[Media]:
    return [part for part in parts if isinstance(part, Media) and part.digest]


def in_prompts(messages: Iterable[Message]) -> list[Media]:
    """These are the images that models and judges are sent."""
    return kept(part for message in messages if message.role == "user" for part in message.parts)

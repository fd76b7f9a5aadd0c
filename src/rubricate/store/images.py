"""The bytes of images, which tests and answers name by their hash."""

from collections.abc import Iterable
from dataclasses import replace

from rubricate.core.images import image_of, in_prompts, kept
from rubricate.core.messages import Media, Message
from rubricate.core.records import Answer, Result
from rubricate.core.suite import Test
from rubricate.store.connection import Connection


def keep(db: Connection, session_id: str, images: Iterable[Media]) -> None:
    """Store any bytes that are new, and note that the session uses each image."""
    for image in images:
        if image.data:
            db.insert("images", digest=image_of(image.data, "An image").digest, data=image.data)
        db.rows(
            "INSERT OR IGNORE INTO image_uses SELECT digest, ? FROM images WHERE digest = ?",
            *(session_id, image.digest),
        )


def with_bytes(db: Connection, image: Media) -> Media:
    """An image whose bytes an export left out becomes a placeholder."""
    data = db.value("SELECT data FROM images WHERE digest = ?", image.digest)
    return image_of(data, "An image") if data else Media(image.name)


def filled(db: Connection, message: Message) -> Message:
    if not (images := in_prompts([message])):
        return message
    parts = (
        with_bytes(db, p) if isinstance(p, Media) and p in images else p for p in message.parts
    )
    return replace(message, parts=tuple(parts))


def filled_test(db: Connection, test: Test) -> Test:
    turns = (
        replace(turn, images=tuple(kept(filled(db, turn.message).parts)) or None)
        for turn in test.turns
    )
    return replace(test, turns=tuple(turns))


def of_test(test: Test) -> list[Media]:
    given = (part for message in test.history for part in message.parts)
    return kept([*given, *(image for turn in test.turns for image in turn.images or ())])


def of_answers(answers: Iterable[Answer]) -> list[Media]:
    return kept(part for answer in answers for part in answer.parts)


def of_result(result: Result) -> list[Media]:
    return of_test(result.test) + of_answers(result.answers)

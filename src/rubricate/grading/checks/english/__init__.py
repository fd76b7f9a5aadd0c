"""Deriving a check from a criterion's own wording."""

from rubricate.grading.checks.base import Check


def derive(text: str, prompt: str) -> Check | None:
    return None

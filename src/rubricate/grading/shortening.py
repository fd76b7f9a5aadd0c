"""Cuts texts down to fit a judge's context, with every gap marked and counted."""

from collections.abc import Mapping
from typing import TypeVar

K = TypeVar("K")

_END_PERCENT = 30
_FRAGMENTS = 3
_LEAST_FRAGMENT = 20


def shorten(text: str, limit: int) -> str:
    """Keep the head, the tail and evenly spaced fragments, in at most `limit` characters."""
    if len(text) <= limit:
        return text
    widest_gap = len(_gap(len(text), 99))
    end = limit * _END_PERCENT // 100
    fragment = (limit - 2 * end - widest_gap * (_FRAGMENTS + 1)) // _FRAGMENTS
    if fragment >= _LEAST_FRAGMENT:
        lengths = [end, *[fragment] * _FRAGMENTS, end]
    else:
        lengths = [(limit - widest_gap) // 2] * 2
    omitted, gaps = len(text) - sum(lengths), len(lengths) - 1
    pieces, position = [text[: lengths[0]]], lengths[0]
    for index, length in enumerate(lengths[1:]):
        skipped = (omitted + index) // gaps  # the skips add up to `omitted` exactly
        position += skipped
        pieces += [_gap(skipped, 100 * position // len(text)), text[position : position + length]]
        position += length
    return "".join(pieces)


def share(
    needs: Mapping[K, int], room: int, weights: Mapping[K, int] | None = None
) -> dict[K, int]:
    """Divide by weight, or evenly. What one does not need goes to the others."""
    weight = weights or dict.fromkeys(needs, 1)
    given, weight_left = {}, sum(weight.values())
    for key in sorted(needs, key=lambda key: needs[key] / weight[key]):
        given[key] = min(needs[key], room * weight[key] // weight_left)
        room, weight_left = room - given[key], weight_left - weight[key]
    return given


def _gap(characters: int, percent: int) -> str:
    return f"\n[... {characters} chars omitted, fragment at {percent}% ...]\n"

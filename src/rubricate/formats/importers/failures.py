"""A table's column of failed calls, which may have the same name as a grader's verdict."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rubricate.core.loose import mapping, parsed
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.messages import plain_text
from rubricate.formats.importers.verdicts import BLANKS, verdict_in, words_of

_NAME = re.compile(r"(?:(?:api|call|request) )?(?:error|err|exception)(?: (?:message|msg|code))?")
_NO_FAILURE = (
    *(*BLANKS, "false", "no", "n", "0", "0.0", "nil", "undefined", "{}", "[]"),
    *("no error", "no errors", "ok", "success", "200"),
)
_OF_A_CALL = re.compile(
    r"(?:^|(?:http|status|code|error)\W{0,3})[45]\d\d\b|time[d ]*out|deadline|rate.?limit|quota"
    r"|too many requests|overloaded|unavailable|unauthori[sz]ed|authentication|bad gateway"
    r"|(?:api|http|status|server|internal|network|protocol|stream|request|call).?(?:error|fail)"
    r"|connection|econn|disconnect|content.filter|context.length|aborted|cancell?ed|interrupted",
    re.IGNORECASE,
)
"""Not any exception: an `AssertionError` from the code in an answer is a verdict on it."""


def is_named_for_errors(name: str) -> bool:
    return bool(_NAME.fullmatch(words_of(name)))


def failure_in(cell: Any) -> str | None:
    """Give the cause that a cell names, or None if it says that nothing went wrong."""
    cause = plain_text(mapping(parsed(cell)).get("message") or cell or "").strip()
    return None if cause.lower().rstrip(".") in _NO_FAILURE else cause


def holds_failures(rows: Iterable[FileRow | BadRow], name: str, responses: Sequence[str]) -> bool:
    """Say whether a column tells of failed calls, and not of what a grader found wrong.

    Half of its entries must read as a call's error, or stand beside an empty response.
    """
    failures = labels = 0
    for fields in (row.fields for row in rows if isinstance(row, FileRow)):
        if not (cause := failure_in(fields.get(name))):
            continue
        if verdict_in(cause) is not None:
            return False
        is_empty = bool(responses) and all(fields.get(each) in (None, "") for each in responses)
        if is_empty or "message" in mapping(parsed(fields[name])) or _OF_A_CALL.search(cause):
            failures += 1
        else:
            labels += 1
    return failures >= max(labels, 1)

"""An assertion as a criterion, with an exact check where one means the same."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from rubricate.core.codec import dump
from rubricate.core.suite import Criterion
from rubricate.formats.suite.cells import listed
from rubricate.formats.suite.problems import LeftOut, NotCarried
from rubricate.formats.suite.promptfoo.files import as_list
from rubricate.formats.suite.promptfoo.prompts import lone_variable, render
from rubricate.grading.checks import parse_check

SCRIPTS = frozenset({"javascript", "python", "ruby", "webhook"})
JSON_CHECKS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "is-json": ("Is valid JSON", "Is not valid JSON", {"valid": "json", "fenced": False}),
    "contains-json": ("Contains JSON", "Does not contain JSON", {"contains_json": True}),
}


class _TextAssertion(NamedTuple):
    check: str
    wording: str
    opposite: str
    takes_list: bool = False


_LITERALS = {
    "contains": _TextAssertion("contains", "Contains", "Does not contain"),
    "contains-all": _TextAssertion("contains", "Contains all of", "Lacks at least one of", True),
    "contains-any": _TextAssertion("contains_any", "Contains one of", "Contains none of", True),
    "equals": _TextAssertion("equals", "Is exactly", "Is not exactly"),
    "starts-with": _TextAssertion("prefix", "Starts with", "Does not start with"),
    "regex": _TextAssertion("regex", "Matches the pattern", "Does not match the pattern"),
}
_TERM = re.compile(r'\s*+"((?:\\.|""|[^"\\])*+)"\s*+(?=,|\Z)|([^,]++)', re.DOTALL)
_RUBRICS = {
    "llm-rubric": "{}",
    "g-eval": "{}",
    "model-graded-closedqa": "{}",
    "factuality": "Is consistent with this statement: {}",
    "model-graded-factuality": "Is consistent with this statement: {}",
}


def family(kind: str) -> str:
    """Give the type of an assertion, without its negation."""
    return kind.removeprefix("not-")


def is_rubric(kind: str) -> bool:
    return family(kind) in _RUBRICS


def assertion_value(kind: str, value: Any, variables: Mapping[str, Any], left_out: LeftOut) -> Any:
    """Give the value with its variables filled in. A list that a variable holds stays a list."""
    takes_list = family(kind).endswith(("contains-any", "contains-all"))
    if takes_list and isinstance(items := lone_variable(value, variables), list):
        return items
    return render(value, variables, left_out)


def criterion_for(kind: str, value: Any, weight: float) -> Criterion:
    """Convert an assertion. Raise NotCarried where Rubricate has nothing that means the same."""
    name = family(kind)
    negated = name != kind
    if name in _RUBRICS:
        text = _RUBRICS[name].format("\n".join(_texts(value)).strip())
        return Criterion(f"It is not the case that: {text}" if negated else text, weight)
    if name in JSON_CHECKS and not value:
        wording, opposite, check = JSON_CHECKS[name]
    elif (cased := re.sub("^icontains", "contains", name)) in _LITERALS:
        wording, opposite, check = _literal(_LITERALS[cased], value, ignore_case=cased != name)
    else:
        raise NotCarried("code is never run" if name in SCRIPTS else "no check means the same")
    try:
        parse_check(check)
    except ValueError as error:
        raise NotCarried(str(error)) from None
    if negated:
        return Criterion(opposite, weight, check={"not": check})
    return Criterion(wording, weight, check=check)


def _literal(
    kind: _TextAssertion, value: Any, *, ignore_case: bool
) -> tuple[str, str, dict[str, Any]]:
    if isinstance(value, list) and not kind.takes_list:
        raise NotCarried("its value is not text")
    if isinstance(value, str) and kind.takes_list:
        value = _terms(value)
    texts = _texts(value)
    check: dict[str, Any] = {kind.check: texts if kind.takes_list else texts[0]}
    shown = ", ".join(f'"{text}"' for text in texts)
    if ignore_case:
        check["ignore_case"] = True
        shown += ", in any case"
    return f"{kind.wording} {shown}", f"{kind.opposite} {shown}", check


def _terms(text: str) -> list[Any]:
    """Read a list written in a cell, or terms between commas, each perhaps in double quotes."""
    if (items := listed(text)) != [text]:
        return items
    terms = (
        re.sub(r'\\(["\\])|"(")', r"\1\2", quoted) or plain.strip()
        for quoted, plain in _TERM.findall(text)
    )
    return [term for term in terms if term]


def _texts(value: Any) -> list[str]:
    items = as_list(value)
    if not items or any(item in (None, "") for item in items):
        raise NotCarried("it has no value")
    if any(isinstance(item, dict | list) for item in items):
        raise NotCarried("its value is not text")
    return [item if isinstance(item, str) else dump(item) for item in items]

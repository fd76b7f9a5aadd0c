"""Checks the keys of an answer's JSON, or checks it against a JSON Schema."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from rubricate.core.readonly import readonly
from rubricate.grading.checks.base import Check, CheckResult, agreed, quoted
from rubricate.grading.checks.json_text import ValidJson, has_json_outside_blocks, json_values
from rubricate.grading.checks.literal import REGEX_SECONDS

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator


class JsonCheck(Check):
    """Where an answer has several pieces of JSON, it decides only if they agree."""

    @abstractmethod
    def measure(self, value: object) -> CheckResult: ...

    def decide(self, answer: str) -> CheckResult:
        if values := json_values(answer):
            outcome = agreed(*map(self.measure, values))
            if outcome.met is False and has_json_outside_blocks(answer):
                return CheckResult(None, f"{outcome.detail}, but there is JSON outside that block")
            return outcome
        syntax = ValidJson(fenced=True).decide(answer)
        return replace(syntax, met=None) if syntax.met else syntax


@readonly(slots=False)
class JsonKeys(JsonCheck):
    keys: tuple[str, ...]

    @property
    def description(self) -> str:
        return f"JSON with the keys {quoted(self.keys)}"

    def measure(self, value: object) -> CheckResult:
        if isinstance(value, list) and value:
            return agreed(*map(self._measure_object, value))
        return self._measure_object(value)

    def _measure_object(self, value: object) -> CheckResult:
        own = list(value) if isinstance(value, dict) else []
        if missing := [key for key in self.keys if key not in own]:
            anywhere = set(map(_loose, _all_keys(value)))
            if all(_loose(key.rpartition(".")[2]) in anywhere for key in missing):
                return CheckResult(None, f"has {quoted(missing)} only nested or spelt otherwise")
            return CheckResult(False, f"lacks {quoted(missing)}")
        return CheckResult(True, f"has the keys {quoted(self.keys)}")


def _all_keys(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), dict):
            yield from each
            waiting += each.values()
        elif isinstance(each, list):
            waiting += each


def _loose(key: str) -> str:
    return "".join(filter(str.isalnum, key.casefold()))


@readonly(slots=False)
class JsonSchema(JsonCheck):
    validator: "Validator"

    @classmethod
    def of(cls, schema: Mapping[str, Any]) -> Self:
        """Raises ValueError for a bad schema."""
        from jsonschema import Draft202012Validator, SchemaError, validators
        from referencing import Registry

        draft = validators.validator_for(schema, Draft202012Validator)
        try:
            draft.check_schema(dict(schema))
        except SchemaError as error:
            raise ValueError(f"bad 'json_schema': {error.message}") from None
        timed = validators.extend(draft, {"pattern": _pattern})  # type: ignore[no-untyped-call]
        # With an empty registry, a `$ref` to a URL is never fetched.
        return cls(timed(schema, registry=Registry()))

    @property
    def description(self) -> str:
        return "JSON that fits the schema"

    def measure(self, value: Any) -> CheckResult:
        from referencing.exceptions import Unresolvable

        try:
            error = next(iter(self.validator.iter_errors(value)), None)
        except Unresolvable as missing:
            return CheckResult(None, f"the schema refers to {missing.ref}, which is not in it")
        except TimeoutError:
            return CheckResult(None, f"a pattern timed out after {REGEX_SECONDS:g} s")
        if error is None:
            return CheckResult(True, "fits the schema")
        return CheckResult(False, f"at {error.json_path}: {error.message}")


def _pattern(_: object, pattern: str, value: object, __: object) -> Iterator["ValidationError"]:
    """The schema's `pattern` keyword, with a time limit."""
    import regex
    from jsonschema import ValidationError

    if isinstance(value, str) and not regex.search(pattern, value, timeout=REGEX_SECONDS):
        yield ValidationError(f"{value!r} does not match {pattern!r}")

"""Defines what may stand under `check:` in a suite: one kind, and the options that it takes."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from textwrap import dedent
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)

from rubricate.core.codec import as_data
from rubricate.core.errors import near_miss
from rubricate.core.text import one_line
from rubricate.grading.checks import counts, things
from rubricate.grading.checks.base import Check, PassageCheck
from rubricate.grading.checks.calls import AT_LEAST_ONCE, Calls
from rubricate.grading.checks.combined import AllOf, AnyOf, Not, Opposite
from rubricate.grading.checks.edges import Edge
from rubricate.grading.checks.form import (
    Acrostic,
    InCase,
    LongWord,
    NoMarkdown,
    NoPunctuation,
    Question,
)
from rubricate.grading.checks.json_checks import ContainsJson, JsonKeys, JsonSchema, ValidJson
from rubricate.grading.checks.literal import Regex, Substring
from rubricate.grading.checks.numbers import Number
from rubricate.grading.checks.python import Runs, ValidPython, compiles
from rubricate.grading.checks.scopes import AnswerScope, scoped
from rubricate.grading.checks.tallies import Bounds, Unit, UnitCount
from rubricate.grading.checks.wording import HasWords, LacksWords, Repeats

NonEmpty = Annotated[str, Field(min_length=1)]
NonEmptyOrList = NonEmpty | Annotated[list[NonEmpty], Field(min_length=1)]
Phrase = Annotated[str, Field(pattern=r"\S")]
Phrases = Phrase | Annotated[list[Phrase], Field(min_length=1)]
Figure = Annotated[Decimal, Field(max_digits=60)]
Percentage = Annotated[str, Field(pattern=r"^\d{1,3}(\.\d{1,9})? ?%$")]


class Range(BaseModel):
    """Both ends are included."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    min: NonNegativeInt | None = None
    max: NonNegativeInt | None = None


CountOrRange = NonNegativeInt | Range
Which = PositiveInt | Literal["last", "every"]

_SCOPE_UNITS = {
    "sentence": counts.SENTENCE,
    "paragraph": counts.PARAGRAPH,
    "line": counts.LINE,
    "item": counts.ITEM,
}
_SCOPES = tuple(_SCOPE_UNITS)


def _optional(description: str, **settings: Any) -> Any:
    return Field(None, description=description, **settings)


class CheckSpec(BaseModel):
    """An exact check: one kind, with its options beside it."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    words: CountOrRange | None = _optional("How many words: 50, or {min: 40, max: 60}.")
    sentences: CountOrRange | None = _optional("How many sentences.")
    paragraphs: CountOrRange | None = _optional("How many paragraphs.")
    lines: CountOrRange | None = _optional("How many lines that are not blank.")
    items: CountOrRange | None = _optional("How many items in the outermost list.")
    characters: CountOrRange | None = _optional("How many characters, spaces included.")
    emoji: CountOrRange | None = _optional("How many emoji.")
    digits: CountOrRange | None = _optional("How many digits.")
    links: CountOrRange | None = _optional("How many links.")
    headings: CountOrRange | None = _optional("How many headings.")
    tables: CountOrRange | None = _optional("How many tables.")
    code_blocks: CountOrRange | None = _optional("How many fenced code blocks.")
    case: Literal["lower", "upper"] | None = _optional("The case of every letter.")
    has: Phrases | None = _optional("Whole words or phrases, all required.")
    has_any: Phrases | None = _optional("Whole words or phrases; one will do.")
    lacks: Phrases | None = _optional("Whole words or phrases, all banned.")
    starts_with: Phrase | None = _optional("The opening words, markup aside.")
    ends_with: Phrase | None = _optional("The closing words or mark, markup aside.")
    question: bool | None = _optional("Whether it is a question.")
    acrostic: Phrase | None = _optional("What the first letters spell.")
    long_word: PositiveInt | None = _optional("A word of at least so many letters.")
    markdown: bool | None = _optional("Whether it has Markdown.")
    no_punctuation: Phrase | None = _optional("The banned marks, such as '!;'.")
    number: Figure | None = _optional("A number that the answer must state.")
    valid: Literal["json", "python"] | None = _optional("What must parse.")
    json_keys: Phrases | None = _optional("Keys that its JSON must have.")
    json_schema: dict[str, Any] | None = _optional("A JSON Schema that it must fit.")
    contains: NonEmptyOrList | None = _optional("Substrings, all required.")
    contains_any: NonEmptyOrList | None = _optional("Substrings; one will do.")
    contains_json: bool | None = _optional("Whether there is JSON anywhere in it.")
    equals: NonEmpty | None = _optional("The whole answer, to the character.")
    prefix: NonEmpty | None = _optional("The answer's first characters.")
    suffix: NonEmpty | None = _optional("The answer's last characters.")
    regex: NonEmpty | None = _optional("A pattern to find anywhere in the answer.")
    runs: bool | Phrase | None = _optional(
        "true, or test code to run after the answer's. Needs --run-code."
    )
    calls: Phrase | None = _optional("The name of a tool that must be called.")
    not_: "CheckSpec | None" = _optional("A check that must fail.", alias="not")
    all: "list[CheckSpec] | None" = _optional("Checks that all hold.", min_length=1)
    any: "list[CheckSpec] | None" = _optional("Checks; one will do.", min_length=1)

    sentence: Which | None = _optional("Check this sentence, not the whole answer.")
    paragraph: Which | None = _optional("Check this paragraph, not the whole answer.")
    line: Which | None = _optional("Check this line, not the whole answer.")
    item: Which | None = _optional("Check this list item, not the whole answer.")
    times: CountOrRange | None = _optional("With has or calls: how often.")
    arguments: dict[str, Any] | None = _optional("With calls: arguments that the call must have.")
    of: Literal["sentences", "lines", "paragraphs", "words"] | None = _optional(
        "With acrostic: whose first letters."
    )
    tolerance: Annotated[Figure, Field(ge=0)] | Percentage | None = _optional(
        "With number: how far off it may be, such as 0.5 or 1%."
    )
    last: bool | None = _optional("With number: look only at the last number.")
    fenced: bool | None = _optional("With valid: json: whether a code block will do.")
    ignore_case: bool | None = _optional("With a substring or a regex.")

    @model_validator(mode="before")
    @classmethod
    def _has_one_kind_and_its_options(cls, data: object) -> object:
        if not isinstance(data, Mapping):
            raise ValueError("a check is a mapping, such as {words: {max: 50}}")
        keys = [str(key) for key, value in data.items() if value is not None]
        kinds = [key for key in keys if key in _KINDS]
        for key in map(str, data):
            if key not in _KINDS and key not in _OPTIONS:
                known = _KINDS[kinds[0]].options if kinds else _KINDS
                what = "check option" if kinds else "check kind"
                raise ValueError(f"unknown {what} '{key}'.{near_miss(key, known)}")
        if not kinds:
            raise ValueError("a check needs a kind with a value, such as {words: {max: 50}}")
        if len(kinds) > 1:
            raise ValueError(f"'{kinds[0]}' and '{kinds[1]}' are two checks: list them under 'all'")
        for key in keys:
            if key not in (*kinds, *_KINDS[kinds[0]].options):
                raise ValueError(f"'{key}' is not an option of '{kinds[0]}'")
        if len(scopes := [key for key in keys if key in _SCOPES]) > 1:
            raise ValueError(f"give '{scopes[0]}' or '{scopes[1]}', not both")
        return data

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        self.build()
        return self

    @property
    def scope(self) -> AnswerScope | None:
        given = ((unit, getattr(self, name)) for name, unit in _SCOPE_UNITS.items())
        return next((AnswerScope(unit, which) for unit, which in given if which), None)

    def build(self) -> Check:
        given = {**dict(self), "not": self.not_}
        kind = next(name for name in _KINDS if given[name] is not None)
        return _KINDS[kind].build(given[kind], self)


def read_spec(data: Mapping[str, Any]) -> CheckSpec:
    """Validate a check, or raise ValueError with a message of one line."""
    try:
        return CheckSpec.model_validate(data)
    except ValidationError as error:
        raise ValueError(one_line(_explain(error), 300)) from None


def _explain(error: ValidationError) -> str:
    # Each member of a union reports; the one that got furthest was the one meant.
    problem = max(error.errors(), key=lambda problem: len(problem["loc"]))
    if problem["type"] == "value_error":
        return problem["msg"].removeprefix("Value error, ")
    path = [str(step) for step in problem["loc"]]
    name = ".".join(step for step in path if step in {*_KINDS, *_OPTIONS, *Range.model_fields})
    if problem["type"] == "extra_forbidden":
        return f"'{name}' takes 'min' and 'max', not '{path[-1]}'"
    if problem["type"] == "string_pattern_mismatch":
        return f"bad '{name}': it is blank"
    return f"bad '{name}': {problem['msg'][0].lower()}{problem['msg'][1:]}"


def _bounds(amount: int | Range) -> Bounds:
    if isinstance(amount, int):
        return Bounds(amount, amount)
    if amount.min is None and amount.max is None:
        raise ValueError("a range needs 'min', 'max' or both")
    if amount.max is not None and (amount.min or 0) > amount.max:
        raise ValueError(f"'min' ({amount.min}) is above 'max' ({amount.max})")
    return Bounds(amount.min or 0, amount.max)


def _several(texts: str | list[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _has(terms: str | list[str], spec: CheckSpec) -> Check:
    if spec.times is None:
        return scoped(HasWords(_several(terms)), spec.scope)
    bounds = _bounds(spec.times)
    return AllOf(tuple(scoped(Repeats(term, bounds), spec.scope) for term in _several(terms)))


def _runs(wanted: bool | str, _: CheckSpec) -> Check:
    # A suite's YAML values are read as text.
    word = str(wanted).strip().lower()
    if word in ("true", "yes", "false", "no"):
        return Runs() if word in ("true", "yes") else Not(Runs())
    test = dedent(str(wanted))
    if not compiles(test):
        raise ValueError("bad 'runs': the test code is not valid Python")
    return Runs(test)


def _calls(name: str, spec: CheckSpec) -> Check:
    times = AT_LEAST_ONCE if spec.times is None else _bounds(spec.times)
    return Calls(name.strip(), spec.arguments or {}, times)


def _acrostic(word: str, spec: CheckSpec) -> Check:
    if not any(map(str.isalnum, word)):
        raise ValueError("an acrostic needs letters")
    return Acrostic(word, (counts.UNITS[spec.of.removesuffix("s")],)) if spec.of else Acrostic(word)


def _number(value: Decimal, spec: CheckSpec) -> Check:
    tolerance = spec.tolerance or Decimal(0)
    if isinstance(tolerance, str):
        tolerance = abs(value) * Decimal(tolerance.rstrip(" %")) / 100
    return Number(value, tolerance, only_last=bool(spec.last))


def _valid(language: str, spec: CheckSpec) -> Check:
    if language == "json":
        return ValidJson(spec.fenced)
    if spec.fenced is not None:
        raise ValueError("'fenced' is not an option of 'valid: python'")
    return ValidPython()


def _substrings(texts: str | list[str], spec: CheckSpec) -> tuple[Check, ...]:
    return tuple(Substring("contains", text, bool(spec.ignore_case)) for text in _several(texts))


class _Kind(NamedTuple):
    build: Callable[[Any, CheckSpec], Check]
    options: tuple[str, ...] = ()


def _of_prose(build: Callable[[Any], PassageCheck]) -> _Kind:
    return _Kind(lambda value, spec: scoped(build(value), spec.scope), _SCOPES)


def _of_characters(build: Callable[[Any, CheckSpec], Check]) -> _Kind:
    return _Kind(build, ("ignore_case",))


def _count(unit: Unit, options: tuple[str, ...] = ()) -> _Kind:
    return _Kind(lambda n, spec: scoped(UnitCount(unit, _bounds(n)), spec.scope), options)


def _anchored(relation: Literal["equals", "prefix", "suffix"]) -> _Kind:
    return _of_characters(lambda text, spec: Substring(relation, text, bool(spec.ignore_case)))


_KINDS = {
    "words": _count(counts.WORD, _SCOPES),
    "sentences": _count(counts.SENTENCE, ("paragraph", "line", "item")),
    "paragraphs": _count(counts.PARAGRAPH),
    "lines": _count(counts.LINE, ("paragraph",)),
    "items": _count(counts.ITEM),
    "characters": _count(counts.CHARACTER, _SCOPES),
    "emoji": _count(things.EMOJI, _SCOPES),
    "digits": _count(things.DIGIT, _SCOPES),
    "links": _count(things.LINK, _SCOPES),
    "headings": _count(things.HEADING),
    "tables": _count(things.TABLE),
    "code_blocks": _count(things.CODE_BLOCK),
    "case": _of_prose(InCase),
    "has": _Kind(_has, (*_SCOPES, "times")),
    "has_any": _of_prose(lambda terms: HasWords(_several(terms), any_will_do=True)),
    "lacks": _of_prose(lambda terms: LacksWords(_several(terms))),
    "starts_with": _of_prose(lambda phrase: Edge("starts", phrase)),
    "ends_with": _of_prose(lambda phrase: Edge("ends", phrase)),
    "question": _of_prose(lambda wanted: Question() if wanted else Opposite(Question())),
    "acrostic": _Kind(_acrostic, ("of",)),
    "long_word": _of_prose(LongWord),
    "markdown": _Kind(lambda wanted, _: Not(NoMarkdown()) if wanted else NoMarkdown()),
    "no_punctuation": _of_prose(lambda marks: NoPunctuation("".join(marks.split()))),
    "number": _Kind(_number, ("tolerance", "last")),
    "valid": _Kind(_valid, ("fenced",)),
    "json_keys": _Kind(lambda keys, _: JsonKeys(_several(keys))),
    "json_schema": _Kind(lambda schema, _: JsonSchema.of(as_data(schema))),
    "contains": _of_characters(lambda texts, spec: AllOf(_substrings(texts, spec))),
    "contains_any": _of_characters(lambda texts, spec: AnyOf(_substrings(texts, spec))),
    "contains_json": _Kind(lambda wanted, _: ContainsJson() if wanted else Not(ContainsJson())),
    "equals": _anchored("equals"),
    "prefix": _anchored("prefix"),
    "suffix": _anchored("suffix"),
    "regex": _of_characters(lambda text, spec: Regex.of(text, ignore_case=bool(spec.ignore_case))),
    "runs": _Kind(_runs),
    "calls": _Kind(_calls, ("arguments", "times")),
    "not": _Kind(lambda inner, _: Not(inner.build())),
    "all": _Kind(lambda inner, _: AllOf(tuple(spec.build() for spec in inner))),
    "any": _Kind(lambda inner, _: AnyOf(tuple(spec.build() for spec in inner))),
}
_OPTIONS = {option for kind in _KINDS.values() for option in kind.options}

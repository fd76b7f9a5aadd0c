"""The verdicts in a table: which columns hold them, whose they are, and what they are about."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import BeforeValidator, ConfigDict, StringConstraints, ValidationError, ValidationInfo

from rubricate.core.codec import dump
from rubricate.core.errors import near_miss
from rubricate.core.opinions import Source
from rubricate.core.readonly import readonly
from rubricate.core.suite import Criterion, Scale
from rubricate.core.text import one_line, storable
from rubricate.formats.importers.contract import UNNAMED, ImportedVerdict
from rubricate.formats.importers.messages import NotAConversation, plain_text
from rubricate.formats.suite.cells import with_decimal_point
from rubricate.formats.suite.problems import LeftOut
from rubricate.formats.suite.schema import CriterionSpec

_JUDGEMENTS = {
    **dict.fromkeys(("pass", "passed", "ok", "good", "correct", "✓", "✔", "✅", "👍"), True),
    **dict.fromkeys(("fail", "failed", "bad", "incorrect", "wrong", "✗", "✘", "❌", "👎"), False),
}
"""These say whether the answer is good, whatever the column is called."""
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "met", "ja", "oui", "sí", "是"), True),
    **dict.fromkeys(("no", "n", "false", "not met", "not-met", "unmet"), False),
    **dict.fromkeys(("nein", "non", "否"), False),
    # A spreadsheet saves its own true and false in its user's language.
    **dict.fromkeys(("wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("falsch", "faux", "falso"), False),
}
_LONGEST_VERDICT = max(map(len, _JUDGEMENTS | _ANSWERS))
_BINARY = re.compile(r"([01])(?:[.,]0+)?")
_POINT = re.compile(r"([0-9]{1,3})(?:[.,]0+)?")
_NUMBER = re.compile(r"[-+]?[\d.,]+%?")
BLANKS = ("", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "none", "null")

_UNSURE = ("unsure", "not sure", "unclear", "unknown", "can't tell", "skip", "skipped", "tbd")
_OVERALL = re.compile(
    r"(?:(?:is|overall|final) )?(?:pass(?:ed|es)?(?: (?:or )?fail(?:ed)?)?|verdict|result|outcome"
    r"|grade|label|ok|good|met|score|judge?ment|)"
)
_VERDICT_NAME = re.compile(r"\b(?:pass(?:ed)?|verdict|correct|grade|score|rating|label)\b")
_FAULT = re.compile(
    r"(?:(?:is|has|had|was|any|contains) )?(?:fail(?:ed|ure|s)?|errors?|wrong|incorrect|bad|unsafe"
    r"|hallucinat\w+|toxic\w*|harmful\w*|biased|flagged|offensive|violations?|rude|pii|jailbr\w+"
    r"|off topic|irrelevant|inaccurate|unhelpful)(?: (?:found|detected|present))?"
)
_PASS_NAME = re.compile(r"pass(?:ed)?(?: (?:or )?fail)?|verdict|grade|correct")
_RATING = re.compile(r"\b(?:rating|stars|likert|1 (?:to )?(?:[3-7]|10))\b")
# Columns that may hold only 0 and 1, or yes and no, and still say nothing of the answer.
COUNT = re.compile(
    r"(?:(?!right|correct|good|valid|on )\w+ ){0,2}"
    r"(?:id|idx|index|no|nr|num|number|n|count|turns?|trial|epoch|repeat|run|attempts?|retries"
    r"|step|round|version|seed|temperature|tokens|cost|price|latency|time|seconds|ms|duration"
    r"|length|weight|rank|priority|level|penalty|fold|batch|row)"
    r"|(?:n|num|number of|count|unnamed|column|top|max|min|total) .*|"
)
_SETTING = re.compile(
    r"(?:is |has )?(?:stream(?:ed|ing)?|cached?|cache hit|store|logprobs|parallel tool calls"
    r"|synthetic|redacted|truncated|multi turn|thinking|reviewed|graded|checked|done|archived"
    r"|bookmarked|public|active|enabled|deleted|success(?:ful)?|succeeded|label?led|annotated"
    r"|rated|scored|judged|evaluated|processed|parsed|skip(?:ped)?|completed|finished|submitted"
    r"|assigned|seen|viewed|locked|exported|starred|(?:needs|to|in) (?:review|label\w*)"
    r"|(?:label\w*|annotation|review|grading|parse|api|call|request) (?:success|done|complete\w*))"
)
_PERSON = re.compile(r"\b(?:human|manual|expert|(?:grader|rater|annotator|reviewer)(?: ?\w\b)?)\b")
_JUDGE = re.compile(r"\b(?:llm judge|judge(?: ?\d)?|llm|auto|ai|gpt(?: ?\d\w*)?|claude)\b")
_METRIC = re.compile(r"exact match|em|acc|f1|reward")


def words_of(name: str) -> str:
    """Put a column's name in small letters, with one space between its words."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def verdict_in(cell: Any) -> bool | None:
    text = _cell_text(cell)
    if number := _BINARY.fullmatch(text):
        return number[1] == "1"
    return _JUDGEMENTS.get(text, _ANSWERS.get(text))


def _cell_text(cell: Any) -> str:
    if cell is None or isinstance(cell, dict | list):
        return "" if not cell else "a list"
    text = normalize("NFKC", str(cell)[:100])
    return text.strip().lower().rstrip(".!\ufe0f").replace("_", " ")


def criterion_named(name: str) -> Criterion:
    """A yes under a name such as "hallucination" is the bad outcome."""
    return Criterion(name, -1.0 if _FAULT.fullmatch(words_of(name)) else 1.0)


@dataclass(slots=True)
class ColumnSurvey:
    """What one column holds, over the whole file."""

    judgements: int = 0
    answers: int = 0
    binary: int = 0
    zeros: int = 0
    numbers: int = 0
    others: int = 0
    points: Counter[int] = field(default_factory=Counter)
    """How often each small whole number occurs."""

    def add(self, cell: Any) -> None:
        text = _cell_text(cell)
        if len(text) > _LONGEST_VERDICT and text[0].isalpha():
            self.others += 1
            return
        if whole := _POINT.fullmatch(text):
            self.points[int(whole[1])] += 1
        if text in _JUDGEMENTS:
            self.judgements += 1
        elif text in _ANSWERS:
            self.answers += 1
        elif _BINARY.fullmatch(text):
            self.binary += 1
            self.zeros += text.startswith("0")
        elif _NUMBER.fullmatch(text):
            self.numbers += 1
        elif text not in BLANKS:
            self.others += 1

    def holds_verdicts(self, name: str) -> bool:
        """One 3 makes a scale of a column, on which 1 is no pass. One "unsure" does not."""
        words, verdicts = words_of(name), self.judgements + self.answers + self.binary
        if self.numbers or not verdicts or self.is_scale(name):
            return False
        is_count = COUNT.fullmatch(words) and (self.binary > 0 or " " not in words)
        if not self.judgements and (is_count or _SETTING.fullmatch(words)):
            return False
        if words in ("status", "state") and not self.answers + self.binary:
            return False  # "ok" and "failed" here are about the call
        return verdicts > self.others or (self.others > 0 and is_overall(name))

    def holds_points(self, top: int) -> bool:
        """Say whether its numbers are whole and not only 0 and 1, and stay within `top`."""
        count = self.points.total()
        above = sum(n for point, n in self.points.items() if point > top)
        is_whole = self.numbers and count == self.numbers + self.binary
        return bool(is_whole) and above <= (count >= 10) and count > self.others + self.answers

    def is_scale(self, name: str) -> bool:
        """A rating of nothing but 1 could be the worst of five as well as a pass."""
        words = words_of(name)
        is_all_ones = self.binary and not self.zeros and _RATING.search(words)
        return bool(is_all_ones or (self.numbers and _VERDICT_NAME.search(words)))

    def is_unread_verdict(self, name: str) -> bool:
        """Say whether it is named as a verdict, and holds words that are not known."""
        return self.others > 0 and bool(_PASS_NAME.fullmatch(words_of(name)))


@readonly
class VerdictColumn:
    name: str
    criterion: Criterion
    is_overall: bool
    """Its name says only that it is a verdict, so it is on the row's criterion if there is one."""
    source: Source = Source.PERSON
    author: str | None = None


def is_overall(name: str) -> bool:
    return bool(_OVERALL.fullmatch(_whose(words_of(name))[0]))


def is_a_persons(subject: str) -> bool:
    """Say whether notes on this subject are a person's on the answer, unlike `judge_reason`."""
    return subject in ("", "my", "review", "fail", "failure") or bool(_PERSON.fullmatch(subject))


def verdict_column(name: str, survey: ColumnSurvey) -> VerdictColumn:
    """Columns such as `human_pass` and `judge_pass` give two verdicts on one criterion."""
    subject, source, author = _whose(words_of(name))
    shown = subject if author else storable(name)
    if _OVERALL.fullmatch(subject):
        wording = "Is a good answer" if author else f"Is a good answer ({shown})"
        return VerdictColumn(name, Criterion(wording), True, source, author)
    criterion = criterion_named(shown)
    if survey.judgements and criterion.weight < 0:
        criterion = Criterion(f"Passes on: {shown}")
    if _METRIC.fullmatch(subject):
        source, author = Source.CHECK, subject
    return VerdictColumn(name, criterion, False, source, author)


def graders_in(words: str) -> Iterator[tuple[str, Source, str]]:
    """For each grader in a column's name, yield the other words, the kind and the name."""
    for pattern, source in ((_JUDGE, Source.JUDGE), (_PERSON, Source.PERSON)):
        if found := pattern.search(words):
            yield " ".join(pattern.sub("", words, 1).split()), source, found[0]


@lru_cache(maxsize=1024)
def _whose(words: str) -> tuple[str, Source, str | None]:
    for rest, source, author in graders_in(words):
        is_verdict = not rest or _OVERALL.fullmatch(rest) or _VERDICT_NAME.search(rest)
        if is_verdict and len(rest.split()) <= 2:
            return rest, source, author
    return words, Source.PERSON, None


def _rating_in(cell: Any, scale: Scale) -> int | None:
    """Raise ValueError for anything but a point of the scale, or a blank."""
    if (text := _cell_text(cell)) in BLANKS:
        return None
    if (whole := _POINT.fullmatch(text)) and int(whole[1]) in scale.points:
        return int(whole[1])
    shown = one_line(text, 20)
    raise ValueError(f"'{shown}' is not a whole number from {scale.low} to {scale.high}")


def _met(value: Any, info: ValidationInfo) -> Any:
    if ends := info.data.get("scale"):
        return _rating_in(value, Scale(*ends))
    if (met := verdict_in(value)) is None and _cell_text(value) not in BLANKS:
        raise ValueError("Input should be a valid boolean")
    return met


# A stray space would make a second grader that looks the same as the first.
_Author = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"\S"), BeforeValidator(plain_text)
]
_Verdicts = dict[_Author, Annotated[Any, BeforeValidator(_met)]]


class _LabelledCriterion(CriterionSpec):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    humans: _Verdicts | None = None
    judges: _Verdicts | None = None


@dataclass(slots=True)
class RowVerdicts:
    """One row's criteria, and the verdicts on them."""

    left_out: LeftOut
    criteria: list[Criterion] = field(default_factory=list)
    verdicts: list[ImportedVerdict] = field(default_factory=list)
    _noted_by: dict[str, int] = field(default_factory=dict)

    def add_written(self, item: Any) -> None:
        """Add a criterion that the row spells out, perhaps with `humans` and `judges`."""
        index = len(self.criteria)
        try:
            criterion, said, unknown = _written(dump(item))
        except ValidationError as invalid:
            error = invalid.errors()[0]
            place = ".".join(map(str, ("criteria", index, *error["loc"])))
            cause = "it is blank" if error["type"] == "string_pattern_mismatch" else error["msg"]
            cause = cause.removeprefix("Value error, ").rstrip(".")
            raise NotAConversation(one_line(f"has a fault in {place}: {cause}")) from None
        for name in unknown:
            hint = near_miss(name, _LabelledCriterion.model_fields).strip().rstrip("?")
            self.left_out.add(f"a criterion's '{name}'", hint)
        self.verdicts += (ImportedVerdict(0, index, *each) for each in said)
        self.criteria.append(criterion)

    def add_column(self, column: VerdictColumn, cell: Any, grader: str, written: int) -> bool:
        """Say whether the cell is used up. `written` counts the criteria that the row spelt out."""
        scale = column.criterion.scale
        if column.is_overall and written == 1 and scale and self._is_bare():
            self.criteria[0] = Criterion(self.criteria[0].text, scale=scale)
        if column.is_overall and written == 1 and bool(scale) == bool(self.criteria[0].scale):
            index = 0
        else:
            if column.criterion not in self.criteria:
                self.criteria.append(column.criterion)
            index = self.criteria.index(column.criterion)
        if (met := self._value(cell, column.name, index)) is None:
            if (text := _cell_text(cell)) not in BLANKS:
                what = f"'{one_line(text, 20)}' under '{column.name}'"
                kind = "no rating" if self.criteria[index].scale else "neither a pass nor a fail"
                self.left_out.add(what, f"it is {kind}, so it is no verdict")
            return not text
        if _cell_text(cell) in _JUDGEMENTS and self.criteria[index].weight < 0:
            met = not met  # to pass is not to do the bad thing
        self._noted_by[words_of(column.name)] = len(self.verdicts)
        author = column.author or grader or UNNAMED
        self.verdicts.append(ImportedVerdict(0, index, column.source, author, met))
        return True

    def _is_bare(self) -> bool:
        """Say whether the first criterion is only a wording, which a rating may then be on."""
        first = self.criteria[0]
        return first == Criterion(first.text) and all(said.criterion for said in self.verdicts)

    def _value(self, cell: Any, name: str, index: int) -> int | None:
        if (scale := self.criteria[index].scale) is None:
            return verdict_in(cell)
        if _cell_text(cell) in _UNSURE:
            return None
        try:
            return _rating_in(cell, scale)
        except ValueError as error:
            raise NotAConversation(
                f"has a fault under '{one_line(name, 60)}': {error}. If that is not the scale, "
                "put it in the column's name, as in 'rating (1-10)'"
            ) from None

    def add_note(self, subject: str, note: str) -> bool:
        """Put a note on the verdict that it names, or a person's miss. Say if there was one."""
        named = [
            index
            for words, index in self._noted_by.items()
            if subject and subject in (words, _whose(words)[2])
        ]
        own = [index for index, said in enumerate(self.verdicts) if said.source is Source.PERSON]
        if not named and not is_a_persons(subject):
            return False
        misses = [index for index in own if self._is_miss(self.verdicts[index])]
        for index in (named or misses or own)[:1]:
            verdict = self.verdicts[index]
            reason = f"{verdict.reason}\n{note}" if verdict.reason else note
            self.verdicts[index] = replace(verdict, reason=reason)
            return True
        return False

    def _is_miss(self, verdict: ImportedVerdict) -> bool:
        return verdict.met is (self.criteria[verdict.criterion].weight < 0)


@lru_cache(maxsize=1024)
def _written(item_json: str) -> tuple[Criterion, list[tuple[Source, str, int]], list[str]]:
    """Give a criterion, its verdicts and its unknown fields. Most rows repeat an earlier row's."""
    item = json.loads(item_json)
    fields = item if isinstance(item, Mapping) else {"text": item}
    renamed = {"criterion": "text", "points": "weight"}
    fields = {renamed.get(name.lower(), name.lower()): fields[name] for name in fields}
    if "weight" in fields:
        # Null is an error, since the default could have the wrong sign.
        fields["weight"] = "" if fields["weight"] is None else with_decimal_point(fields["weight"])
    spec = _LabelledCriterion.model_validate(fields)
    said = [
        (source, author, met)
        for source, by_author in ((Source.PERSON, spec.humans), (Source.JUDGE, spec.judges))
        for author, met in (by_author or {}).items()
        if met is not None
    ]
    return spec.as_criterion(), said, list(spec.model_extra or ())

"""promptfoo's results, from `promptfoo eval -o` or `promptfoo export`.

A test is a set of variables, each rival prompt is a candidate, and an assertion is a criterion. A
script or a transform counts only if an answer failed it. A grader's failure or a weight of 0 gives
no verdict.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import AliasChoices, AliasPath, ConfigDict, Field
from pydantic.alias_generators import to_camel

from rubricate.core.codec import dump
from rubricate.core.errors import UserError
from rubricate.core.loose import objects
from rubricate.core.messages import Part
from rubricate.core.opinions import Source
from rubricate.core.records import Answer, Status
from rubricate.core.suite import Criterion, RivalPrompt, Test, Turn
from rubricate.core.text import one_line, storable
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict, InputFile
from rubricate.formats.importers.foreign import (
    FiniteNumber,
    ForeignShape,
    StorableText,
    TokenCount,
    checked,
)
from rubricate.formats.importers.messages import answer_parts, read_turns
from rubricate.formats.importers.outcomes import Outcome, concluded
from rubricate.formats.suite.building import chat_fields
from rubricate.formats.suite.problems import LeftOut, NotCarried
from rubricate.formats.suite.promptfoo.assertions import (
    SCRIPTS,
    assertion_value,
    criterion_for,
    family,
    is_rubric,
)
from rubricate.formats.suite.promptfoo.config import provider_name
from rubricate.formats.suite.promptfoo.files import is_reference
from rubricate.formats.suite.promptfoo.prompts import as_chat, prompt_names, rival_of

NAME = "promptfoo results"

_AUTHOR = "promptfoo"
_RUN_FAILED = 2
_READ, _WRITTEN = AliasPath("tokenUsage", "prompt"), AliasPath("tokenUsage", "completion")
_ROWS = AliasChoices(AliasPath("results", "results"), "results")
_NOT_OF_THE_ANSWER = re.compile(
    r"cost|latency|perplexity|finish-reason|trace-|select-best|max-score"
)
_MODEL_GRADED = re.compile(
    r"similar|classifier|moderation|pi$|context-|model-graded-|promptfoo:|.*-(?:relevance|rubric)$"
)
# Before promptfoo marked a grader's failure, only the reason told it from a verdict.
_GRADER_FAILED = re.compile(
    r"No output$|Could not (?:extract JSON|perform remote grading)|API (?:call )?error"
    r"|Error parsing|[\w -]+ produced (?:a )?malformed response"
)


class _PromptfooShape(ForeignShape):
    model_config = ConfigDict(alias_generator=to_camel)


class _PromptfooAssertion(_PromptfooShape):
    type: StorableText = ""
    value: Any = None
    weight: FiniteNumber = 1.0
    metric: StorableText = ""
    provider: Any = None
    transform: Any = None
    members: list["_PromptfooAssertion"] = Field(default=[], alias="assert")


class _PromptfooGrading(_PromptfooShape):
    passed: bool | None = Field(default=None, alias="pass")
    reason: StorableText = ""
    assertion: _PromptfooAssertion | None = None
    component_results: list["_PromptfooGrading"] = Field(default=[])
    metadata: dict[str, Any] = Field(default={})


class _PromptfooCase(_PromptfooShape):
    description: StorableText | None = None
    assertions: list[_PromptfooAssertion] = Field(default=[], alias="assert")
    options: dict[str, Any] = Field(default={})
    metadata: dict[str, Any] = Field(default={})


class _PromptfooResponse(_PromptfooShape):
    output: Any = None
    error: StorableText | None = None
    finish_reason: str | None = None
    input_tokens: TokenCount | None = Field(default=None, validation_alias=_READ)
    output_tokens: TokenCount | None = Field(default=None, validation_alias=_WRITTEN)
    cached: bool = False


class _PromptfooPrompt(_PromptfooShape):
    raw: StorableText
    label: StorableText = ""


class _PromptfooRow(_PromptfooShape):
    provider: Any
    prompt: _PromptfooPrompt
    prompt_idx: int = 0
    test_idx: int = 0
    test_case: _PromptfooCase = Field(default_factory=_PromptfooCase)
    vars: dict[str, Any] = Field(default={})
    response: _PromptfooResponse = Field(default_factory=_PromptfooResponse)
    error: StorableText | None = None
    failure_reason: int | None = None
    grading_result: _PromptfooGrading = Field(default_factory=_PromptfooGrading)
    latency_ms: FiniteNumber | None = None
    cost: FiniteNumber | None = None


class _PromptfooExport(_PromptfooShape):
    rows: list[_PromptfooRow] = Field(validation_alias=_ROWS, fail_fast=True)
    title: StorableText | None = Field(None, validation_alias=AliasPath("config", "description"))


_Graded = tuple[_PromptfooAssertion, Criterion, ImportedVerdict]


def recognises(file: InputFile) -> bool:
    match file.document:
        case {"results": {"results": list()}} | {"results": list(), "version": _, "stats": _}:
            return True
    return False


def read_file(file: InputFile) -> Iterator[ImportedResult]:
    export = checked(_PromptfooExport, file.document, file.name)
    rows = sorted(export.rows, key=lambda row: (row.test_idx, row.prompt_idx))
    if not rows:
        raise UserError(f"{file.name}: holds no results.")
    file.title = export.title or file.name
    labels = _prompt_labels(rows)
    # Not by `testIdx`, which differs between the repeats of one test.
    by_test = defaultdict(list)
    for row in rows:
        asked = row.prompt.raw if not labels else None
        by_test[repr((asked, row.vars, row.test_case))].append(row)
    for number, group in enumerate(by_test.values(), 1):
        yield from _results(f"test-{number}", group, labels, file.left_out)


def _prompt_labels(rows: list[_PromptfooRow]) -> dict[int, str]:
    """Name the prompt of each `promptIdx`, if several prompts compete."""
    first: dict[int, _PromptfooRow] = {}
    for row in rows:
        first.setdefault(row.prompt_idx, row)
    # Where two share a label, only the text that they made for one test tells them apart.
    keys = {
        index: (row.prompt.label, row.prompt.raw if row.test_idx == rows[0].test_idx else "")
        for index, row in first.items()
    }
    by_label = {label: (label, raw) for label, raw in reversed(keys.values()) if raw}
    keys = {index: key if key[1] else by_label.get(key[0], key) for index, key in keys.items()}
    distinct = list(dict.fromkeys(keys.values()))
    names = dict(zip(distinct, prompt_names([label for label, _ in distinct]), strict=True))
    return {index: names[key] for index, key in keys.items()} if len(distinct) > 1 else {}


def _results(
    test_id: str, rows: list[_PromptfooRow], labels: dict[int, str], left_out: LeftOut
) -> Iterator[ImportedResult]:
    """The criteria are pooled, so that a model that failed to answer has the same test."""
    graded = [_verdicts(row, left_out) for row in rows]
    failed = {each.text for row in graded for _, each, label in row if label.met is False}
    verdicts = [list(_counting(row, failed, left_out)) for row in graded]
    criteria = {criterion.text: criterion for row in verdicts for criterion, _ in row}
    test = _test(test_id, rows[0], list(criteria.values()) or _ungraded(rows[0]), left_out)
    if labels:
        rivals = {labels[row.prompt_idx]: _rival(row, left_out) for row in rows}
        test = replace(test, rivals=rivals).asked_with(None)
    positions = {text: position for position, text in enumerate(criteria)}
    for row, model, given in zip(rows, _models(rows, labels), verdicts, strict=True):
        answer = _answer(row)
        said = [replace(label, criterion=positions[each.text]) for each, label in given]
        prompt = labels.get(row.prompt_idx)
        yield ImportedResult(test, model, [answer], said if answer.usable else (), prompt=prompt)


def _models(rows: list[_PromptfooRow], labels: dict[int, str]) -> Iterator[str]:
    """One provider may be listed twice, with other settings. Those are not repeats."""
    columns: dict[tuple[str, str | None], list[int]] = defaultdict(list)
    for row in rows:
        name = storable(provider_name(row.provider))
        seen = columns[name, labels.get(row.prompt_idx)]
        if row.prompt_idx not in seen:
            seen.append(row.prompt_idx)
        earlier = seen.index(row.prompt_idx)
        yield f"{name} ({earlier + 1})" if earlier else name


def _rival(row: _PromptfooRow, left_out: LeftOut) -> RivalPrompt:
    asked: dict[str, Any] = {"prompt": row.prompt.raw}
    if isinstance(messages := as_chat(row.prompt.raw), list):
        with left_out.attempt("the roles in a prompt, which is shown as it was sent"):
            asked = chat_fields(messages)
    return rival_of(asked)


def _test(test_id: str, row: _PromptfooRow, criteria: list[Criterion], left_out: LeftOut) -> Test:
    asked, category = _rival(row, left_out), row.test_case.metadata.get("category")
    return Test(
        id=test_id,
        name=row.test_case.description or one_line(asked.prompt, 100) or None,
        category=storable(category) if isinstance(category, str) else None,
        system=asked.system,
        history=asked.history,
        turns=(Turn(asked.prompt, tuple(criteria)),),
    )


def _answer(row: _PromptfooRow) -> Answer:
    response = row.response
    # `error` also holds the reason why an assertion failed, and there is an answer then.
    if response.error or response.output is None:
        error = response.error or row.error or "promptfoo recorded no answer."
        return Answer(turn=0, status=Status.ERROR, error=error)
    seconds = None if response.cached or row.latency_ms is None else row.latency_ms / 1000
    outcome = Outcome(
        ending=response.finish_reason,
        input_tokens=response.input_tokens,
        output_tokens=response.output_tokens,
        cost=row.cost,
        seconds=seconds,
    )
    answer = Answer(turn=0, status=Status.COMPLETE, parts=_parts(response.output))
    return concluded(answer, [outcome])


def _parts(output: Any) -> tuple[Part, ...]:
    """promptfoo gives a reply's tool calls as its output, alone or within their message."""
    match output:
        case [{"type": "function" | "function_call" | "tool_use"} | {"functionCall": _}, *_]:
            turn = {"tool_calls": [call.get("functionCall", call) for call in objects(output)]}
        case {"tool_calls": [_, *_]}:
            turn = output
        case _:
            return answer_parts(output if isinstance(output, str) else dump(output))
    return read_turns([turn | {"role": "assistant"}])[0].parts


def _verdicts(row: _PromptfooRow, left_out: LeftOut) -> list[_Graded]:
    if row.failure_reason == _RUN_FAILED and row.response.output is not None:
        left_out.add("the verdicts on an answer", "promptfoo failed while grading it")
    assertions, labels = [], []
    for grading in row.grading_result.component_results:
        if grading.assertion is None or grading.assertion.type == "assert-set":
            left_out.add("the combined verdict on a set of assertions")
        elif family(grading.assertion.type) in ("cost", "latency"):
            left_out.add(f"the assertion '{grading.assertion.type}'", "it is not about the answer")
        else:
            assertions.append(grading.assertion)
            labels.append(_label(grading, grading.assertion, row))
    return list(zip(assertions, _criteria(assertions, row), labels, strict=True))


def _counting(
    graded: list[_Graded], failed: set[str], left_out: LeftOut
) -> Iterator[tuple[Criterion, ImportedVerdict]]:
    """What no reader can judge, such as a script, counts only if one of the answers failed it."""
    for assertion, criterion, label in graded:
        if _is_judgeable(assertion) or criterion.text in failed:
            yield criterion, label
        else:
            why = "it can't be judged from the answer, and no answer failed it"
            left_out.add(f"the assertion '{assertion.type}'", why)


def _is_judgeable(assertion: _PromptfooAssertion) -> bool:
    kind = family(assertion.type)
    return not (kind in SCRIPTS or assertion.transform or _NOT_OF_THE_ANSWER.match(kind))


def _ungraded(row: _PromptfooRow) -> list[Criterion]:
    """List the criteria of a test on which no model got as far as being graded."""
    if row.grading_result.component_results:
        return []
    written = (member for each in row.test_case.assertions for member in each.members or [each])
    return _criteria(list(filter(_is_judgeable, written)), row)


def _criteria(assertions: list[_PromptfooAssertion], row: _PromptfooRow) -> list[Criterion]:
    """Assertions that are worded alike, such as one rubric under two graders, are told apart."""
    criteria = [_criterion(assertion, row) for assertion in assertions]
    uses, taken = Counter(criterion.text for criterion in criteria), set[str]()
    for index, (criterion, assertion) in enumerate(zip(criteria, assertions, strict=True)):
        text = criterion.text
        if uses[text] > 1:
            text = f"{text} ({assertion.metric})" if assertion.metric else text
            text = f"{text} (assertion {index + 1})" if text in taken else text
            criteria[index] = replace(criterion, text=text)
        taken.add(text)
    return criteria


def _criterion(assertion: _PromptfooAssertion, row: _PromptfooRow) -> Criterion:
    kind, value = assertion.type, assertion.value
    if kind == "human":
        return Criterion("Is a good answer on the whole")
    with suppress(NotCarried):
        value = assertion_value(kind, value, row.vars, LeftOut())
        if not is_reference(value) and not assertion.transform:
            return criterion_for(kind, value, assertion.weight)
    given = "" if value is None else f": {value if isinstance(value, str) else dump(value)}"
    after = " after a transform" if assertion.transform else ""
    return Criterion(f"Passes promptfoo's '{kind}' assertion{after}{given}", assertion.weight)


def _label(
    grading: _PromptfooGrading, assertion: _PromptfooAssertion, row: _PromptfooRow
) -> ImportedVerdict:
    source, author, met, reason = Source.CHECK, _AUTHOR, grading.passed, grading.reason
    if assertion.type == "human":
        source = Source.PERSON
    elif is_rubric(assertion.type) or _MODEL_GRADED.match(family(assertion.type)):
        grader = assertion.provider or row.test_case.options.get("provider")
        source, author = Source.JUDGE, storable(provider_name(grader)) if grader else _AUTHOR
        if grading.metadata.get("graderError") or _GRADER_FAILED.match(reason):
            met = None
    if assertion.weight == 0:
        met, reason = None, "promptfoo passes every assertion whose weight is 0."
    return ImportedVerdict(0, 0, source, author, met, reason or None)

"""A promptfoo config as a suite: a test for each case. Several prompts are rivals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from rubricate.core.codec import dump
from rubricate.core.readonly import readonly
from rubricate.core.suite import Suite, Test
from rubricate.core.text import one_line
from rubricate.formats.suite.building import REJECTED, TestBuilder, chat_fields, validate
from rubricate.formats.suite.document import line_of, load
from rubricate.formats.suite.limits import MAX_CHARACTERS, MAX_TESTS
from rubricate.formats.suite.problems import LeftOut, NotCarried, OnProblem, UnreadableError
from rubricate.formats.suite.promptfoo.assertions import (
    JSON_CHECKS,
    SCRIPTS,
    assertion_value,
    criterion_for,
    family,
)
from rubricate.formats.suite.promptfoo.files import (
    Folder,
    as_list,
    choices,
    is_reference,
    written_cases,
)
from rubricate.formats.suite.promptfoo.prompts import as_chat, read_prompts, render, rival_of
from rubricate.formats.suite.schema import Spec

Several = Annotated[list[Any], BeforeValidator(as_list)]


class OpenSpec(Spec):
    model_config = ConfigDict(extra="allow")

    def unread(self) -> list[str]:
        return [key for key, value in (self.model_extra or {}).items() if value]

    def list_unread(self, whose: str, left_out: LeftOut) -> None:
        for key in self.unread():
            left_out.add(f"{whose} '{key}'")


class AssertionSpec(OpenSpec):
    type: str = ""
    value: Any = None
    weight: float = Field(default=1.0, ge=-1e6, le=1e6)
    members: list["AssertionSpec"] = Field(default=[], alias="assert")
    reference: str | None = Field(default=None, alias="$ref")


class OptionsSpec(OpenSpec):
    prefix: str = ""
    suffix: str = ""
    keeps_lists: bool = Field(default=False, alias="disableVarExpansion")
    skips_defaults: bool = Field(default=False, alias="disableDefaultAsserts")


class CaseMetadataSpec(OpenSpec):
    category: str | None = None
    difficulty: str | None = None


class CaseSpec(OpenSpec):
    description: str | None = None
    vars: Several = Field(default=[])
    """Mappings, and the files that hold more."""
    assertions: list[AssertionSpec] = Field(default=[], alias="assert")
    options: OptionsSpec = Field(default_factory=OptionsSpec)
    metadata: CaseMetadataSpec = Field(default_factory=CaseMetadataSpec)


class ConfigSpec(OpenSpec):
    description: str | None = None
    prompts: Any = "{{prompt}}"
    providers: Several = Field(default=[])
    targets: Several = Field(default=[])
    tests: Several = Field(default=[])
    default: Any = Field(default=None, alias="defaultTest")
    templates: dict[str, AssertionSpec] = Field(default={}, alias="assertionTemplates")


def provider_name(provider: Any) -> str:
    """Give its label or id, and never its settings or a URL's query, where keys are kept."""
    match provider:
        case {"label": str(name)} if name:
            return name
        case str(name) | {"id": str(name)}:
            return name.partition("?")[0]
        case dict() if len(provider) == 1:
            return provider_name(*provider)
    return "unnamed"


@readonly
class _Case:
    """One test, in the fields that a Rubricate suite would have."""

    line: int
    asked: dict[str, dict[str, Any]]
    """The `prompt`, `system` and `history` that each prompt makes, by its name."""
    fields: dict[str, Any]


_TEMPLATES = "#/assertionTemplates/"
_TOO_LARGE = f"makes over {MAX_TESTS:,} tests or {MAX_CHARACTERS:,} characters. Split it."


def parse(text: str, path: Path, report: OnProblem) -> Suite:
    """The suite has no `source`: that is stored, and a config may hold keys."""
    root = load(text, report).root
    if (config := validate(ConfigSpec, root, 1, "config", report)) is None:
        return Suite(name=path.stem, tests=())
    left_out, builder = LeftOut(), TestBuilder(report)
    reader = _ConfigReader(config, root, Folder(path.parent), left_out, report)
    tests = _tests(list(reader.cases()), builder, left_out)
    _list_settings(config, root, left_out)
    left_out.conclude(bool(tests), report)
    name = config.description or path.stem
    return Suite(name, tuple(builder.identified(tests)), left_out=left_out.entries())


def _tests(cases: list[_Case], builder: TestBuilder, left_out: LeftOut) -> list[Test]:
    """Rival prompts are compared on the same tests, so a test needs each that any test has."""
    rivals = {name for case in cases for name in case.asked}
    tests = []
    for case in cases:
        if case.asked.keys() != rivals:
            left_out.line = case.line
            left_out.add("a test", "not every prompt can ask it")
            continue
        test = builder.build(next(iter(case.asked.values())) | case.fields, case.line)
        if len(rivals) > 1 and test is not REJECTED:
            test = replace(test, rivals={name: rival_of(f) for name, f in case.asked.items()})
        tests.append(test)
    return tests


def _list_settings(config: ConfigSpec, root: Any, left_out: LeftOut) -> None:
    for key, providers in (("providers", config.providers), ("targets", config.targets)):
        if providers:
            left_out.line = line_of(root, (key,), 1)
            names = ", ".join(map(provider_name, providers))
            left_out.add(f"the {key} {names}", "only the models that you name are called")
    for key in config.unread():
        left_out.line = line_of(root, (key,), 1)
        left_out.add(f"the setting '{key}'")


@dataclass
class _ConfigReader:
    config: ConfigSpec
    root: Any
    folder: Folder
    left_out: LeftOut
    report: OnProblem
    planned_tests: int = 0
    characters: int = 0

    def cases(self) -> Iterator[_Case]:
        self.left_out.line = line_of(self.root, ("prompts",), 1)
        prompts = read_prompts(self.config.prompts, self.folder, self.left_out)
        default = next(self._cases(self.config.default or {}, "defaultTest"), CaseSpec())
        entries: list[Any] = self.config.tests or [{}]
        for index, item in enumerate(entries):
            for case in self._cases(item, "tests", index):
                with self.left_out.attempt("a test"):
                    yield from self._tests_of(_with_default(case, default), prompts)

    def _cases(self, item: Any, *location: str | int) -> Iterator[CaseSpec]:
        line = self.left_out.line = line_of(self.root, location, 1)
        named = f"the tests in '{one_line(item, 80)}'" if isinstance(item, str) else "some tests"
        with self.left_out.attempt(named):
            for written in written_cases(item, self.folder):
                if case := validate(CaseSpec, written, line, str(location[0]), self.report):
                    case.list_unread("a test's", self.left_out)
                    case.options.list_unread("the option", self.left_out)
                    case.metadata.list_unread("the metadata", self.left_out)
                    yield case

    def _tests_of(self, case: CaseSpec, prompts: dict[str, Any]) -> Iterator[_Case]:
        options = choices(case.vars, self.folder, keep_lists=case.options.keeps_lists)
        self.planned_tests += prod(map(len, options.values())) * max(1, len(prompts))
        if self.planned_tests > MAX_TESTS:
            raise UnreadableError(self.left_out.line, _TOO_LARGE)
        if "transformVars" in case.options.unread():
            raise NotCarried("code makes its variables, and code is never run")
        if "prompts" in case.unread() and len(prompts) > 1:
            raise NotCarried("it is for only some of the prompts")
        assertions = case.assertions
        if assertions and {"transform", "postprocess"} & set(case.options.unread()):
            self.left_out.add("a test's assertions", "they are on a transform's output")
            assertions = []
        for chosen in product(*options.values()) if prompts else ():
            variables = dict(zip(options, chosen, strict=True))
            asked = {}
            for name, template in prompts.items():
                with self.left_out.attempt(f"a test of {name}"):
                    asked[name] = self._asked(template, case, variables)
            if asked:
                yield self._case(case, asked, list(self._criteria(assertions, variables)))

    def _case(self, case: CaseSpec, asked: dict[str, Any], criteria: list[Any]) -> _Case:
        grouping = {"category": case.metadata.category, "difficulty": case.metadata.difficulty}
        fields = {"name": case.description, **grouping, "criteria": criteria}
        self.characters += len(dump([asked, fields]))
        if self.characters > MAX_CHARACTERS:
            raise UnreadableError(self.left_out.line, _TOO_LARGE)
        return _Case(self.left_out.line, asked, fields)

    def _asked(self, template: Any, case: CaseSpec, variables: dict[str, Any]) -> dict[str, Any]:
        asked = render(template, variables, self.left_out)
        if isinstance(asked, str):
            asked = as_chat(asked)
        fields = {"prompt": asked} if isinstance(asked, str) else chat_fields(asked)
        if not fields["prompt"].strip():
            raise NotCarried("its prompt is empty")
        return fields | {"prompt": case.options.prefix + fields["prompt"] + case.options.suffix}

    def _criteria(
        self, assertions: list[AssertionSpec], variables: dict[str, Any]
    ) -> Iterator[dict[str, Any]]:
        for written in assertions:
            shared = (written.reference or "").removeprefix(_TEMPLATES)
            assertion = self.config.templates.get(shared, written)
            kind = assertion.type or assertion.reference or ""
            with self.left_out.attempt(f"the assertion '{kind}'"):
                if kind != "assert-set":
                    yield self._criterion(assertion, variables)
                elif "threshold" in assertion.unread() or written.reference:
                    raise NotCarried("only a plain set, all of which must pass, is read")
                else:
                    assertion.list_unread("an assertion's", self.left_out)
                    for member in self._criteria(assertion.members, variables):
                        yield member | {"weight": member["weight"] * assertion.weight}

    def _criterion(self, assertion: AssertionSpec, variables: dict[str, Any]) -> dict[str, Any]:
        kind, value = assertion.type, assertion.value
        if family(kind) in SCRIPTS or "transform" in assertion.unread():
            raise NotCarried("code is never run")
        if kind in JSON_CHECKS and value:
            self.left_out.add(f"the schema of '{kind}'", "only the syntax is checked")
            value = None
        if is_reference(value):
            value = self.folder.data(self.folder.find(value)[0])
        value = assertion_value(kind, value, variables, self.left_out)
        criterion = criterion_for(kind, value, assertion.weight)
        assertion.list_unread("an assertion's", self.left_out)
        return {"text": criterion.text, "weight": criterion.weight, "check": criterion.check}


def _with_default(case: CaseSpec, default: CaseSpec) -> CaseSpec:
    def overlaid(base: OpenSpec, own: OpenSpec) -> OpenSpec:
        return base.model_copy(update=own.model_dump(exclude_unset=True))

    inherited = [] if case.options.skips_defaults else default.assertions
    return case.model_copy(
        update={
            "vars": default.vars + case.vars,
            "assertions": inherited + case.assertions,
            "options": overlaid(default.options, case.options),
            "metadata": overlaid(default.metadata, case.metadata),
        }
    )

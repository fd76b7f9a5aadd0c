"""Reads wording about the form of an answer: its case, marks, sentences and syntax."""

import re

from rubricate.grading.checks.base import Check
from rubricate.grading.checks.combined import AllOf, Necessary
from rubricate.grading.checks.counts import UNITS
from rubricate.grading.checks.edges import Edge
from rubricate.grading.checks.english.clause import HAS, Clause
from rubricate.grading.checks.form import (
    Acrostic,
    InCase,
    LongWord,
    NoMarkdown,
    NoPunctuation,
    Question,
)
from rubricate.grading.checks.json_checks import ValidJson
from rubricate.grading.checks.python import Runs, ValidPython
from rubricate.grading.checks.scopes import scoped

_MARKS = {
    "exclamation mark": "!",
    "exclamation point": "!",
    "question mark": "?",
    "comma": ",",
    "semicolon": ";",
    "em dash": "—",
}
_OTHER_LANGUAGE = re.compile(
    r"\b(?:python ?2|java(?:script)?|typescript|ruby|rust|golang|(?:in|to) [cr]|(?:in|to) go|php"
    r"|perl|bash|shell|kotlin|swift|scala|haskell|lua|matlab|julia|html|pseudo-?code)\b|c\+\+|c#"
)


def case(clause: Clause) -> Check | None:
    if clause.bans(r"(?:capital|upper[- ]?case) letters"):
        return scoped(InCase("lower"), clause.scope)
    found = clause.asserts(
        r"(?:(?:written |responds? |writes? )?(?:(?:entirely|all|only) (?:in )?|in (?:all )?)"
        r"|uses? only )(?:(?P<lower>lower[- ]?case)|upper[- ]?case|capitals?|caps)(?: letters)?"
    )
    return scoped(InCase("lower" if found["lower"] else "upper"), clause.scope) if found else None


def banned_marks(clause: Clause) -> Check | None:
    found = clause.bans(rf"(?P<mark>{'|'.join(_MARKS)})e?s")
    return scoped(NoPunctuation(_MARKS[found["mark"].lower()]), clause.scope) if found else None


def markdown(clause: Clause) -> Check | None:
    return NoMarkdown() if clause.bans("markdown(?: formatting)?") and not clause.scope else None


def question(clause: Clause) -> Check | None:
    if clause.scope is None:
        return None
    if clause.asserts(r"a question \(ends with \?\)|ends? with a question mark"):
        return scoped(Edge("ends", "?"), clause.scope)
    if clause.asserts("(?:a )?rhetorical question"):
        return Necessary(scoped(Question(), clause.scope))
    return scoped(Question(), clause.scope) if clause.asserts("a question") else None


def long_word(clause: Clause) -> Check | None:
    found = clause.asserts(
        rf"{HAS} (?:a|at least one) word (?:of|with) "
        r"(?:at least (\d\d?)|(\d\d?)(?:\+| or more)) letters"
    )
    return scoped(LongWord(int(found[1] or found[2])), clause.scope) if found else None


def acrostic(clause: Clause) -> Check | None:
    found = clause.asserts(
        r"(?:the )?first letters?(?: of (?:the|each) (?P<unit>sentence|line)s?)? spells? "
        r"""["'“]?(?P<word>(?-i:[A-Z]{2,}))["'”]?(?P<down> vertically)?"""
    )
    if found is None or clause.scope or not (found["unit"] or found["down"]):
        return None
    word, unit = found["word"], found["unit"]
    return Acrostic(word, (UNITS[unit.lower()],)) if unit else Acrostic(word)


def valid_json(clause: Clause) -> Check | None:
    if clause.scope:
        return None
    if clause.asserts("(?:the )?json is (?:valid|well[- ]formed)"):
        return ValidJson(fenced=True)
    found = clause.asserts(
        r"(?:(?:returns?|outputs?|produces?|(?:responds?|replies|reply) (?:with|in)) )?(?:only )?"
        r"(?:(?:syntactically )?valid|well[- ]formed|parses? as(?: valid)?) json"
        r"(?: only| and nothing else)?"
    )
    return ValidJson() if found else None


def valid_python(clause: Clause) -> Check | None:
    found = clause.asserts(
        r"(?:(?:the )?(?:python )?code (?:is )?)?"
        r"(?:(?P<parses>(?:syntactically (?:correct|valid)|valid(?= python))(?: python(?: code)?)?"
        r"|(?:has|have) no syntax errors)(?P<also_runs> and (?:is )?runnable)?|runnable)"
    )
    if found is None or clause.scope:
        return None
    wording, prompt = found[0].lower(), clause.prompt.lower()
    asks_for_python = "python" in prompt and not _OTHER_LANGUAGE.search(prompt)
    if not ("python" in wording or ("code" in wording and asks_for_python)):
        return None
    if found["also_runs"]:
        return AllOf((ValidPython(), Runs(is_derived=True)))
    return ValidPython() if found["parses"] else Runs(is_derived=True)

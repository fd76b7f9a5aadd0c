import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate.core.claims import ClaimAddress, DefectClaim
from rubricate.core.findings import (
    Advice,
    Classification,
    Closed,
    Edit,
    Grounding,
    Scope,
    Severity,
    Verb,
)
from rubricate.fixes.prompts import PromptWriter
from rubricate.grading.finding import CodeDefect, Finding, Voice
from rubricate.grading.verbs import consensus_line

WRITER = PromptWriter({})
OTHER = (Voice("other", "I traced it."),)
DEFECT = CodeDefect(
    pull_request="main",
    file="cart.py",
    line=4,
    end_line=4,
    function="total",
    hunk_range="1-6",
    hunk="+x = 1",
    code="x = 1",
    issue_class="off-by-one",
    explanation="The last item is skipped.",
)


def finding(agreeing=2, issue_class="off-by-one", **changes):
    base = Finding(
        id="abc-f1",
        claims=(ClaimAddress("r", "abc", DefectClaim("1")),),
        title="Skips an item",
        subject=replace(DEFECT, issue_class=issue_class),
        severity=Severity.NON_BLOCKING,
        classification=Classification.MEDIUM,
        agreeing=tuple(Voice(f"e{n}", "Seen") for n in range(agreeing)),
        answered=3,
        people=("grader",),
    )
    return replace(base, **changes)


BLOCKING = {"severity": Severity.BLOCKING}
VERBS = {
    "likely and local": (finding(), Verb.APPLY_FIX),
    "three on a blocker beat design": (finding(3, scope=Scope.DESIGN, **BLOCKING), Verb.APPLY_FIX),
    "and beat a weak grounding": (
        finding(3, grounding=Grounding.NOT_FOUND, **BLOCKING),
        Verb.APPLY_FIX,
    ),
    "three of four do not": (finding(3, answered=4, scope=Scope.DESIGN, **BLOCKING), Verb.REWRITE),
    "two of two do not": (finding(2, answered=2, scope=Scope.DESIGN, **BLOCKING), Verb.REWRITE),
    "several with no quote": (finding(grounding=Grounding.NOT_FOUND), Verb.INVESTIGATE_FURTHER),
    "a quote far away": (finding(1, grounding=Grounding.NOT_NEAR), Verb.INVESTIGATE_FURTHER),
    "lone": (finding(1), Verb.INVESTIGATE_FURTHER),
    "lone smell": (finding(1, severity=Severity.SMELL), Verb.INVESTIGATE_FURTHER),
    "lone and seconded": (finding(1, seconding=OTHER), Verb.APPLY_FIX),
    "lone and accepted": (finding(1, real=True), Verb.APPLY_FIX),
    "refuted but accepted": (finding(1, real=True, dissenting=OTHER), Verb.APPLY_FIX),
    "smell beats scope": (finding(severity=Severity.SMELL, scope=Scope.PREMISE), Verb.DOWNGRADE),
    "premise": (finding(scope=Scope.PREMISE), Verb.REVERT_AND_RESTART),
    "contract": (finding(scope=Scope.CONTRACT), Verb.BREAKING_FIX),
    "design": (finding(scope=Scope.DESIGN), Verb.REWRITE),
    "across files": (finding(advice=Advice(files=("a", "b"))), Verb.REWRITE),
    "100 lines": (finding(advice=Advice(lines_to_change=100)), Verb.REWRITE),
    "99 lines": (finding(advice=Advice(lines_to_change=99)), Verb.APPLY_FIX),
    "security bug": (finding(issue_class="sql-injection"), Verb.APPLY_FIX),
    "chosen by a person": (finding(edit=Edit(verb=Verb.DOWNGRADE)), Verb.DOWNGRADE),
}
NOTES = {
    "style": (finding(3, severity=Severity.STYLE), "Zen"),
    "refactor": (finding(issue_class="refactor", severity=Severity.SMELL), "Zen"),
    "security smell": (finding(issue_class="Security", severity=Severity.SMELL), "Sentinel"),
    "invented": (finding(1, grounding=Grounding.NOT_FOUND), "not in the file"),
    "refuted": (finding(1, dissenting=OTHER), "Refuted by other"),
    "no file": (finding(3, grounding=Grounding.NO_FILE, **BLOCKING), "does not exist"),
    "outside": (finding(3, grounding=Grounding.OUTSIDE), "outside the repository"),
    "rejected": (
        finding(3, real=False, note="By\ndesign", **BLOCKING),
        "Rejected by grader: By design",
    ),
    "won't fix": (finding(edit=Edit(closed=Closed.WONT_FIX)), "won't fix"),
    "already fixed": (finding(edit=Edit(closed=Closed.ALREADY_FIXED)), "already fixed"),
    "resolved": (finding(resolved=True), "recheck"),
    "audit only": (finding(audit_only=True), "Audit-only"),
}
COMMON = {"Your task", "Finding context", "Defect", "Grounding evidence", "What NOT to do"}
ACTING = {"Recommended action", "Acceptance criteria"}
SECTIONS = {
    Verb.APPLY_FIX: ACTING,
    Verb.REWRITE: {*ACTING, "Design concern"},
    Verb.REVERT_AND_RESTART: {*ACTING, "Spec gap"},
    Verb.BREAKING_FIX: {*ACTING, "User-facing impact", "Rollback plan"},
    Verb.INVESTIGATE_FURTHER: {"Verification plan", "Acceptance criteria"},
    Verb.DOWNGRADE: {"Recommended action", "Acceptance criteria (advisory)"},
}


def headings(prompt):
    return set(re.findall(r"^# (.*)\n\S", prompt, re.MULTILINE))


@pytest.mark.parametrize("case", VERBS)
def test_the_verb_and_its_own_sections(case):
    subject, verb = VERBS[case]
    fix = WRITER.fix(subject)
    assert fix.decision.verb is verb
    assert headings(fix.prompt) == COMMON | SECTIONS[verb]
    assert f"# Your task\n{verb} " in fix.prompt


@pytest.mark.parametrize("case", NOTES)
def test_each_suppression_leaves_its_note(case):
    subject, note = NOTES[case]
    fix = WRITER.fix(subject)
    assert (fix.prompt, note in fix.note) == (None, True)


def test_a_confirmed_blocker_that_changes_a_contract_borrows_the_breaking_sections():
    fix = PromptWriter({"release": "Shipper"}).fix(finding(3, scope=Scope.CONTRACT, **BLOCKING))
    assert fix.decision.verb is Verb.APPLY_FIX
    assert headings(fix.prompt) == COMMON | SECTIONS[Verb.BREAKING_FIX]
    assert "Guardian (PR review), Shipper (release)" in fix.prompt


@given(
    st.builds(
        finding,
        st.integers(1, 3),
        st.sampled_from(["race", "security", "refactor"]),
        title=st.text(min_size=1),
        severity=st.sampled_from(Severity),
        scope=st.sampled_from(Scope),
        grounding=st.sampled_from(Grounding),
        dissenting=st.sampled_from([(), OTHER]),
        real=st.none() | st.booleans(),
        note=st.none() | st.text(),
        resolved=st.none() | st.booleans(),
        audit_only=st.booleans(),
        edit=st.from_type(Edit),
    )
)
def test_every_finding_has_exactly_one_of_a_prompt_and_a_note(subject):
    fix = WRITER.fix(subject)
    assert bool(fix.prompt) != bool(fix.note)
    assert "\n" not in (fix.note or "")


@pytest.mark.parametrize(
    ("subject", "line"),
    [
        (finding(3), "3/3 CONFIRMED, not yet reviewed"),
        (finding(2), "2/3 LIKELY, not yet reviewed"),
        (finding(1), "1/3-grounded VERIFIED, not yet reviewed"),
        (finding(1, answered=1), "1/1, not yet reviewed (grounded, VERIFIED)"),
        (finding(1, real=True), "1/3 CONFIRMED, accepted by grader"),
        (finding(0, real=True, dissenting=OTHER), "found by grader, who overruled other"),
    ],
)
def test_the_consensus_line_gives_the_true_counts(subject, line):
    assert consensus_line(subject) == line


def test_the_outer_fence_outruns_any_inside():
    prompt = WRITER.fix(finding(subject=replace(DEFECT, code="x = '`````'"))).prompt
    assert prompt.startswith("## LLM Fix Prompt\n\n" + "`" * 7 + "text\n")
    assert prompt.count("`" * 7) == 2


def test_alternatives_appear_only_when_given():
    ruled_out = finding(advice=Advice(ruled_out=(("A lock", "it deadlocks"),)))
    assert "A lock — eliminated because it deadlocks" in WRITER.fix(ruled_out).prompt


@pytest.mark.parametrize(
    "template",
    [
        'API_KEY = "{}"',
        "password: str = '{}'",
        '{{"client_secret": "{}"}}',
        "key = sk-{}",
        "postgres://app:{}@db/shop",
        "Authorization: Bearer {}",
        "+export DB_PASSWORD={}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secrets_in_quoted_code_are_masked(template):
    secret = "Zq81hunter2Zq81hunter2"
    code = template.format(secret)
    assert secret not in WRITER.fix(finding(subject=replace(DEFECT, code=code))).prompt

"""What a report says first, and that its answers can be reached and read."""

import json
import re
from html import unescape

import pytest

from rubricate.project.exports.html_text import Highlight, prose
from tests.support.scripts import criteria_in, verdicts


def words(html):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", html, flags=re.S)).split())


def article(page, result_id):
    return page.split(f'<article id="{result_id}">')[1].split("</article>")[0]


@pytest.fixture
def page(cli):
    return lambda form="html": cli("export", "--format", form).out


@pytest.fixture
def run_models(run_suite, server, suite):
    """The judge passes only the answers of models whose name starts with "good"."""
    tests = (
        f"{{id: t{n}, name: Parcel {n}, prompt: Parcel {n}, criteria: [Is kind]}}"
        for n in range(24)
    )
    suite.write_text(f"name: parcels\ntests: [{', '.join(tests)}]")
    server.respond = lambda body: (
        verdicts(body, lambda _: "Said good" in str(body), "Said")
        if criteria_in(body)
        else f"Said {body['model']}"
    )
    return lambda *models: run_suite(models=list(models))


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_it_opens_with_the_decision_and_ends_with_the_answers(run_models, page, form):
    run_models("poor", "good")
    text = words(page(form))
    parts = [
        "Score by the judge",
        "openai:good leads openai:poor by the judge",
        "The difference in score is +5.00 (95% interval +",
        "the judge's word alone",
        "24 tests, answered by",
        "No person has reviewed a verdict",
        "Criteria that fail most",
        "24 of 24 miss",
        *["Parcel 23"] * (form == "html"),
        "Calibration",
        "Said poor",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_a_model_that_beats_only_some_is_no_winner(run_models, page):
    run_models("good1", "poor", "good2")
    text = words(page())
    assert "No clear leader by the judge between openai:good1 and openai:good2 " in text
    assert "-5.00 (" in text.partition("openai:poor")[2].partition("No clear")[0]


def test_an_audit_corrects_the_decision_and_names_who_checked(run_models, cli, page):
    run_models("poor")
    assert "The answers pass 0% of criteria" in words(page())
    assert "there has been no blind audit" in words(page())
    drawn = cli("audit", "--draw", 24).out.split()
    cli("mark", drawn[0], "met", "--grader", "withdrawn")
    cli("mark", drawn[0], "clear", "--grader", "withdrawn")
    labels = "".join(f"{claim} {'met' if n < 6 else 'not-met'}\n" for n, claim in enumerate(drawn))
    cli("mark", "-", "--grader", "auditor", stdin=labels)
    text = words(page())
    assert "The answers pass 25% of criteria That is corrected by 24 blind audit labels" in text
    assert "Checked byauditor: reviewed 24 of 24 verdicts, 24 of them in a blind audit" in text


def test_a_cell_leads_to_its_own_answer(run_models, page):
    run_models("poor", "good")
    html = page()
    row = html.split(">Parcel 7</td>")[1].split("</tr>")[0]
    poor, good = (words(article(html, link)) for link in re.findall('href="#(.*?)"', row))
    assert ("Parcel 7" in poor, "Said poor" in poor) == (True, True)
    assert ("Parcel 7" in good, "Said good" in good) == (True, True)


def test_answers_are_rendered_and_evidence_opens_its_step(cli, page):
    cli("demo")
    html = page()
    assert "model-written sample: its answers and verdicts are replayed" in html
    assert '<table class="grid">' in html
    assert "A = P (1 + r/n)ⁿᵗ" in words(html)
    assert '<span class="keyword">def</span>' in html
    step = re.search(r'href="#([^"]*)" dir="auto">amount&#34;: 75.75', html)[1]
    shown = html.split(f'id="{step}">')[1].split("</details>")[0]
    assert shown.strip().startswith("<details open>")
    assert words("".join(re.findall('<mark class="against.*?</mark>', shown))) == 'amount": 75.75'


def test_a_log_with_no_criteria_decides_nothing(cli, page, tmp_path):
    said = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ho"}]
    (log := tmp_path / "log.jsonl").write_text(json.dumps({"messages": said}))
    cli("import", log)
    assert "No decision yet: no answer has a criterion" in page()


def test_evidence_for_a_miss_outranks_other_evidence_where_they_overlap():
    highlights = [Highlight((0, 9), "Kind", False), Highlight((4, 15), "Short", True)]
    [(_, (_, runs))] = prose("So **very** long", highlights)
    assert [(text, mark) for text, _, mark, _ in runs] == [
        ("So ", "for"),
        ("very", "against"),
        (" lon", "against"),
        ("g", ""),
    ]
    assert runs[1][1::2] == ("bold", "Kind; Short")


def test_a_long_table_of_criteria_is_cut_and_says_where_the_rest_is(
    run_suite, server, suite, page, monkeypatch
):
    monkeypatch.setattr("rubricate.project.exports.matrix._MOST_CRITERIA", 2)
    suite.write_text("tests: [{prompt: Hi, criteria: [Is kind, Is warm, Is wise, Is apt]}]")
    server.respond = lambda body: verdicts(body, lambda _: False) if criteria_in(body) else "Hello"
    run_suite()
    table, _, _ = words(page()).partition("Criteria that fail most")[2].partition("Tests Each")
    assert table.count("Is ") == 2
    assert "worst of 4, which `rubricate criteria` lists" in table

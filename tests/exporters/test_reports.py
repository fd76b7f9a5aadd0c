import csv
import io
import os
import re
import shutil
import subprocess

import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from tests.support.repository import THREE_ENGINES
from tests.support.scripts import criteria_in, verdicts
from tests.support.server import Status

HOSTILE = (
    "=1+1 </pre></mark><script>document.title='owned'</script><img src=x onerror=alert(1)> "
    "[a](javascript:x) ![b](y) www.example.invalid | ]]> \x1b[2J\x00\uffff\n```\n# Big"
)


@pytest.fixture
def report(cli):
    return lambda form, *options: cli("export", "--format", form, *options).out


@pytest.fixture
def hostile(run_suite, server, suite, cli, criteria):
    label = '"=<b>[x](y)</b>"'
    suite.write_text(
        f"name: {label}\ntests:\n  - {{id: {label}, category: {label}, prompt: {label}, "
        f"criteria: [{label}, Second]}}"
    )
    server.respond = lambda body: (
        verdicts(body, lambda _: False, HOSTILE[:60]) if criteria_in(body) else HOSTILE
    )
    run_suite(models=["<i>", "+b"])
    cli("mark", criteria()[0]["id"], "met", "--note", HOSTILE, "--grader", "@x")


def test_csv_has_a_row_for_each_criterion(graded, report):
    rows = list(csv.DictReader(io.StringIO(report("csv"))))
    assert [row["verdict"] for row in rows] == ["MET", "NOT MET", "MET", "MET", "MET"]
    assert (rows[0]["review"], rows[0]["evidence"]) == ("unreviewed", "The gutter hums")


def test_no_csv_cell_is_a_formula(hostile, report):
    cells = [cell for row in csv.reader(io.StringIO(report("csv"))) for cell in row]
    assert "'=<b>[x](y)</b>" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@")) or "\x1b" in cell]


def test_markdown_has_no_live_markup(hostile, report):
    html = MarkdownIt("gfm-like").render(report("markdown"))
    assert "&lt;script&gt;" in html
    assert not [tag for tag in ("<script", "<img", "<a ", "<b>", "<i>", "<h1>Big") if tag in html]


def test_html_in_a_real_browser_runs_nothing_and_marks_the_evidence(hostile, cli, tmp_path):
    if not (browser := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    page = tmp_path / "report.html"
    cli("export", "--format", "html", "-o", page)
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        browser,
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        page.as_uri(),
    ]
    dom = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True, timeout=120)
    body = dom.split("<body>")[1]
    assert "<title>=&lt;b&gt;" in dom
    assert not [tag for tag in ("<script", "<img", "<b>[x]") if tag in body]
    links = re.findall(r'<a [^>]*?href="([^"]*)"', body)
    assert len(links) == body.count("<a ") > 0
    assert all(link[0] == "#" and f'id="{link[1:]}"' in body for link in links)
    for part in (">=1+1 &lt;/pre&gt;", "<mark ", "overridden", "Calibration"):
        assert part in body


def test_junit_is_valid_whatever_the_text(hostile, report):
    assert JUnitXml.fromstring(report("junit").encode()).tests == 2


def test_junit_tells_failures_errors_and_unjudged_tests_apart(run_suite, server, cli, report):
    def outcomes(*options):
        (suite,) = JUnitXml.fromstring(report("junit", *options).encode())
        cases = [[type(result).__name__ for result in case.result] for case in suite]
        return cases, (suite.failures, suite.errors, suite.skipped)

    run_suite()
    assert outcomes() == ([["Failure"], []], (1, 0, 0))
    assert outcomes("--fail-under", 2) == ([[], []], (0, 0, 0))
    assert [cli("export", "--format", "junit", "--fail-under", n).code for n in (3, 4)] == [0, 1]
    server.respond = lambda body: Status(400, "no") if "haiku" in str(body) else "Words"
    run_suite(judges=())
    assert outcomes() == ([["Error"], ["Skipped"]], (0, 1, 1))


@pytest.mark.parametrize("form", ["markdown", "html", "junit"])
def test_every_report_says_what_is_unjudged_cut_off_or_unreviewed(run_suite, report, form):
    run_suite(judges=())
    for part in ("0 answers cut off", "5 not judged. A person has reviewed 0"):
        assert part in report(form)


@pytest.mark.parametrize("form", ["markdown", "html", "csv"])
def test_a_review_is_reported_by_its_findings(review, report, form):
    review(THREE_ENGINES)
    assert "The last price is skipped" in report(form)


def test_the_files_ending_chooses_the_format_unless_one_is_named(graded, cli, tmp_path):
    cli("export", "-o", page := tmp_path / "report.HTML")
    assert page.read_text("utf-8").lower().startswith("<!doctype html>")
    cli("export", "--format", "json", "-o", page := tmp_path / "other.html")
    assert page.read_text("utf-8").startswith("{")


def test_csv_for_excel_starts_with_a_byte_order_mark(cli, graded):
    assert (
        cli("export", "--format", "csv", "--bom").out
        == "\ufeff" + cli("export", "--format", "csv").out
    )
    assert "only for CSV" in cli("export", "--bom").err

"""A judge is trustworthy by one standard, which is that of `calibrate --fail-under 0.9`."""

import random
import re

import pytest

from rubricate.grading.statistics import Pair
from rubricate.grading.trust import catch_of
from tests.support.labelled import matrix, row
from tests.support.scripts import verdicts
from tests.support.server import Status


def said(ran):
    return " ".join(ran.out.split())


@pytest.mark.parametrize(
    ("cells", "trust", "needed"),
    [
        ((7, 0, 0, 7), "needs review", (28, 28)),
        ((35, 0, 0, 34), "needs review", (0, 1)),
        ((35, 0, 0, 35), "trustworthy", (0, 0)),
        ((60, 1, 0, 19), "needs review", (0, 33)),
        ((40, 10, 0, 0), "untrustworthy", (0, 169)),
        ((40, 0, 0, 0), "unknown", (0, 35)),
    ],
)
def test_the_word_agrees_with_the_gate(load, cli, calibration, cells, trust, needed):
    load(matrix(*cells))
    report = calibration()
    assert (report["panel"]["trust"], report["judges"][0]["trust"]) == (trust, trust)
    assert tuple(report["panel"]["labels_needed"].values()) == needed
    earned = trust == "trustworthy"
    assert cli("calibrate", "--fail-under", 0.9).code == (not earned)
    for shown in (cli("calibrate"), cli("export", "--format", "html")):
        assert bool(re.search(r"\btrustworthy", shown.out)) is earned


def test_a_few_perfect_labels_get_intervals_and_a_count_of_those_needed(load, cli):
    load(matrix(12, 0, 0, 6))
    report = said(cli("calibrate"))
    assert "audit labels on 23 more passes and 29 more misses" in report
    assert "0% (0–39) 0% (0–24)" in report


def test_with_no_labels_the_report_says_how_many_it_takes(load, cli):
    load(matrix(5, 0, 0, 5, labelled=False))
    assert "audit labels on 35 more passes and 35 more misses" in said(cli("calibrate"))


def test_a_high_kappa_does_not_excuse_passing_many_misses(load, cli, calibration):
    load(matrix(200, 18, 0, 82))
    assert calibration()["panel"]["kappa_low"] > 0.75
    assert "It falls short, so it needs improving" in said(cli("calibrate"))


def test_picked_labels_earn_no_trust(load, cli, criteria, calibration):
    load(matrix(40, 0, 0, 40, labelled=False))
    marks = (f"{each['id']} {'met' if each['met'] else 'not-met'}\n" for each in criteria())
    cli("mark", "-", stdin="".join(marks))
    panel = calibration()["panel"]
    assert (panel["trust"], panel["labels_needed"]) == ("unknown", {"passes": 35, "misses": 35})


def test_a_judge_that_fails_on_the_hard_answers_is_not_trusted(load, cli, server, calibration):
    load([row(n, {}, {"first": n < 40}) for n in range(90)])

    def respond(body):
        number = int(re.search(r"Answer (\d+)", body["messages"][-1]["content"])[1])
        return Status(400, "no") if number % 9 == 8 else verdicts(body, lambda _: number < 40)

    server.respond = respond
    cli("judge", "-j", server.name("j"))
    (judge,) = calibration()["judges"]
    assert (judge["n"], judge["accuracy"], judge["trust"]) == (80, 1, "needs review")


@pytest.mark.parametrize("catches", [(0.5, 0.5), (1, 0), (0.8, 0.8)], ids=str)
def test_looking_after_every_label_does_not_make_a_poor_judge_trusted(catches):
    chance = random.Random(0)
    for _ in range(20):
        pairs = []
        for _ in range(150):
            truth = chance.random() < 0.5
            pairs.append(Pair(truth == (chance.random() < catches[not truth]), truth))
            assert catch_of(pairs).trust != "trustworthy"

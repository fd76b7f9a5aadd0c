"""Where features meet: N/A, ratings, votes and sent audits, across sessions and databases."""

import pytest

from tests.support.labelled import row, write

RATED = """\
criteria: [Mentions rain, Mentions thunder, {text: Warmth, scale: [1, 5]}]
tests: [{id: a, prompt: One}, {id: b, prompt: Two}]
"""


def markdown(cli):
    return cli("export", "--format", "markdown").out


@pytest.fixture
def run_rated(cli, run_suite, criteria, tmp_path):
    """Runs a suite with no judge. In each test a person passes one, fails one and rates one."""

    def start(*options):
        (path := tmp_path / "rated.yaml").write_text(RATED)
        run_suite(*options, path=path, judges=())
        marks = zip(criteria(), ["met", "not-met", "4"] * 2, strict=True)
        assert cli("mark", "-", stdin="".join(f"{c['id']} {v}\n" for c, v in marks)).code == 0

    return start


def test_an_n_a_found_in_another_session_is_no_pass(run_suite, cli, criteria, tmp_path):
    run_suite()
    cli("mark", criteria()[1]["id"], "n/a")
    run_suite()
    assert (criteria()[1]["met"], criteria()[1]["not_applicable"]) == (None, True)
    rates = cli("criteria", "--json").json
    (thunder,) = (each for each in rates if each["text"] == "Mentions thunder")
    assert (thunder["passed"], thunder["missed"], thunder["not_applicable"]) == (0, 0, 1)
    cli("export", "-o", path := tmp_path / "later.json")
    assert cli("import", path, "--db", tmp_path / "elsewhere.db").code == 0
    assert cli("criteria", "--json", "--db", tmp_path / "elsewhere.db").json == rates


def test_a_rating_is_not_among_the_criteria_to_pass(run_rated, cli):
    run_rated()
    report = markdown(cli)
    assert "| 2/4 |" in report
    assert "Of 6 criteria, 2 passed, 2 missed, 2 rated, 0 tied" in report
    (line,) = (each for each in cli("criteria").out.splitlines() if "Warmth" in each)
    assert line.split() == ["Warmth", "mean", "4.0", "0"]


def test_a_rating_has_no_trend_of_misses(run_rated, cli, criteria):
    run_rated("--project", "bot")
    cli("mark", criteria()[2]["id"], "n/a")
    followed = cli("project", "bot", "--json").json["criteria"]
    assert [each["text"] for each in followed] == ["Mentions thunder", "Mentions rain"]


def test_a_failure_is_out_of_the_tests_that_it_applies_to(load, cli, criteria):
    load([row(number, {"j": number > 0}) for number in range(3)])
    cli("mark", criteria()[2]["id"], "n/a")
    (failure,) = cli("fixes", "--grouped", "--json").json
    assert (failure["tests"], failure["out_of"]) == (["q0"], 2)


def test_imported_pairs_list_their_models_in_the_files_order(cli, tmp_path):
    pair = {"prompt": "Hi", "response_a": "Hey", "response_b": "Hello", "winner": "a"}
    path = write(tmp_path / "pairs.jsonl", [pair | {"model_a": "x", "model_b": "y"}])
    for _ in range(12):  # a vote is kept with whichever answer has the lower random id
        cli("import", path)
    assert {tuple(each["models"]) for each in cli("sessions", "--json").json} == {("x", "y")}


def test_a_prompt_asks_for_a_model_only_while_verify_needs_one(load, cli, server, home):
    load([row(n, {"j": False}, text=text) for n, text in enumerate(["Is right", "Is kind"])])
    session = cli("export").json["session"]["id"]
    first, second = cli("fixes", "--grouped", "--json").json
    assert "`verify` needs `-m`" in second["prompt"]
    assert str(home / "config.toml") in second["prompt"]
    assert str(home) not in cli("export", "--format", "html").out
    assert cli("verify", first["id"]).code == 2
    assert cli("verify", first["id"], "-m", server.name("m"), "--repeat", 1).code == 1
    _, second = cli("fixes", session, "--grouped", "--json").json
    assert "needs `-m`" not in second["prompt"]
    assert cli("verify", second["id"], "--repeat", 1).code == 1


@pytest.fixture
def filled_sheet(load, cli, tmp_path):
    load([row(number, {"j": True}) for number in range(6)])
    cli("audit", "--draw", 3, "-o", path := tmp_path / "sheet.csv")
    path.write_bytes(path.read_bytes().replace(b",,\r\n", b",no,\r\n"))
    return path


def test_a_sheet_that_was_out_comes_back_to_a_restored_session(filled_sheet, cli, home):
    cli("delete", cli("export").json["session"]["id"], "--yes")
    (backup,) = home.rglob("labelled-*.json")
    cli("import", backup)
    assert "Stored 3 blind labels" in cli("import", filled_sheet, "--grader", "ana").err


def test_a_sheet_follows_its_session_to_another_database(filled_sheet, cli, tmp_path):
    cli("export", "-o", path := tmp_path / "session.json")
    elsewhere = "--db", tmp_path / "elsewhere.db"
    cli("import", path, *elsewhere)
    assert "run the same `audit --draw` here" in cli("import", filled_sheet, *elsewhere).err
    cli("audit", "--draw", 3, *elsewhere)
    assert "Stored 3 blind labels" in cli("import", filled_sheet, *elsewhere).err


def test_rating_answers_is_no_check_of_the_judges_passes(run_suite, cli, criteria, tmp_path):
    (path := tmp_path / "rated.yaml").write_text(RATED.replace("Mentions thunder, ", ""))
    run_suite(path=path)  # the judge passes the rain, and gives no rating
    assert "The answers pass 100% of criteria, by the judge" in markdown(cli)
    for each in criteria()[1::2]:
        cli("mark", each["id"], "4", "--grader", "ana")
    assert "The answers pass 100% of criteria, by the judge" in markdown(cli)
    assert "Checked by: ana: reviewed 2 of 4" in markdown(cli)


def test_a_report_of_ratings_alone_says_why_it_has_no_pass_rate(load, cli, criteria):
    load([{"prompt": "Hi", "response": "Hello"}])
    cli("criteria", "--add", "Warmth", "--scale", "1-5")
    cli("mark", criteria()[0]["id"], "4")
    assert "No pass rate: each verdict is a rating or N/A" in markdown(cli)

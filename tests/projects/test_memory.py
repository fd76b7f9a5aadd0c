import asyncio
import json
import shlex
from contextlib import closing

from rubricate.core.sessions import Settings
from rubricate.core.suite import Turn
from rubricate.project.project import Project
from tests.support.scripts import model_and_judge


def rates(cli, *session):
    listed = cli("criteria", *session, "--json").json
    return {row["text"]: (row["passed"], row["missed"], row["undecided"]) for row in listed}


def judges(cli):
    return cli("sessions", "--json").json[0]["judges"]


def change(session_id, text, amend):
    """Amend a criterion on every test, as the app does."""

    async def act():
        with closing(Project()) as project:
            session = project.session(session_id)
            await amend(
                session.criteria, next(c.id for c in session.criteria.rates() if c.text == text)
            )
            await session.jobs_done()
            await session.aclose()

    asyncio.run(act())


def test_week_two_is_measured_with_nothing_typed_again(cli, week, logs, server, judge):
    week(1)
    calls = len(server.requests)
    imported = cli("import", logs(2, 5, 2), "--project", "Bot")
    assert f"From the project bot: 1 criterion, the judge {judge}." in imported.err
    assert "new project" not in imported.err
    assert len(server.requests) == calls
    cli("resume")
    assert rates(cli) == {"Is polite": (3, 2, 0)}


def test_a_session_without_a_project_takes_nothing(cli, week, logs):
    week(1)
    cli("import", logs(2))
    assert (rates(cli), judges(cli)) == ({}, [])


def test_the_variable_names_the_project_and_its_latest_session(cli, week, logs, monkeypatch):
    week(1)
    monkeypatch.setenv("RUBRICATE_PROJECT", "bot")
    cli("import", logs(2))
    cli("import", logs(3), "--project", "other")
    assert rates(cli) == {"Is polite": (0, 0, 4)}
    assert len(cli("sessions", "--json").json) == 2


def test_a_misspelt_project_is_announced(cli, week, logs):
    week(1)
    assert "Did you mean 'bot'?" in cli("resume", "--project", "bto").err
    said = cli("import", logs(2), "--project", "bto").err
    assert "Started a new project, bto. Did you mean 'bot'?" in said


def test_the_latest_wording_outlives_every_session(cli, week, logs, judge):
    first, second = week(1), week(2)
    change(second, "Is polite", lambda criteria, known: criteria.reword(known, "Is courteous"))
    for number, deleted in enumerate((second, first), 3):
        cli("delete", deleted, "--yes")
        new = cli("import", logs(number), "--project", "bot").out.strip()
        assert (rates(cli), judges(cli)) == ({"Is courteous": (0, 0, 4)}, [judge])
        cli("delete", new, "--yes")


def test_a_voided_criterion_is_not_handed_on(cli, week, logs):
    week(1)
    change(week(2), "Is polite", lambda criteria, known: criteria.amend(known, void=True))
    cli("import", logs(3), "--project", "bot")
    assert rates(cli) == {}


def test_resuming_an_earlier_week_measures_it_on_a_later_criterion(cli, week):
    first = week(1)
    week(2)
    cli("criteria", "--add", "Is brief")
    cli("resume", first)
    assert rates(cli, first)["Is brief"] == (4, 0, 0)


def test_a_run_takes_the_projects_app_and_judge(cli, run_suite, server, suite, tmp_path):
    server.respond = model_and_judge
    (tmp_path / "system.md").write_text("Be brief.")
    run_suite("--project", "bot", "--system", tmp_path / "system.md")
    assert cli("run", suite, "--project", "bot").code == 0
    second, first = cli("sessions", "--json").json
    assert (second["models"], second["judges"]) == (first["models"], [server.name("j")])
    assert "Name a model with -m" in cli("run", suite).err


def test_a_deleted_session_comes_back_to_its_project(cli, week):
    session = week(1)
    way_back = cli("delete", session, "--yes").out.splitlines()[-1]
    cli(*shlex.split(way_back)[1:])
    assert [each["id"] for each in cli("sessions", "--json", "--project", "bot").json] == [session]


def test_an_export_brings_the_criteria_to_another_machine_but_no_judge(cli, week, logs, tmp_path):
    first = week(1)
    week(2)
    cli("criteria", "--add", "Is brief")
    cli("export", first, "-o", tmp_path / "one.json")
    elsewhere = "--db", tmp_path / "other.db"
    assert "Started a new project, bot." in cli("import", tmp_path / "one.json", *elsewhere).err
    cli("import", logs(3), "--project", "bot", *elsewhere)
    assert rates(cli, *elsewhere).keys() == {"Is polite", "Is brief"}
    assert cli("sessions", "--json", *elsewhere).json[0]["judges"] == []


def test_someone_elses_export_chooses_no_judge_or_app(
    cli, week, logs, server, suite, judge, tmp_path
):
    theirs, path = ("--db", tmp_path / "theirs.db"), tmp_path / "theirs.json"
    cli("run", suite, "-m", server.name("x"), "-j", server.name("y"), "--project", "bot", *theirs)
    path.write_text(json.dumps(cli("export", *theirs).json))
    week(1)
    assert "another project called bot" in cli("import", path).err
    assert len(cli("sessions", "--json", "--project", "bot").json) == 1
    cli("import", path, "--project", "bot")
    assert len(cli("sessions", "--json", "--project", "bot").json) == 2
    cli("resume", "--drop", server.name("x"))
    cli("import", logs(2), "--project", "bot")
    assert judges(cli) == [judge]
    assert "Name a model with -m" in cli("run", suite, "--project", "bot").err


def test_a_known_answer_in_a_new_pair_is_not_left_out(cli, tmp_path):
    def bring(second, **vote):
        row = {"prompt": "Hi", "response_a": "A", "response_b": second} | vote
        (tmp_path / "pair.jsonl").write_text(json.dumps(row | {"model_a": "x", "model_b": "y"}))
        return cli("import", tmp_path / "pair.jsonl", "--project", "bot").err

    judged = {"judges": {"j": "a"}}
    bring("B", **judged)
    assert "Nothing is new" in bring("B", **judged)
    assert "Left out" not in bring("C", **judged)
    assert "Left out" not in bring("B", winner="a")


def chat(server, prompt, name=None):
    async def talk():
        with closing(Project(name=name)) as project:
            opened = project.start.chat(Settings(models=(server.name("other"),)))
            await opened.send(Turn(prompt))
            await opened.session.jobs_done()
            await opened.session.aclose()

    asyncio.run(talk())


def test_a_chat_does_not_replace_the_projects_app(cli, run_suite, server, suite):
    run_suite("--project", "bot")
    chat(server, "Hello", "bot")
    cli("run", suite, "--project", "bot")
    latest, _, first = cli("sessions", "--json").json
    assert latest["models"] == first["models"]


def test_a_chats_title_holds_no_part_of_a_secret(cli, server):
    chat(server, "Why is this refused? ghp_" + "a1B2c3D4e5F6" * 3)
    for form in ("markdown", "html", "junit", "suite"):
        assert "a1B2c3" not in cli("export", "--format", form).out, form


def test_a_criterion_that_replaces_a_void_one_of_the_same_words_is_kept(cli, week, logs):
    first = week(1)
    change(first, "Is polite", lambda criteria, known: criteria.amend(known, void=True))
    cli("criteria", "--add", "Is polite", "--when", "The user is upset")
    cli("import", logs(2), "--project", "bot")
    assert [row["when"] for row in cli("criteria", "--json").json] == ["The user is upset"]

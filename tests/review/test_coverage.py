"""A review approves only code that an engine has read."""

import pytest

from tests.support.repository import SOUND, engines, git, plant, report

WIPE = "def wipe(name):\n    os.system(name)"


def sent(server):
    return "".join(request["messages"][-1]["content"] for request in server.requests)


def outcome(ran):
    return ran.code, ran.out.splitlines()[-1].removeprefix("Verdict: ")


@pytest.mark.parametrize("path", ["tools.py", "new/deep/tools.py", "thé vert.py", "-x.py"])
@pytest.mark.parametrize("revisions", [[], ["HEAD"]])
def test_a_new_file_is_reviewed_and_the_repository_is_untouched(
    review, cli, repository, path, revisions
):
    (repository / path).parent.mkdir(parents=True, exist_ok=True)
    (repository / path).write_text(WIPE)
    before = {file: file.read_bytes() for file in repository.rglob("*") if file.is_file()}
    bug = report(file=path, line=2, evidence="os.system(name)")
    assert outcome(review({"a": [bug]}, *revisions, "--fail-on", "changes")) == (1, "BLOCK")
    (found,) = cli("fixes", "--json").json
    assert (found["file"], found["line"], found["grounding"]) == (path, 2, "found")
    assert {file: file.read_bytes() for file in repository.rglob("*") if file.is_file()} == before


def test_new_files_alone_are_a_change(review, repository, server):
    (repository / "cart.py").write_text(SOUND)
    (repository / "tools.py").write_text(WIPE)
    assert outcome(review({"a": []})) == (0, "APPROVE")
    assert "    2 +     os.system(name)" in sent(server)


def test_what_is_ignored_linked_or_no_code_is_not_sent(review, repository, server):
    (repository.parent / "outside").mkdir()
    (repository.parent / "outside/notes.txt").write_text("private words")
    (repository / "folder").symlink_to(repository.parent / "outside")
    (repository / "link.py").symlink_to(repository.parent / "outside/notes.txt")
    (repository / ".gitignore").write_text("*.log\n")
    (repository / "run.log").write_text("private words")
    (repository / "logo.png").write_bytes(b"\x89PNG\0private words")
    (repository / "__init__.py").touch()
    ran = review({"a": []}, "--fail-on", "changes")
    assert (outcome(ran), "private words" in sent(server)) == ((0, "APPROVE"), False)
    assert "logo.png (binary)" in ran.out


@pytest.mark.parametrize("scope", ["--staged", "HEAD~1..HEAD"])
def test_a_new_file_is_no_part_of_the_index_or_a_range(review, repository, server, scope):
    git(repository, *(["add", "."] if scope == "--staged" else ["commit", "-am", "Plant"]))
    (repository / "tools.py").write_text(WIPE)
    assert outcome(review({"a": []}, scope)) == (0, "APPROVE")
    assert "wipe" not in sent(server)


@pytest.mark.parametrize("tracked", [False, True])
@pytest.mark.parametrize(
    "write",
    [
        lambda folder: (folder / "deploy.ps1").write_text("Remove-Item *", "utf-16"),
        lambda folder: plant(folder / "vendored"),
    ],
)
def test_code_that_cannot_be_shown_is_incomplete(review, cli, repository, write, tracked):
    write(repository)
    if tracked:
        git(repository, "add", ".")
    ran = review({"a": []}, "--fail-on", "block")
    assert (outcome(ran), "Unread code: " in ran.out) == ((1, "INCOMPLETE"), True)
    assert cli("export").json["verdict"] == "INCOMPLETE"


def test_an_oversized_file_is_incomplete_and_too_many_are_refused(review, repository):
    (repository / "bundle.js").write_text("run();\n" * 150_000)
    assert outcome(review({"a": []})) == (0, "INCOMPLETE")
    for number in range(1000):
        (repository / f"{number}.js").touch()
    assert "1,001 new files" in review({"a": []}).err


def test_an_attribute_does_not_hide_code(review, repository, server):
    (repository / ".gitattributes").write_text("*.py -diff\n")
    assert outcome(review({"a": []})) == (0, "APPROVE")
    assert sent(server).count("range(len(prices) - 1)") == 1


@pytest.mark.parametrize("committed", [False, True])
def test_a_recheck_does_not_approve_code_written_since(review, cli, server, repository, committed):
    (repository / "notes.py").write_text("reviewed = True\n")
    review({"a": [report()]})
    (repository / "cart.py").write_text(SOUND + "# Mended\n")
    (repository / "tools.py").write_text(WIPE)
    if committed:
        git(repository, "add", ".")
        git(repository, "commit", "-m", "Mend")
    server.respond = engines({"a": []}, confirmed=False)
    ran = cli("review", "--recheck", "--fail-on", "changes")
    assert outcome(ran) == (1, "INCOMPLETE")
    assert "Unread code: tools.py (changed since the review)\n" in ran.out
    (repository / "tools.py").unlink()
    assert outcome(cli("review", "--recheck", "--fail-on", "changes")) == (0, "APPROVE")


def test_a_fix_that_no_engine_could_read_afresh_is_not_approved(review, cli, server, repository):
    review({"a": [report()]})
    (repository / "cart.py").write_text(SOUND + WIPE)
    server.respond = engines({"a": "Looks good!"}, confirmed=False)
    assert outcome(cli("review", "--recheck")) == (1, "INCOMPLETE")

"""A support desk whose model follows its system prompt, and a judge that reads the answer."""

import re

import pytest

from tests.support.scripts import criteria_in, verdicts

SIGNS, GREETS = "Is signed by the shop", "Opens with a greeting"
WANTED = {"Is": "Bye", "Opens": "Hello", "Makes": ""}
"""What an answer must hold, by the first word of the criterion."""


def clerk(body):
    if criteria_in(body):
        answer = re.search(r"<answer-\w+>(.*)</answer-", body["messages"][-1]["content"], re.S)[1]
        return verdicts(body, lambda text: WANTED[text.split()[0]] in answer)
    system = " ".join(m["content"] for m in body["messages"] if m["role"] == "system")
    words = {"Hello.": "Greet" in system, "It ships today.": True, "Bye, Ada's.": "Sign" in system}
    return " ".join(text for text, said in words.items() if said)


@pytest.fixture
def desk(tmp_path, server, run_suite):
    """Runs a suite in which every answer lacks the signature. Gives the system prompt's file."""

    def start(*options, tests=3, head="system_file: system.md", **who):
        (system := tmp_path / "system.md").write_text("Greet the customer.\n")
        listed = "".join(f"  - {{id: order-{n}, prompt: Where is {n}}}\n" for n in range(tests))
        suite = tmp_path / "desk.yaml"
        suite.write_text(f"{head}\ncriteria: [{SIGNS}, {GREETS}]\ntests:\n{listed}")
        server.respond = clerk
        assert run_suite(*options, path=suite, **who).code == 0
        return system

    return start


@pytest.fixture
def system(desk):
    """The desk as it usually is, for a test that runs on the app's loop."""
    return desk()


@pytest.fixture
def failures(cli):
    return lambda *session: cli("fixes", "--grouped", "--json", *session).json


@pytest.fixture
def verify(cli, failures):
    """Verifies the latest session's first failure."""
    return lambda *options: cli("verify", failures()[0]["id"], *options)

"""What holds for the keys of every screen."""

import subprocess
import sys
from collections import defaultdict

import pytest
from textual.actions import parse
from textual.binding import Binding

from docs.make_reference import SCREENS
from rubricate.tui.app import Rubricate
from rubricate.tui.keymap import IDS, check_keymap

BINDINGS = [each for s in SCREENS.values() for each in Binding.make_bindings(s.BINDINGS)]
LETTERS = {
    "A": ("Answers", "answers"),
    "F": ("Failures", "criteria"),
    "J": ("Judge", "calibration"),
    "R": ("Results", "summary"),
    "a": ("Accept", "accept accept-group promote"),
    "b": ("Before and after", "before-and-after"),
    "B": ("Blind audit", "audit"),
    "c": ("Copy what is shown", "copy-answer copy-table"),
    "C": ("Scorecard", "scorecard"),
    "d": ("Doubtful verdict", "doubtful"),
    "D": ("Delete", "delete"),
    "e": ("Edit", "edit reword rename options"),
    "E": ("Export to a file", "export save send-audit"),
    "f": ("Fixes", "findings"),
    "g": ("Group", "group"),
    "G": ("Add a criterion", "add-criterion make-criterion"),
    "h": ("History", "history"),
    "H": ("Hidden names", "reveal"),
    "i": ("Import", "import"),
    "j": ("Down", "next"),
    "k": ("Up", "previous"),
    "l": ("Let a model learn from your notes", "propose learn-rules"),
    "L": ("List of tests", "list"),
    "m": ("MET", "met"),
    "M": ("Matrix of models", "compare"),
    "n": ("Note", "note"),
    "N": ("Notes", "notes"),
    "o": ("Override", "override"),
    "O": ("Workbench", "workbench"),
    "p": ("Prompt", "prompt"),
    "P": ("Reference answer", "reference"),
    "q": ("Quit", "quit"),
    "r": ("Run again", "answer-again run-again run-trial"),
    "s": ("Start or stop", "start stop"),
    "S": ("Say the last word", "own-score settle"),
    "t": ("Thinking", "thinking"),
    "T": ("Chat", "try-prompt"),
    "u": ("Undo", "undo"),
    "U": ("Unsure", "cant-tell"),
    "v": ("Vote", "vote"),
    "V": ("Verify", "verify"),
    "w": ("Why", "why"),
    "x": ("NOT MET, or reject", "not-met ungroup strike-out"),
    "y": ("Copy a fix prompt", "copy-fix"),
    "Y": ("Copy every fix prompt", "copy-all"),
    "z": ("Zoom", "whole-screen"),
}
"""Each letter's one meaning, and the ids that have it."""
RELEASED = """
    accept accept-group accept-groups accept-rest add add-criterion add-to-suite answer-again audit
    back base before-and-after calibration cant-tell choose-judge compare copy-all copy-answer
    copy-code copy-fix criteria delete demo doubtful edit export export-rows filter-flag findings
    fold follow-up group help history import learn-rules list make-criterion met new-session next
    next-group next-model next-step next-test not-met note notes open options override overview
    own-score page-down page-up pane previous previous-group previous-model previous-step
    previous-test promote prompt propose quick quit raw-replies reference rename resume reveal
    reword run-again run-code run-trial save score-1 score-10 score-2 score-3 score-4 score-5
    score-6 score-7 score-8 score-9 scorecard search second-grader select send-fix sent set-aside
    settle severity side sort source start stop strike-out summary target-width thinking try-prompt
    undo ungroup verb verify void whole-screen why workbench
"""


@pytest.mark.parametrize("screen", SCREENS.values())
def test_each_key_of_a_screen_has_one_action_that_exists(screen):
    bindings = list(Binding.make_bindings(screen.BINDINGS))
    assert len({binding.key for binding in bindings}) == len(bindings)
    for namespace, name, _ in (parse(binding.action) for binding in bindings):
        assert callable(getattr(Rubricate if namespace == "app" else screen, f"action_{name}"))


def test_a_letter_has_one_meaning_on_every_screen():
    found = defaultdict(set)
    for binding in BINDINGS:
        if len(binding.key) == 1 and binding.key.isalpha():
            found[binding.key].add(binding.id)
    assert found == {letter: set(ids.split()) for letter, (_, ids) in LETTERS.items()}


def test_the_config_may_name_every_id_of_the_screens_and_of_the_last_release():
    assert {binding.id for binding in BINDINGS if binding.id} == IDS
    assert len(RELEASED.split()) == 113
    check_keymap(dict.fromkeys(RELEASED.split(), "f5"))


@pytest.mark.slow
def test_checking_the_keys_loads_no_screen_but_home(home):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text('[keys]\npromote = "f5"')
    program = (
        "import sys; from rubricate.tui.app import Project, Rubricate; Rubricate(Project()); "
        "print(*(name for name in sys.modules if '.tui.screens.' in name))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["rubricate.tui.screens.home"]

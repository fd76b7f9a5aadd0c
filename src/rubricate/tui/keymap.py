"""The key ids that config.toml may name, listed here so that checking them loads no screen."""

from collections.abc import Mapping

from rubricate.core.errors import UserError, near_miss

_IDS = """
    accept accept-group accept-groups accept-rest add add-criterion add-to-suite answer-again
    answers audit back base before-and-after calibration cant-tell choose-judge compare copy-all
    copy-answer copy-code copy-fix copy-table criteria delete demo doubtful earlier edit export
    export-rows findings first-step fold follow-up group help history images import last-step later
    learn-rules list make-criterion met new-prompt new-session next next-model next-step next-test
    not-applicable not-met note notes open options override own-score page-down page-up pane
    previous previous-model previous-step previous-test promote prompt propose quick quit
    raw-replies reference rename resume reveal reword run-again run-code run-trial save score-1
    score-10 score-2 score-3 score-4 score-5 score-6 score-7 score-8 score-9 scorecard search
    second-grader select send-audit send-fix set-aside settle severity side side-back source start
    stop strike-out summary target-width thinking try-prompt undo ungroup verb verify void vote
    vote-1 vote-2 vote-3 vote-4 vote-bad vote-tie whole-screen why workbench
"""
IDS = frozenset(_IDS.split())
"""A test holds these equal to the ids that the screens declare."""

MERGED = {"filter-flag": "search", "sort": "search", "sent": "raw-replies", "overview": "summary"}
MERGED |= {"next-group": "page-down", "previous-group": "page-up"}
"""Ids whose job another action now does. Their keys do that, wherever they are free."""


def check_keymap(keymap: Mapping[str, str]) -> None:
    for name, keys in keymap.items():
        if name not in IDS and name not in MERGED:
            raise UserError(f"config.toml: keys.{name}: unknown id.{near_miss(name, IDS)}")
        if not all(key.strip() for key in keys.split(",")):
            raise UserError(f"config.toml: keys.{name}: a key is empty.")

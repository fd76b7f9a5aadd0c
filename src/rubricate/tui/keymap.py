"""Lists every full screen, so that config.toml's key ids can be checked against them all."""

from collections.abc import Mapping

from textual.binding import Binding

from rubricate.core.errors import UserError, near_miss
from rubricate.tui.page import Page
from rubricate.tui.screens.arena import ArenaScreen
from rubricate.tui.screens.audit import AuditScreen
from rubricate.tui.screens.calibration import CalibrationScreen
from rubricate.tui.screens.chat import ChatScreen
from rubricate.tui.screens.criteria import CriteriaScreen
from rubricate.tui.screens.findings import FindingsScreen
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.home import HomeScreen
from rubricate.tui.screens.leaderboard import LeaderboardScreen
from rubricate.tui.screens.matrix import MatrixScreen
from rubricate.tui.screens.new_session import NewSessionScreen
from rubricate.tui.screens.notes import NotesScreen
from rubricate.tui.screens.scorecard_overview import ScorecardOverview
from rubricate.tui.screens.settle import SettleScreen
from rubricate.tui.screens.trends import TrendsScreen
from rubricate.tui.screens.workbench import WorkbenchScreen

SCREENS: Mapping[str, type[Page]] = {
    "Home": HomeScreen,
    "New session": NewSessionScreen,
    "Grading": GradingScreen,
    "Notes": NotesScreen,
    "Criteria": CriteriaScreen,
    "Trends": TrendsScreen,
    "Findings": FindingsScreen,
    "Blind audit": AuditScreen,
    "Calibration": CalibrationScreen,
    "Judge workbench": WorkbenchScreen,
    "Settling": SettleScreen,
    "Compare": MatrixScreen,
    "Scorecard overview": ScorecardOverview,
    "Arena": ArenaScreen,
    "Chat": ChatScreen,
    "Leaderboard": LeaderboardScreen,
}


def check_keymap(keymap: Mapping[str, str]) -> None:
    known = {b.id for s in SCREENS.values() for b in Binding.make_bindings(s.BINDINGS) if b.id}
    for name, keys in keymap.items():
        if name not in known:
            raise UserError(f"config.toml: keys.{name}: unknown id.{near_miss(name, known)}")
        if not all(key.strip() for key in keys.split(",")):
            raise UserError(f"config.toml: keys.{name}: a key is empty.")

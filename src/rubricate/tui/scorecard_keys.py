"""The keys of the two scorecard screens."""

from textual.binding import BindingType

from rubricate.scorecards.rubric import SCALE
from rubricate.tui.keys import MOVING, NOTE, PANE, RESUME, TESTS, THINKING, UNDO, key

SCORECARD: list[BindingType] = [
    key("accept", "a,enter", "Accept the judges' score or flag, and move on", "accept"),
    key("override", "o,space", "Type another score, or toggle the flag", "change"),
    key("accept-rest", "A", "Accept the rest of this card"),
    key("sent", "J", "Show exactly what each judge was sent, and its reply", "sent"),
    key("overview", "i", "Overview of the session's scorecards", "overview"),
    NOTE,
    UNDO,
    *MOVING,
    *TESTS,
    PANE,
    THINKING,
    key("scorecard", "C", "Ask the judges that have given no card yet"),
    *(key(f"score-{n}", str(n % 10), f"Score it {n}", action=f"give({n})") for n in SCALE),
]
SCORECARD_OVERVIEW: list[BindingType] = [
    key("open", "enter", "Open the scorecard", "open"),
    key("search", "slash", "Filter by score, confidence, flag or state", "filter"),
    key("filter-flag", "f", "Keep only the rows with a flag", "flag"),
    key("sort", "s", "Sort the rows", "sort"),
    key("export-rows", "e", "Export the rows in view, with their scores", "export"),
    key("summary", "i", "Every count, as tables", "counts"),
    *MOVING,
    RESUME,
]

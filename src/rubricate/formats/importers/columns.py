"""Which of a table's columns holds each field: by its usual names, or as --column says."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rubricate.core.errors import UserError, near_miss
from rubricate.core.text import one_line
from rubricate.formats.importers.contract import ColumnChoices
from rubricate.formats.importers.messages import TURN_LISTS
from rubricate.formats.importers.verdicts import words_of
from rubricate.formats.suite.table import CRITERION_FLAGS, column, squeezed

# Where a row has two names for one field, the earlier is taken. `suite.table` has the rest.
_NAMES = {
    "messages": " ".join(TURN_LISTS),
    "response": "response model_response model_output model_answer actual_output actual_response "
    "actual_answer llm_response llm_output llm_answer ai_response ai_answer ai_output bot_response "
    "bot_reply bot_answer chatbot_response agent_response assistant_response assistant_message "
    "generated_answer generated_response generated_text response_text output output_text "
    "completion generation prediction predicted_answer reply assistant chosen outputs answer",
    "thinking": "thinking reasoning_content thinking_content cot_content",
    "model": "model model_name model_id candidate generator",
    "grader": "grader graded_by annotator reviewer reviewed_by rater labeler labeller",
    "tool_calls": "tool_calls tools_called function_call",
    "finish_reason": "finish_reason stop_reason",
}
_RANKS = {
    squeezed(name): (field, rank)
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}
_SINGLE = (
    *("prompt", "response", "messages", "reference", "context", "choices", "system", "history"),
    *("id", "name", "category", "difficulty", "model", "grader", "thinking", "weight", "error"),
)
FIELDS = (*_SINGLE, "criteria", "verdict", "notes", "extra")
"""What --column can name. An `extra` column is only kept."""
_ALIASES = {
    **dict.fromkeys(("pass", "label", "grade", "rating"), "verdict"),
    **dict.fromkeys(("question", "input"), "prompt"),
    **dict.fromkeys(("answer", "output"), "response"),
    "note": "notes",
    "criterion": "criteria",
}
_NOTES = re.compile(
    r"(?:(.*) )?(?:notes?|comments?|remarks?|critique|feedback|reason|rationale|explanation)"
)

FieldNames = defaultdict[str, list[str]]
"""The columns that hold each field, best first."""


def column_choices(typed: Iterable[str]) -> ColumnChoices:
    """Read the FIELD=NAME pairs of --column."""
    choices: list[tuple[str, str]] = []
    for pair in typed:
        written, _, name = (part.strip() for part in pair.partition("="))
        field = _ALIASES.get(written.lower(), written.lower())
        if not name:
            raise UserError("--column takes FIELD=NAME, such as --column response='Bot said'.")
        if field not in FIELDS:
            hint = near_miss(field, FIELDS) or f" The fields are {', '.join(FIELDS)}."
            raise UserError(f"--column: there is no field '{one_line(written, 40)}'.{hint}")
        if field in _SINGLE and field in dict(choices):
            raise UserError(f"--column: the {field} is named twice, and can be in only one column.")
        choices.append((field, name))
    return tuple(choices)


def usual_field(name: str) -> str | None:
    return _ranked(name)[0]


def noted_subject(name: str) -> str:
    """Say what a notes column is about, such as "tone" for `tone_notes`."""
    found = _NOTES.fullmatch(words_of(name))
    return found[1] or "" if found else ""


def _ranked(name: str) -> tuple[str | None, int]:
    if squeezed(name) in _RANKS:
        return _RANKS[squeezed(name)]
    found = column(name)
    if found and found.field in (*_SINGLE, "criteria", "criterion", "choice", *CRITERION_FLAGS):
        return _ALIASES.get(found.field, found.field), found.rank
    return ("notes" if _NOTES.fullmatch(words_of(name)) else None), 0


def by_field(names: Iterable[str], choices: ColumnChoices) -> FieldNames:
    chosen = {squeezed(name): field for field, name in choices}
    settled = set(chosen.values()) & set(_SINGLE)
    held: FieldNames = defaultdict(list)
    # Beside another response, the `answer` is the right one, so it is placed last.
    for name in sorted(names, key=lambda name: (squeezed(name) == "answer", _ranked(name)[1])):
        usual = usual_field(name)
        if squeezed(name) == "answer" and "response" in held:
            usual = "reference"
        if field := chosen.get(squeezed(name)) or (None if usual in settled else usual):
            held[field].append(name)
    return held


def holds_answers(names: Iterable[str], choices: ColumnChoices) -> bool:
    return {"prompt", "response"} <= by_field(names, choices).keys()

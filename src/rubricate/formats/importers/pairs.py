"""Tables with two answers in each row, and a vote on them."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.claims import Preference
from rubricate.core.loose import mapping
from rubricate.core.opinions import Source
from rubricate.core.rows import FileRow
from rubricate.core.text import one_line, storable
from rubricate.formats.importers.columns import by_field
from rubricate.formats.importers.contract import (
    UNNAMED,
    ImportedResult,
    ImportedVote,
    InputFile,
    Results,
)
from rubricate.formats.importers.conversations import read_each
from rubricate.formats.importers.messages import NotAConversation, are_turns
from rubricate.formats.importers.table_rows import RowReader
from rubricate.formats.importers.verdicts import verdict_in
from rubricate.formats.suite.cells import listed
from rubricate.formats.suite.table import TableHeader, squeezed

NAME = "a table of pairs"

_ANSWERS = (
    ("responsea", "responseb"),
    ("answera", "answerb"),
    ("conversationa", "conversationb"),
    ("chosen", "rejected"),
)
_MODELS = (("modela", "modelb"), ("chosenmodel", "rejectedmodel"))
_VOTES = {
    **dict.fromkeys(("a", "modela", "responsea", "answera"), Preference.FIRST),
    **dict.fromkeys(("b", "modelb", "responseb", "answerb"), Preference.SECOND),
    **dict.fromkeys(("tie", "draw", "equal"), Preference.TIE),
    **dict.fromkeys(("bothbad", "allbad", "tiebothbad", "neither"), Preference.BOTH_BAD),
}
_OUTCOME_COLUMNS = {f"winner{word}": word for word in _VOTES}
_SPEAKER = re.compile(r"(?:\A\s*|\n\n)(Human|Assistant): ?")


def _sides(names: list[str] | dict[str, Any]) -> tuple[str, str] | None:
    known = set(map(squeezed, names))
    return next((pair for pair in _ANSWERS if known.issuperset(pair)), None)


def _headers(file: InputFile) -> dict[str, TableHeader]:
    def is_answer(name: str) -> bool:
        return any(squeezed(name) in pair for pair in _ANSWERS)

    found = file.headers(is_answer, is_answer)
    return {sheet: header for sheet, header in found.items() if _sides(header.cells)}


def recognises(file: InputFile) -> bool:
    """Only `import` joins answers. `score` gives each row one scorecard, for its chosen answer."""
    return file.joins_graders and (any(map(_sides, file.samples)) or bool(_headers(file)))


def read_file(file: InputFile) -> Results:
    file.notes.append("Each row is a pair. An answer that is in several pairs is stored once.")
    has_votes = False
    for read in read_each(file.rows(_headers(file)), partial(_pair, file)):
        has_votes |= isinstance(read, ImportedResult) and bool(read.votes)
        yield read
    if not has_votes:
        file.notes.append("No votes were read. They go in a column `winner`, as a, b or tie.")


def _pair(file: InputFile, row: FileRow) -> ImportedResult:
    cells, spelled = dict(row.fields), {squeezed(name): name for name in row.fields}

    def take(name: str) -> Any:
        return cells.pop(spelled.get(name, ""), None)

    if not (sides := _sides(cells)):
        raise NotAConversation("has no second answer")
    answers, is_ranked = [take(name) for name in sides], sides[0] == "chosen"
    if conversations := _turn_by_turn(cells.get(spelled.get("prompt", "")), answers):
        answers = conversations
        take("prompt")
    # Unnamed columns may each be one system. The chosen answers never are.
    unnamed = [take("model") or UNNAMED] * 2 if is_ranked else [f"{file.title} {s}" for s in "ab"]
    named = [[take(name) for name in pair] for pair in _MODELS]
    models = [str(next(filter(None, each))).strip() for each in zip(*named, unnamed, strict=True)]
    grader = next((cells.pop(name) for name in by_field(cells, ())["grader"]), None)
    winner, people, judges = take("winner"), mapping(take("humans")), mapping(take("judges"))
    if winner in (None, ""):
        winner = _marked_winner(cells)
    said = [(Source.PERSON, grader or UNNAMED, "a" if is_ranked else winner)]
    said += [(Source.PERSON, name, word) for name, word in people.items()]
    said += [(Source.JUDGE, name, word) for name, word in judges.items()]
    votes = [
        ImportedVote(source, storable(str(name)).strip(), _vote(str(word), models))
        for source, name, word in said
        if word is not None and str(word).strip()
    ]
    take("id")
    first, second = (
        _side(file, replace(row, fields=cells | _as_cells(answer) | {"model": model}))
        for answer, model in zip(answers, models, strict=True)
    )
    if first.test.id != second.test.id:
        raise NotAConversation("has two answers to different prompts")
    return replace(first, other=second, votes=votes)


def _turn_by_turn(prompt: Any, answers: list[Any]) -> list[Any] | None:
    """Make two conversations of Chatbot Arena's lists, which have one text for each turn."""
    prompts, *sides = map(listed, (prompt, *answers))
    is_list = prompts != [prompt] and all(isinstance(each, str) for each in prompts)
    if not is_list or any(len(replies) != len(prompts) for replies in sides):
        return None
    return [
        [
            {"role": role, "content": text or ""}
            for turn in zip(prompts, replies, strict=True)
            for role, text in zip(("user", "assistant"), turn, strict=True)
        ]
        for replies in sides
    ]


def _marked_winner(cells: dict[str, Any]) -> str | None:
    """Take a vote that has a column for each outcome, as Chatbot Arena's `winner_model_a` is."""
    names = [name for name in cells if squeezed(name) in _OUTCOME_COLUMNS]
    marks = {name: verdict_in(cells[name]) for name in names if cells[name] not in (None, "")}
    if None in marks.values():
        return None  # such as a model's probabilities, which stay as columns
    marked = [name for name, is_marked in marks.items() if is_marked]
    if len(marked) > 1:
        raise NotAConversation(f"has several winners: {one_line(' and '.join(marked))}")
    for name in names:
        del cells[name]
    return _OUTCOME_COLUMNS[squeezed(marked[0])] if marked else None


def _as_cells(answer: Any) -> dict[str, Any]:
    """An answer may be a text, a list of messages, or a whole transcript."""
    if isinstance(answer, str) and (start := _SPEAKER.match(answer)) and start[1] == "Human":
        _, *said = _SPEAKER.split(answer)
        answer = [
            {"role": r.lower(), "content": t} for r, t in zip(said[::2], said[1::2], strict=True)
        ]
    is_whole = are_turns(turns := listed(answer)) and len(turns) > 1
    return {"messages": turns} if is_whole else {"response": answer}


def _side(file: InputFile, row: FileRow) -> ImportedResult:
    """Rows that ask the same are one test, so that an answer meets all its rivals there."""
    read = RowReader(file, by_field(row.fields, ())).read(row)
    return replace(read, test=replace(read.test, id=f"p{read.test.prompt_hash[:7]}"))


def _vote(word: str, models: list[str]) -> Preference:
    by_model = dict(zip(models, (Preference.FIRST, Preference.SECOND), strict=True))
    known = by_model.get(word.strip()) if len(by_model) == 2 else None
    if vote := known or _VOTES.get(re.sub(r"[\W_]", "", word.lower())):
        return vote
    raise NotAConversation(f"has the vote '{one_line(word, 40)}', which is not a, b or tie")

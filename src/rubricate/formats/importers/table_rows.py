"""One row of a table as a result, once it is known what each column holds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.ids import digest
from rubricate.core.loose import mapping, number_in, objects
from rubricate.core.messages import Context, Message, Part, Thinking
from rubricate.core.readonly import readonly
from rubricate.core.rows import FileRow
from rubricate.formats.importers.columns import FieldNames, noted_subject, usual_field
from rubricate.formats.importers.contract import UNNAMED, ImportedResult, InputFile
from rubricate.formats.importers.conversations import LoggedChat, as_columns
from rubricate.formats.importers.exchanges import (
    is_reply,
    only_text,
    reply_messages,
    request_messages,
)
from rubricate.formats.importers.failures import failure_in
from rubricate.formats.importers.messages import (
    NO_TURNS,
    SYSTEM_FIELDS,
    TURN_LISTS,
    NotAConversation,
    answer_parts,
    are_turns,
    plain_text,
    read_turns,
    system_messages,
    tool_call,
)
from rubricate.formats.importers.outcomes import UNREAD_TIME, Outcome, moment, outcome_of, tokens_in
from rubricate.formats.importers.verdicts import RowVerdicts, VerdictColumn, is_a_persons
from rubricate.formats.suite.cells import (
    UnpairedWeights,
    cell_text,
    listed,
    listed_lines,
    with_fields,
    with_weights,
)
from rubricate.formats.suite.choices import ChoiceNumbering, with_choices
from rubricate.formats.suite.table import CRITERION_FLAGS, squeezed
from rubricate.formats.suite.tidying import AGREES_WITH_REFERENCE

_WRAPPERS = ("text", "content", "result", "message", "value", "final_output")

Cells = dict[str, Any]
"""What is left of a row. Each field is taken out as it is read, and the rest is kept as columns."""


@readonly
class RowReader:
    file: InputFile
    names: FieldNames
    verdicts: Sequence[VerdictColumn] = ()
    is_labelled: bool = False
    sheet: str | None = None
    time: str | None = None
    """The column that says when each answer was given."""
    numbering: ChoiceNumbering | None = None

    def read(self, row: FileRow) -> ImportedResult:
        cells = dict(row.fields)
        named = self.names["prompt"][:1] + self.names["response"][:1]
        if named and not self.file.is_json and all(cells.get(name) == name for name in named):
            raise NotAConversation("is a second line of the header. Make the header one row")
        take = partial(self._take, cells)
        reference = self._reference(cells)
        chat = self._chat(cells)
        is_chat = bool(chat.messages)
        chat.messages = chat.messages or self._prompt(cells)
        self._answer(chat, cells)
        if "usage" in cells and not any(each.input_tokens for _, each in chat.outcomes):
            chat.add([], tokens_in(cells["usage"]))
        grader = _trimmed(take("grader")) or UNNAMED
        found = self._graded(cells, grader)
        chat.notes = [(grader, note) for note in self._loose_notes(cells, found)]
        if reference and not found.criteria:
            found.criteria.append(AGREES_WITH_REFERENCE)
        # A chat's other ids, such as its task's, may be shared by many rows.
        is_own = is_chat and "id" not in dict(self.file.chosen)
        own_id = _trimmed(cells.pop("id", None) if is_own else take("id"))
        chat.model = _trimmed(take("model"))
        if self.time and (written := cells.get(self.time)):
            chat.time = moment(written)
            if not chat.time and number_in(written) is None:
                self.file.left_out.add(f"a time under '{self.time}'", UNREAD_TIME)
        self._conclude(chat, cells)
        chat.name = _trimmed(take("name")) or ("" if self.is_labelled else None)
        chat.category, chat.difficulty = _trimmed(take("category")), _trimmed(take("difficulty"))
        for field in ("tools", "functions"):
            if field in cells and (tools := objects(listed(cells[field]))):
                chat.tools = tools
                del cells[field]
        chat.columns = as_columns({"sheet": self.sheet} | cells)
        chat.id, chat.row = own_id or self._place_id(row), row
        chat.criteria, chat.reference, chat.verdicts = found.criteria, reference, found.verdicts
        result = chat.result()
        if own_id or is_chat or self.is_labelled or not self.names["model"]:
            return result
        # Where rows name their model, those that ask the same are one test.
        shared_id = "p" + digest(*(turn.prompt for turn in result.test.turns))[:7]
        return replace(result, test=replace(result.test, id=shared_id))

    def read_graders(self, rows: list[FileRow]) -> ImportedResult:
        """Read the rows in which several people graded one answer."""
        first, *others = map(self.read, rows)
        labels, notes, columns = list(first.labels), list(first.notes), dict(first.test.columns)
        for row, other in zip(rows[1:], others, strict=True):
            labels += other.labels
            notes += other.notes
            grader = _trimmed(self._take(dict(row.fields), "grader"))
            own = other.test.columns.items() - first.test.columns.items()
            columns |= {f"{name} ({grader})": text for name, text in sorted(own)}
        return replace(first, test=replace(first.test, columns=columns), labels=labels, notes=notes)

    def _place_id(self, row: FileRow) -> str:
        own_id = self.file.id_at(row.place)
        return f"{self.sheet}:{own_id}" if self.sheet else own_id

    def _take(self, cells: Cells, field: str) -> Any:
        for name in self.names[field]:
            if name in cells:
                return cells.pop(name)
        return None

    def _reference(self, cells: Cells) -> str | None:
        reference = self._take(cells, "reference")
        if self.numbering:
            # It is kept as it is where the numbering can't be told.
            with self.file.left_out.attempt("the choice that a reference's number stands for"):
                reference = self.numbering.spelt_out(reference, choices_in(cells, self.names))
        return cell_text(reference) or None

    def _chat(self, cells: Cells) -> LoggedChat:
        chat = LoggedChat("")
        for name in self.names["messages"]:
            turns = listed(cells.get(name))
            is_certain = name in TURN_LISTS[:3] and not self.names["prompt"]
            if are_turns(turns) or (is_certain and turns and cells.get(name) is turns):
                systems = [cells.pop(field, None) for field in SYSTEM_FIELDS]
                chat.messages = system_messages(next(filter(None, systems), None))
                chat.add_turns(turns, packed=name == "data")
                del cells[name]
                break
        return chat

    def _prompt(self, cells: Cells) -> list[Message]:
        asked = self._take(cells, "prompt")
        given = next((name for name in cells if squeezed(name) == "input"), None)
        if given and any(squeezed(name) == "instruction" for name in self.names["prompt"]):
            asked = "\n\n".join(filter(None, map(plain_text, (asked, cells.pop(given)))))
        if are_turns(turns := listed(asked)):
            return read_turns(turns)
        if isinstance(asked, dict):
            return request_messages(asked)
        if not (text := cell_text(asked) or "").strip():
            raise NotAConversation("has no prompt" if self.names["prompt"] else NO_TURNS)
        choices = [cells.pop(name) for name in self.names["choice"] if cells.get(name)]
        question = with_choices(text, self._take(cells, "choices") or choices)
        return [*self._history(cells), Message.of("user", question)]

    def _history(self, cells: Cells) -> list[Message]:
        """Alpaca's is a list of pairs, each a request and its answer."""
        if not (history := self._take(cells, "history")):
            return []
        turns = listed(history)
        if are_turns(turns):
            return read_turns(turns)
        if all(isinstance(pair, list) and len(pair) == 2 for pair in turns):
            said = (zip(("user", "assistant"), pair, strict=True) for pair in turns)
            return read_turns({"role": role, "content": text} for p in said for role, text in p)
        return [Message.of("user", plain_text(turn)) for turn in turns]

    def _answer(self, chat: LoggedChat, cells: Cells) -> None:
        """Add the row's system prompt, and its response unless the messages end in one."""
        system = system_messages(self._take(cells, "system"))
        if chat.messages[0].role != "system":
            chat.insert(0, system)
        last = chat.messages[-1].role
        is_answered = last == "assistant" and "response" not in dict(self.file.chosen)
        if not is_answered and any(name in cells for name in self.names["response"]):
            response = self._take(cells, "response")
            reply = self._reply(response, cells)
            # A preferred answer may come with the whole conversation again.
            if any(said.role == "user" for said in reply):
                chat.messages, chat.outcomes = [], []
            has_outcome = isinstance(response, dict) and is_reply(response)
            chat.add(reply, *([outcome_of(response)] if has_outcome else []))
        elif self.is_labelled and last == "user":
            raise NotAConversation("has no response")
        elif any(map(cells.get, self.names["context"])):
            replies = [n for n, said in enumerate(chat.messages) if said.role == "assistant"]
            chat.insert(max(replies, default=0), [Message("tool", self._passages(cells))])

    def _conclude(self, chat: LoggedChat, cells: Cells) -> None:
        """Add how the call ended. An error fails it, whatever text had come by then."""
        if ending := _trimmed(self._take(cells, "finish_reason")):
            chat.add([], Outcome(ending=ending))
        for name in self.names["error"]:
            if cause := failure_in(cells.get(name)):
                chat.add([], Outcome(error=cause))

    def _passages(self, cells: Cells) -> tuple[Context, ...]:
        return tuple(Context(only_text(e)) for e in listed(self._take(cells, "context") or []))

    def _reply(self, response: Any, cells: Cells) -> list[Message]:
        before: list[Part] = [*self._passages(cells)]
        if isinstance(thinking := self._take(cells, "thinking"), str) and thinking:
            before.append(Thinking(plain_text(thinking)))
        before += map(tool_call, listed(self._take(cells, "tool_calls") or []))
        turns = objects(listed(response)) if isinstance(response, str) else []
        if turns and all(turn.keys() >= {"role", "content"} for turn in turns):
            response = turns
        if is_reply(response):
            reply = reply_messages(response)
            return [Message("assistant", tuple(before)), *reply] if before else reply
        if isinstance(response, list) and len(response) == 1:
            [response] = response
        # Under any other name, an object's only field is part of a structured answer.
        is_wrapped = any(n in _WRAPPERS or usual_field(n) == "response" for n in mapping(response))
        text = only_text(response) if is_wrapped else cell_text(response)
        return [Message("assistant", (*before, *answer_parts(text)))]

    def _graded(self, cells: Cells, grader: str) -> RowVerdicts:
        found = RowVerdicts(self.file.left_out)
        written = (cells.pop(name, None) or [] for name in self.names["criteria"])
        items = [item for cell in written for item in listed_lines(cell)]
        flags = {flag: self._take(cells, flag) for flag in CRITERION_FLAGS if items}
        flags = {flag: cell for flag, cell in flags.items() if cell not in (None, "")}
        for item in self._weighted(items, cells):
            found.add_written(with_fields(item, flags))
        for each in self.verdicts:
            if found.add_column(each, cells.get(each.name), grader, len(items)):
                cells.pop(each.name, None)
        return found

    def _weighted(self, items: list[Any], cells: Cells) -> list[Any]:
        names = [name for name in self.names["weight"] if cells.get(name) not in (None, "")]
        try:
            weighted = with_weights(items, [cells[name] for name in names])
        except UnpairedWeights as problem:
            raise NotAConversation(str(problem)) from None
        for name in names if weighted else ():
            del cells[name]
        return weighted or items

    def _loose_notes(self, cells: Cells, found: RowVerdicts) -> Iterator[str]:
        """Give each note to its verdict. Those with none are on the answer as a whole."""
        for name in self.names["notes"]:
            if not isinstance(cells.get(name), str) or not (note := _trimmed(cells[name])):
                continue
            chosen = {squeezed(each) for field, each in self.file.chosen if field == "notes"}
            subject = "" if squeezed(name) in chosen else noted_subject(name)
            if found.add_note(subject, note):
                del cells[name]
            elif is_a_persons(subject):
                del cells[name]
                yield note


def choices_in(cells: Cells, names: FieldNames) -> Any:
    """Give a row's choices, whether they are in one column or each in its own."""
    together = next(filter(None, map(cells.get, names["choices"])), None)
    return together or [cells[name] for name in names["choice"] if cells.get(name)]


def _trimmed(cell: Any) -> str | None:
    """A stray space would make a second model or category that looks the same as the first."""
    return (cell_text(cell) or "").strip() or None

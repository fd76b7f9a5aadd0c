"""Filtering the tests, and searching the answer in view."""

import re
from collections import Counter
from collections.abc import Mapping

from rubricate.core.errors import UserError
from rubricate.core.text import counted, one_line
from rubricate.grading.scorecard import FLAGS
from rubricate.rubric.search.filters import NUMBERS, AnswerFilter, State, read_filter
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import Option, Picker, TextDialog
from rubricate.tui.screens.grading.browsing import BrowsingPage

_STATES = {
    State.MISSED: "criteria that the answer misses",
    State.UNREVIEWED: "what you have not graded yet",
    State.TIED: "the judges split evenly, and nobody has decided",
    State.OVERRIDDEN: "a person reversed the machine's verdict",
    State.NOTED: "answers that have a note",
    State.GUESSED: "imports that may have been rebuilt wrongly",
    State.CLEAN: "answers that are fully judged, with no miss",
}

_ORDERS = {
    "sort:-length": "most turns first",
    "sort:-tool_calls": "most tool calls first",
    "sort:-misses": "most misses first",
    "sort:position": "as in the file",
}

_MOST_LISTED = 50
"""A column with more values than this is free text or an id. Its values can still be typed."""


class FilterPicker(Picker):
    """Each option stands for filters, to be tried in turn until one matches something."""

    def __init__(
        self, screen: BrowsingPage, columns: Mapping[str, Counter[str]], flags: Counter[str] | None
    ) -> None:
        """`flags` is None where nothing is rated."""
        self.filters: dict[str, tuple[AnswerFilter, ...]] = {}
        self.errors: dict[str, UserError] = {}
        self._columns, self._flags = columns, flags
        options = [self._option("everything", "no filter")]
        options += [self._option(s, note, AnswerFilter(state=s)) for s, note in _STATES.items()]
        if (verdict := screen.verdict) and not (verdict.quality or verdict.is_on_card):
            same = AnswerFilter(criterion=verdict.criterion.id)
            options.append(self._option("this criterion", one_line(verdict.criterion.text), same))
        for text, note in _ORDERS.items():
            options += self._terms(text, note)
        for flag, count in flags.most_common(_MOST_LISTED) if flags else ():
            if '"' not in flag:
                options += self._terms(
                    flag if flag in FLAGS else f'"{flag}"', counted(count, "answer")
                )
        for name in NUMBERS if flags is not None else ():
            if "." not in name:
                options += self._terms(f"sort:{name}", "lowest first")
                options += self._terms(f"sort:-{name}", "highest first")
        for name, values in columns.items():
            if len(values) <= _MOST_LISTED:
                options += [self._column(name, value) for value, _ in values.most_common()]
        now = screen.browser.tests.filter
        super().__init__("Filter", options, f"Now: {now}. A choice narrows that." if now else "")

    def _option(self, label: str, note: str, *filters: AnswerFilter) -> Option:
        self.filters[label] = filters
        return Option(label, one_line(label), note)

    def _terms(self, text: str, note: str = "every term must hold") -> list[Option]:
        """Offer a text as a filter, if it reads as one. A broken comparison says what is wrong."""
        try:
            return [self._option(text, note, read_filter(text, self._flags or (), self._columns))]
        except UserError as error:
            self.errors[text] = error
            return [Option(text, one_line(text), str(error))] if re.search("[<>]", text) else []

    def _column(self, name: str, value: str) -> Option:
        tests = counted(self._columns[name][value], "test")
        return self._option(f"{name}: {value}", tests, AnswerFilter(column=(name, value)))

    def narrowed(self, text: str) -> list[Option]:
        listed = super().narrowed(text)
        if not text:
            return listed
        test, answer = AnswerFilter(test=text), AnswerFilter(answer=text)
        wording = AnswerFilter(wording=text)
        typed = [
            self._option(
                f"tests with “{text}”", "in their name or category", test, answer, wording
            ),
            self._option(f"answers with “{text}”", "in their text", answer),
            self._option(f"criteria with “{text}”", "in their wording", wording),
        ]
        first = self._named_values(text) or [o for o in listed if o.label.startswith(text.lower())]
        if text not in _STATES and not self._named_values(text):
            first = self._terms(text) or first
        return [*first, *typed, *(option for option in listed if option not in first)]

    def _named_values(self, text: str) -> list[Option]:
        """For "plan: pro" or "plan=pro", list the values of that column that start so."""
        if not (parts := re.fullmatch(r"(.+?)\s*[:=]\s*(.*)", text.casefold())):
            return []
        found = [
            (name, value)
            for name, values in self._columns.items()
            if name.casefold() == parts[1]
            for value in sorted(values, key=len)
            if value.casefold().startswith(parts[2])
        ]
        return [self._column(*pair) for pair in found[:_MOST_LISTED]]


class SearchKeys(BrowsingPage):
    @Key("search", "slash", "Filter the tests, or search the answer if it has the focus", "filter")
    async def action_search(self) -> None:
        if self.browser.answer.has_focus:
            self._search_answer()
            return

        async def narrow(label: str) -> None:
            if label not in picker.filters:
                raise picker.errors[label]
            if filters := picker.filters[label]:
                await self.narrow(*(self.browser.tests.filter | each for each in filters))
            else:
                self.browser.show_only(None)

        columns = await self.app.in_thread(self.session.search.columns)
        picker = FilterPicker(self, columns, await self.app.in_thread(self.session.search.flags))
        self.ask(picker, narrow)

    def _search_answer(self) -> None:
        def find() -> None:
            found = self.browser.find(self.browser.sought)
            self.tell(
                f"{found} found. Search again for the next." if found else "Not in the answer."
            )

        async def seek(text: str) -> None:
            self.browser.sought = text
            self.call_after_refresh(find)

        self.ask(TextDialog("Search the answer", value=self.browser.sought), seek)

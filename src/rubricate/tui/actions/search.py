"""Filtering the tests, and searching the answer in view."""

import re
from collections import Counter
from collections.abc import Mapping

from rubricate.core.text import counted, one_line
from rubricate.project import search
from rubricate.rubric.search.filters import AnswerFilter, State
from rubricate.tui.screens.dialogs import Option, Picker, TextDialog
from rubricate.tui.screens.grading import GradingScreen

_STATES = {
    State.MISSED: "criteria that the answer misses",
    State.UNREVIEWED: "what you have not graded yet",
    State.TIED: "the judges split evenly, and nobody has decided",
    State.OVERRIDDEN: "a person reversed the machine's verdict",
    State.NOTED: "answers that have a note",
}
_MOST_LISTED = 50
"""A column with more values than this is free text or an id. Its values can still be typed."""


class FilterPicker(Picker):
    """Each option stands for filters, to be tried in turn until one matches something."""

    def __init__(self, screen: GradingScreen, columns: Mapping[str, Counter[str]]) -> None:
        self.filters: dict[str, tuple[AnswerFilter, ...]] = {}
        self._columns = columns
        options = [self._option("everything", "no filter")]
        options += [self._option(s, note, AnswerFilter(state=s)) for s, note in _STATES.items()]
        if (verdict := screen.verdict) and not verdict.quality:
            same = AnswerFilter(criterion=verdict.criterion.id)
            options.append(self._option("this criterion", one_line(verdict.criterion.text), same))
        for name, values in columns.items():
            if len(values) <= _MOST_LISTED:
                options += [self._column(name, value) for value, _ in values.most_common()]
        now = screen.browser.tests.filter
        super().__init__("Filter", options, f"Now: {now}. A choice narrows that." if now else "")

    def _option(self, label: str, note: str, *filters: AnswerFilter) -> Option:
        self.filters[label] = filters
        return Option(label, one_line(label), note)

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
        return [*first, *typed, *(option for option in listed if option not in first)]

    def _named_values(self, text: str) -> list[Option]:
        """For "plan: pro" or "plan=pro", the values of that column that start so."""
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


async def filter_or_search(screen: GradingScreen) -> None:
    if screen.browser.answer.has_focus:
        _search_answer(screen)
        return

    async def narrow(label: str) -> None:
        if filters := picker.filters[label]:
            await screen.narrow(*(screen.browser.tests.filter | each for each in filters))
        else:
            screen.browser.show_only(None)

    picker = FilterPicker(screen, await screen.app.in_thread(search.columns, screen.runner))
    screen.ask(picker, narrow)


def _search_answer(screen: GradingScreen) -> None:
    def find() -> None:
        found = screen.browser.find(screen.browser.sought)
        screen.tell(f"{found} found. Search again for the next." if found else "Not in the answer.")

    async def seek(text: str) -> None:
        screen.browser.sought = text
        screen.call_after_refresh(find)

    screen.ask(TextDialog("Search the answer", value=screen.browser.sought), seek)

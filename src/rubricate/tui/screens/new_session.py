"""Choosing a suite, models and judges, and starting."""

import asyncio
from functools import partial

from rubricate.core.replies import Diagnosis
from rubricate.core.sessions import Settings
from rubricate.host.files import recall_choices, remember_choices
from rubricate.project.models import (
    CHOICES,
    examine,
    find_choice,
    judges_quickly,
    needs_download,
)
from rubricate.project.runs import finish
from rubricate.project.session import Session
from rubricate.project.starting import with_judging
from rubricate.render.diagnoses import summary_lines
from rubricate.render.lines import Line, Piece, cropped
from rubricate.runs.start import open_suite
from rubricate.tui.keys import Key
from rubricate.tui.page import ListPage, titled
from rubricate.tui.screens.dialogs import Option, Picker
from rubricate.tui.screens.pickers import (
    CHAT,
    NOBODY,
    choose_options,
    choose_suite,
    fetch,
    pick_model,
)
from rubricate.tui.screens.progress import with_progress
from rubricate.tui.widgets.rows import Divider, Rows, pointer

_FIELDS = {
    "suite": "Suite",
    "models": "Model",
    "judges": "Judge",
    "quick": "Quick judging",
    "one_at_a_time": "One at a time",
    "hide_models": "Hide names",
    "test": "Test connection",
    "start": "Start",
}
_SWITCHES = {
    "quick": "a probability for each criterion, and no reason",
    "one_at_a_time": "all of a model's answers, then the judging",
    "hide_models": "until grading ends",
}


class NewSessionScreen(ListPage):
    OPENS_AT_FIRST_CLICK = True

    def __init__(self, *, chat: bool = False) -> None:
        super().__init__()
        last = recall_choices()
        self._suite = CHAT if chat else last.get("suite", "quick")
        # With models of one's own, a download is the last thing wanted. Any of them may be an app
        # or cost money, so none is made the judge unasked.
        own, built_in = next(iter(self.app.project.config.aliases), ""), CHOICES[0].name
        judge = "" if own and needs_download(built_in) else built_in
        self._names = {
            "models": last.get("models", own or built_in).splitlines(),
            "judges": last.get("judges", judge).splitlines(),
        }
        if chat:  # a judge would vote on every prompt, so it is there only when asked for
            self._names["judges"] = []
        self._switches = {field: last.get(field) == "yes" for field in _SWITCHES}
        if "quick" not in last:
            self._suit_judges()
        self._found: dict[str, list[Diagnosis]] = {}
        """What the last connection test showed of each model."""
        self.rows = Rows()
        self.rows.show(len(_FIELDS), self._draw, len(_FIELDS) - 1 if "models" in last else chat)
        self.rows.set_titles("What to grade")

    def _suit_judges(self) -> None:
        self._switches["quick"] = all(map(judges_quickly, self._names["judges"] or [""]))

    def title_row(self, width: int) -> Line:
        return titled("New session", width)

    @property
    def _field(self) -> str:
        """Enter on a tested model's row, below the form, starts the session."""
        return list(_FIELDS)[min(self.rows.cursor, len(_FIELDS) - 1)]

    def _draw(self, index: int, width: int, selected: bool) -> list[Line]:
        if index >= len(_FIELDS):
            return self._draw_tested(list(self._found)[index - len(_FIELDS)], width, selected)
        field, label = list(_FIELDS.items())[index]
        first, *more = self._values(field)
        lines = [[pointer(selected), (f"{label:<17}", "bold"), *first]]
        lines += [[(" " * 19, ""), *value] for value in more]
        return [Divider(), *(cropped(line, width) for line in lines)]

    def _draw_tested(self, name: str, width: int, selected: bool) -> list[Line]:
        heading = cropped([pointer(selected), (name, "accent")], width)
        found = summary_lines(self._found[name], width - 2)
        return [Divider(), heading, *([("  ", ""), *line] for line in found)]

    def _values(self, field: str) -> list[Line]:
        if field in self._names:
            lines = [[(name, "accent"), _about(name, field)] for name in self._names[field]]
            if field == "models" and not self._suite:
                lines.append([("⏎ chooses one, + adds another to vote on, and s starts", "muted")])
            return lines or [[("none", "accent"), ("  you grade by hand", "muted")]]
        if field in self._switches:
            state = "yes" if self._switches[field] else "no "
            return [[(state, "accent"), (f"  {_SWITCHES[field]}", "muted")]]
        return [[(self._suite or "none: chat", "accent")] if field == "suite" else []]

    @Key("open", "enter", "Change this, or do it", "choose")
    def action_open(self) -> None:
        if self._field in self._switches:
            self._switches[self._field] ^= True
            self.rows.redraw()
        elif self._field == "start":
            self.action_start()
        else:
            work = self._test if self._field == "test" else partial(self._choose, add=False)
            self.begin(work, exclusive=True)

    @Key("add", "plus", "Add another model or judge", "add another")
    def action_add(self) -> None:
        if self._field not in self._names:
            self.rows.select(list(_FIELDS).index("models"))
        self.begin(partial(self._choose, add=True), exclusive=True)

    @Key("options", "e", "Set a model's reasoning, or extra fields to send", "reasoning")
    def action_options(self) -> None:
        self.begin(self._choose_options, exclusive=True)

    @Key("start", "s", "Start the session", "start")
    def action_start(self) -> None:
        self.begin(self._start, exclusive=True)

    async def _choose(self, *, add: bool) -> None:
        field = self._field
        if field == "suite":
            if (picked := await choose_suite(self.app, self._suite)) is None:
                return
            self._suite = picked
        else:
            names = self._names[field]
            picked = await pick_model(
                self.app,
                next(iter(names), NOBODY),
                judge=field == "judges",
                besides=names if add else (),
            )
            if picked is None:
                return
            self._names[field] = (
                list(dict.fromkeys([*names, picked] if add else [picked])) if picked else []
            )
            if field == "judges":
                self._suit_judges()
        stays = add or (field == "models" and not self._suite)  # a chat wants several
        self.rows.select(len(_FIELDS) - 1 if field == "judges" else self.rows.cursor + (not stays))

    async def _choose_options(self) -> None:
        fields = [self._field] if self._field in self._names else list(self._names)
        chosen = [(field, name) for field in fields for name in self._names[field]]
        if len(chosen) > 1:
            options = [
                Option(str(place), name, _FIELDS[field].lower())
                for place, (field, name) in enumerate(chosen)
            ]
            picked = await self.app.push_screen_wait(Picker("Reasoning for which?", options))
            chosen = [chosen[int(picked)]] if picked else []
        for field, name in chosen:
            if renamed := await choose_options(self.app, name):
                names = self._names[field]
                names[:] = dict.fromkeys(renamed if each == name else each for each in names)
                self.rows.redraw()

    def _everyone(self) -> list[str]:
        return list(dict.fromkeys(self._names["models"] + self._names["judges"]))

    async def _fetch_all(self) -> bool:
        for name in self._everyone():
            if (fetched := await fetch(self.app, name)) is None:
                return False
            for names in self._names.values():
                names[:] = dict.fromkeys(fetched if each == name else each for each in names)
            self.rows.redraw()
        return True

    async def _test(self) -> None:
        if not await self._fetch_all():
            return
        self._found = {}
        self._show_tested()
        for name in self._everyone():
            self.tell(f"Asking {name}…")
            found = self._found[name] = []
            model = self.app.project.start.model_behind(name)
            with self.app.keys_go_on():
                async for diagnosis in examine(model, self.app.relay):
                    found.append(diagnosis)
                    self._show_tested()
        fatal = (each for found in self._found.values() for each in found if each.is_fatal)
        if failure := next(fatal, None):
            self.tell(failure.detail, failure=True)
        else:
            self.tell("Every model answered. The rows below Start say what else works.")

    def _show_tested(self) -> None:
        count = len(_FIELDS) + len(self._found)
        self.rows.show(count, self._draw, min(self.rows.cursor, count - 1))

    async def _start(self) -> None:
        app, project = self.app, self.app.project
        suite = await app.in_thread(open_suite, self._suite) if self._suite else None
        if not await self._fetch_all():
            return
        settings = Settings(
            models=tuple(self._names["models"]),
            judges=tuple(self._names["judges"]),
            one_at_a_time=self._switches["one_at_a_time"],
            hide_models=self._switches["hide_models"],
        )
        settings = with_judging(settings, quick=self._switches["quick"])
        if suite is None:
            chat = project.start.chat(settings)
            remember_choices(models="\n".join(settings.models))
            app.pop_screen()
            app.open_chat(chat)
            return

        def started(session: Session) -> None:
            remember_choices(
                suite=self._suite,
                **{field: "\n".join(names) for field, names in self._names.items()},
                **{field: "yes" if on else "no" for field, on in self._switches.items()},
            )
            app.pop_screen()
            app.open_session(session, finish)
            if suite.left_out:
                app.tell(f"Not carried over: {' '.join(suite.left_out)}", failure=True)

        store = partial(asyncio.to_thread, partial(project.start.run, suite, settings, ()))
        await with_progress(self, "Starting", store, started)


def _about(name: str, field: str) -> Piece:
    if (choice := find_choice(name)) is None:
        return "", ""
    state = f"{choice.size} download" if needs_download(name) else "downloaded"
    if field == "judges":
        return f"  {choice.agreement} · {state}", "muted" if choice.kappa else "warn"
    return f"  {state}", "muted"

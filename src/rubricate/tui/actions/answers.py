"""The answer in view: copying it, asking for it again, and what lies behind it."""

from rubricate.core.errors import UserError
from rubricate.core.records import Purpose
from rubricate.project import runs, verdicts
from rubricate.render.sections import Section, heading
from rubricate.tui.screens.dialogs import Option, Picker
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.pair import before_and_after
from rubricate.tui.screens.reading import text_screen


async def copy(screen: GradingScreen) -> None:
    if not (text := screen.browser.turn.answer.text):
        raise UserError("There is no answer to copy yet.")
    await screen.app.copy(text, "Answer")


def again(screen: GradingScreen) -> None:
    runs.answer_again(screen.runner, screen.graded.result.id, screen.browser.selection.turn)


def stop(screen: GradingScreen) -> None:
    runner, result_id = screen.runner, screen.graded.result.id
    if result_id in runner.streams or not runner.busy:
        runs.stop(runner, result_id)
        return

    # It asks, because the key may have been meant for a stream that has just ended.
    async def confirmed(answer: str) -> None:
        if answer:
            runner.stop_jobs()
            screen.tell("Stopped. R carries on.")

    options = [Option("", "No, carry on"), Option("yes", "Yes, stop")]
    explanation = "Answers and verdicts that have arrived are kept."
    screen.ask(Picker("Stop all that is running?", options, explanation), confirmed)


def beside_the_last(screen: GradingScreen) -> None:
    answer = screen.browser.turn.answer
    screen.app.push_screen(before_and_after(screen.runner, screen.graded, answer))


def raw_replies(screen: GradingScreen) -> None:
    result_id, answer = screen.graded.result.id, screen.browser.turn.answer
    sections = []
    for call in verdicts.judge_calls(screen.workspace, result_id, answer, Purpose.CRITERIA):
        sections.append(heading(call.judge))
        if call.error:
            sections.append(Section(call.error, "miss"))
        sections.append(Section(call.reply + "\n"))
    screen.app.push_screen(text_screen("The judges' raw replies", sections))


def scorecard(screen: GradingScreen) -> None:
    from rubricate.tui.screens.scorecard import scorecard_screen

    screen.app.push_screen(scorecard_screen(screen.runner, screen.graded))

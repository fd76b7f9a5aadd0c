"""Running the code in answers."""

from rubricate.project import code
from rubricate.tui.screens.dialogs import Option, Picker
from rubricate.tui.screens.grading import GradingScreen

_EXPLANATION = (
    "The Python that models wrote in this session will run on this computer, in a sandbox with no "
    "network and none of your files, for up to {seconds:g} s each. What comes of it decides the "
    "criteria that ask whether the code works."
)


def run(screen: GradingScreen) -> None:
    graded = screen.graded
    code.require_code_to_run(graded)

    async def answered(choice: str) -> None:
        if choice == "yes":
            code.run_code(screen.runner, graded)
            screen.tell("Running the code…")

    options = [Option("yes", "Yes, run it"), Option("no", "No")]
    explanation = _EXPLANATION.format(seconds=screen.workspace.config.code_timeout)
    screen.ask(Picker("Run the code in this session's answers?", options, explanation), answered)

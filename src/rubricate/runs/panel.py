"""Which judges a session has, and each one ready to be called."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rubricate.core.errors import UserError
from rubricate.core.files import typed_path
from rubricate.core.judges import JudgeSetup
from rubricate.core.sessions import Settings
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.judge_prompt import Lesson, system_prompt, usual_instructions
from rubricate.host.config import Config
from rubricate.runs.handle import SessionHandle
from rubricate.runs.judge_call import Judge, record_judge, version_of
from rubricate.runs.runner import Runner

JUDGE_FILE_ENDING = ".judge.yaml"

Teacher = Callable[[Graded, GradedTurn], Sequence[Lesson]]
"""Chooses the corrections to show a judge for one answer."""


@dataclass(frozen=True, slots=True)
class Panel:
    judges: Sequence[Judge]
    again: bool = False
    """Ask even where a judge has already given its verdict."""
    trial: bool = False
    """Measure the judges without giving them a vote."""
    teacher: Teacher | None = None
    keeps_imported: bool = False
    """Leave an imported judge's verdicts alone, since a second vote could tie them."""
    second_opinion: Judge | None = None
    """Asked only where the judges leave a verdict in doubt."""
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """By name, of the quick judges whose probability may say that they are unsure."""


def named_judge(config: Config, typed: str) -> tuple[str, JudgeSetup | None]:
    """A judge's name, and its setup if what was typed is a judge's file."""
    if not typed.lower().endswith(JUDGE_FILE_ENDING):
        return config.model(typed).name, None
    from rubricate.runs.judge_files import read_judge_file

    path = typed_path(typed)
    return path.name[: -len(JUDGE_FILE_ENDING)] or "judge", read_judge_file(path, config)


def with_judges(
    config: Config, settings: Settings, typed: Sequence[str]
) -> tuple[tuple[str, ...], Settings]:
    """The judges' names, and the settings with the setups of any that came from files."""
    setups: dict[str, JudgeSetup] = {}
    names = []
    for each in typed:
        name, setup = (each, None) if each in settings.setups else named_judge(config, each)
        if setup and setups.setdefault(name, setup) != setup:
            raise UserError(f"Two judges' files are named '{name}'. Rename one.")
        names.append(name)
    return tuple(dict.fromkeys(names)), replace(settings, setups=settings.setups | setups)


def with_second_opinion(config: Config, settings: Settings, typed: str | None) -> Settings:
    if typed is None:
        return settings
    (name,), settings = with_judges(config, settings, [typed])
    if not settings.judges:
        raise UserError("--escalate settles what the judges leave in doubt, so it needs -j too.")
    if name in settings.judges:
        raise UserError(f"{name} is on the panel, so it can't also give the second opinion.")
    return replace(settings, escalate=name)


def setup_of(settings: Settings, name: str) -> JudgeSetup:
    return settings.setups.get(name, JudgeSetup(model=name))


def instructions_of(config: Config, setup: JudgeSetup, *, quick: bool) -> str:
    return setup.instructions or usual_instructions(config.templates.get("judge"), quick=quick)


def judge_from(session: SessionHandle, name: str, setup: JudgeSetup, learned: str = "") -> Judge:
    """`learned` is a digest of any corrections that the judge is shown."""
    model = replace(setup.applied_to(session.model(setup.model)), name=name)
    quick = model.judging == "quick"
    instructions = instructions_of(session.workspace.config, setup, quick=quick)
    prompt = system_prompt(instructions, setup.live_rules, quick=quick)
    threshold = setup.threshold if quick else None
    tuning = {"threshold": threshold, "tuned": setup.tuned or threshold is not None or None}
    given = {key: value for key, value in tuning.items() if value is not None}
    return Judge(model, version_of(model, prompt, learned, given), setup.replaces)


async def load_judges(runner: Runner, names: Sequence[str], learned: str = "") -> list[Judge]:
    settings = runner.session.settings
    judges = (judge_from(runner.handle, name, setup_of(settings, name), learned) for name in names)
    return [await record_judge(runner, judge) for judge in judges]

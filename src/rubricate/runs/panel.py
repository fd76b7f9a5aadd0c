"""Says which judges a session has, and makes each one ready to be called."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace

from rubricate.core.errors import UserError
from rubricate.core.files import typed_path
from rubricate.core.judges import JudgeSetup
from rubricate.core.readonly import readonly
from rubricate.core.sessions import Kind, SessionInfo, Settings
from rubricate.core.templates import render
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.judge_prompt import Lesson, system_prompt, usual_instructions
from rubricate.host.config import Config
from rubricate.llm.local.catalog import judges_quickly
from rubricate.runs.handle import SessionHandle
from rubricate.runs.judge_call import Judge, record_judge, version_of
from rubricate.runs.runner import Runner

JUDGE_FILE_ENDING = ".judge.yaml"

Teacher = Callable[[Graded, GradedTurn], Sequence[Lesson]]
"""Chooses the corrections to show a judge for one answer."""


@readonly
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
    """It is asked only where the judges leave a verdict in doubt."""
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """These are by name, for the quick judges whose probability may say that they are unsure."""
    cramped: set[str] = field(default_factory=set)
    """The user has been told that these judges have too small a context for a card."""


def is_scored_file(session: SessionInfo) -> bool:
    return session.kind is Kind.SCORECARDS


def seated(session: SessionInfo) -> tuple[str, ...]:
    """Name the judges that have a vote. In a scored file, they are those that give its cards."""
    return session.settings.scorers if is_scored_file(session) else session.settings.judges


def named_judge(config: Config, typed: str) -> tuple[str, JudgeSetup | None]:
    """Give a judge's name, and its setup if what was typed is a judge's file."""
    if not typed.lower().endswith(JUDGE_FILE_ENDING):
        return config.model(typed).name, None
    from rubricate.runs.judge_files import read_judge_file

    path = typed_path(typed)
    return path.name[: -len(JUDGE_FILE_ENDING)] or "judge", read_judge_file(path, config)


def with_judges(
    config: Config, settings: Settings, typed: Sequence[str]
) -> tuple[tuple[str, ...], Settings]:
    """Give the judges' names, and the settings with the setups of any that came from files."""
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
    judging = {"judging": "quick"} if judges_quickly(name) else {}
    return settings.setups.get(name, JudgeSetup(model=name, settings=judging))


def instructions_of(
    config: Config, setup: JudgeSetup, *, quick: bool, scoring: bool = False
) -> str:
    if scoring:
        return setup.scorecard or render("scorecard.md", config.templates.get("scorecard"))
    return setup.instructions or usual_instructions(config.templates.get("judge"), quick=quick)


def judge_from(
    session: SessionHandle,
    name: str,
    setup: JudgeSetup,
    learned: str = "",
    *,
    scoring: bool = False,
) -> Judge:
    """`learned` is a digest of any corrections that the judge is shown."""
    config, rules = session.workspace.config, setup.live_rules
    scoring = scoring or is_scored_file(session.info)
    model = replace(setup.applied_to(session.model(setup.model)), name=name)
    model = replace(model, judging="full") if scoring else model
    quick = model.judging == "quick"
    prompt = instructions_of(config, setup, quick=quick, scoring=scoring)
    prompt = _with_rules(prompt, rules) if scoring else system_prompt(prompt, rules, quick=quick)
    threshold = setup.threshold if quick else None
    tuning = {"threshold": threshold, "tuned": setup.tuned or threshold is not None or None}
    given = {key: value for key, value in tuning.items() if value is not None}
    in_full = system_prompt(instructions_of(config, setup, quick=False), rules)
    version = version_of(model, prompt, learned, given)
    return Judge(model, version, setup.replaces, scores=scoring, rating_prompt=in_full)


def pair_judge(session: SessionHandle, name: str) -> Judge:
    setup = setup_of(session.settings, name)
    model = replace(setup.applied_to(session.model(setup.model)), name=name, judging="full")
    prompt = _with_rules(render("judge-pair.md"), setup.live_rules)
    tuning = {"tuned": True} if setup.tuned else {}
    return Judge(model, version_of(model, prompt, tuning=tuning), votes=True)


def _with_rules(prompt: str, rules: Sequence[str]) -> str:
    return render("judge-rules.md", instructions=prompt, rules=rules) if rules else prompt


async def load_judges(
    runner: Runner, names: Sequence[str], learned: str = "", *, scoring: bool = False
) -> list[Judge]:
    setups = ((name, setup_of(runner.session.settings, name)) for name in names)
    judges = (judge_from(runner.handle, *each, learned, scoring=scoring) for each in setups)
    return [await record_judge(runner, judge) for judge in judges]

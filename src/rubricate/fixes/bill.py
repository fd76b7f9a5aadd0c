"""Says what a proof will cost, before its first call."""

import asyncio
from collections.abc import Sequence
from statistics import fmean

from rubricate.fixes.plan import Plan
from rubricate.llm.prices import price_of
from rubricate.runs.bill import estimate
from rubricate.runs.jobs import session_panel
from rubricate.runs.runner import Runner


async def bill(runner: Runner, plan: Plan, first_round: Sequence[str]) -> str:
    """The judging of the first round's results, which are stored and unanswered, is scaled up."""
    least, most = plan.experiment.runs_needed()
    panel, times = await session_panel(runner), most / len(first_round)
    judging = await asyncio.to_thread(estimate, runner.handle, panel, first_round)
    sizes = zip(*(replay.tokens for replay in plan.replays.values()), strict=True)
    read, written = (round(fmean(each)) for each in sizes)
    prices = (price_of(runner.model(n), read, written) for n in runner.session.settings.models)
    costs = [most * fmean(known)] if (known := [p for p in prices if p is not None]) else []
    costs += [] if judging.cost is None else [times * judging.cost]
    tokens = int(float(f"{most * (read + written) + times * judging.tokens:.2g}"))
    answers = f"{most:,}" if least == most else f"from {least:,} to about {most:,}"
    calls = f"{round(times * judging.calls):,} judge calls and " if judging.calls else ""
    cost = f": ${sum(costs):,.2f} for the models whose price is known" if costs else ""
    return f"This takes {answers} answers, with up to {calls}{tokens:,} tokens{cost}."

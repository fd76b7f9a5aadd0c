"""The question that is asked before a large amount of judging."""

import asyncio

from rubricate.core.text import counted
from rubricate.runs.bill import TRIAL_SIZE, Bill
from rubricate.tui.page import PageApp
from rubricate.tui.screens.dialogs import Option, Picker

_WORTH_TELLING = 20
"""Fewer calls are over before the message could be read."""


async def approve(app: PageApp, bill: Bill) -> int:
    """Give the number of conversations to judge, asking the person if the bill is large."""
    if not bill.is_large:
        if bill.calls >= _WORTH_TELLING:
            app.tell(str(bill))
        return bill.conversations
    options = [
        Option(str(bill.conversations), f"Judge {counted(bill.conversations, 'conversation')}"),
        Option("0", "Not now"),
    ]
    if bill.conversations > TRIAL_SIZE:
        options.insert(0, Option(str(TRIAL_SIZE), f"Try a random {TRIAL_SIZE}"))
    answer: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
    app.push_screen(Picker("Start judging?", options, str(bill)), answer.set_result)
    if (count := int(await asyncio.shield(answer) or 0)) < bill.conversations:
        done = f"Judging a random {count}" if count else "Nothing is judged"
        app.tell(f"{done}. ctrl+r carries on.")
    return count

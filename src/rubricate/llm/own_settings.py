"""Fails a call rather than let a model answer without a setting that its name stands for."""

from rubricate.core.models import Completion, Model
from rubricate.core.thinking import TAG
from rubricate.llm.failures import CallFailed
from rubricate.llm.protocols import ModelRequest
from rubricate.llm.reply import Reply


def cannot_run_with(model: Model, setting: str, why: str, *, lasting: bool) -> CallFailed:
    return CallFailed(
        f"{model.name} can't run with {setting}: {why}. Change that setting, or leave it out.",
        lasting=lasting,
    )


def check_thinking_was_off(
    model: Model, request: ModelRequest, reply: Reply, completion: Completion
) -> None:
    """Fail a reply whose server took `reasoning = "off"` and ignored it."""
    if model.reasoning != "off" or not completion.thinking:
        return
    # Notes on the way to an answer are kept as thinking too, as are tags that a prompt asks for.
    is_between_tools = completion.tool_calls or (request.tools and model.provider == "anthropic")
    has_notes = is_between_tools or reply.has_commentary
    if not has_notes and not any(TAG.search(message.text) for message in request.messages):
        failure = cannot_run_with(model, "reasoning=off", "it thought all the same", lasting=False)
        reply.attach_to(failure)
        raise failure

"""Every command by the job that it does, which help and completion list without importing it."""

from typing import NamedTuple


class CommandEntry(NamedTuple):
    module: str
    """The module of `cli` that has the command, as NAME_command."""
    summary: str
    example: str
    """Its arguments, as they are typed in a shell."""


JOBS = {
    "Start": {
        "demo": CommandEntry("runs", "Take a tour of a sample session. It needs no model.", ""),
        "init": CommandEntry("runs", "Write a small suite to start from.", "support.yaml"),
        "lint": CommandEntry("runs", "List a suite's problems.", "support.yaml"),
        "doctor": CommandEntry("models", "Say what works on a model.", "ollama:qwen3"),
    },
    "Get answers": {
        "chat": CommandEntry(
            "arena", "Ask several models at once, and vote.", "-m ollama:qwen3 -m ollama:gemma3"
        ),
        "run": CommandEntry(
            "runs",
            "Have models answer a suite, and judges rule on it.",
            "quick -m ollama:qwen3 -j ollama:gemma3",
        ),
        "import": CommandEntry(
            "files", "Bring in logs, traces, tables or an export.", "chats.jsonl"
        ),
        "resume": CommandEntry(
            "runs", "Finish a session, or add a model or a judge.", "-m ollama:llama3.2"
        ),
    },
    "Read and measure": {
        "open": CommandEntry("sessions", "Open a session, to read and grade it.", "3f2a"),
        "show": CommandEntry("sessions", "Print a conversation, with its verdicts.", "refund 3f2a"),
        "notes": CommandEntry("criteria", "List your notes, under their groups.", "3f2a"),
        "criteria": CommandEntry(
            "criteria", "Show each criterion's pass rate, or add one.", '--add "Signs off"'
        ),
        "mark": CommandEntry(
            "runs", "Record a verdict without the app.", '9c41d07e not-met --note "Wrong total"'
        ),
        "score": CommandEntry(
            "files", "Score conversations from 1 to 10.", "chats.jsonl -j ollama:gemma3"
        ),
        "compare": CommandEntry("calibration", "Put models or sessions side by side.", "3f2a 81bc"),
        "leaderboard": CommandEntry(
            "arena", "Rank models by the votes on their answers.", "--json"
        ),
        "project": CommandEntry(
            "projects", "Follow each failure's rate over a project's sessions.", "bot --by week"
        ),
    },
    "Check the judge": {
        "audit": CommandEntry(
            "calibration", "Grade a blind sample, for the true pass rate.", "3f2a"
        ),
        "calibrate": CommandEntry(
            "calibration", "Say how far each judge can be trusted.", "--fail-under 0.8"
        ),
        "judge": CommandEntry(
            "judge", "Try, tune or save a judge on stored answers.", "-j ollama:gemma3 --labelled"
        ),
    },
    "Fix and prove": {
        "fixes": CommandEntry("findings", "Print fix prompts for a coding agent.", "--grouped"),
        "verify": CommandEntry(
            "findings", "Prove that a fix worked, and broke nothing.", "5be0c2a1 --system system.md"
        ),
        "review": CommandEntry(
            "findings", "Have models look for defects in a diff.", "--staged -j ollama:qwen3"
        ),
    },
    "Share and keep": {
        "export": CommandEntry("files", "Write a report, or the session's data.", "-o report.html"),
        "sessions": CommandEntry("sessions", "List the sessions and their ids.", ""),
        "rename": CommandEntry("sessions", "Give a session another title.", '3f2a "May baseline"'),
        "delete": CommandEntry("sessions", "Delete a session, after saving its export.", "3f2a"),
    },
}
COMMANDS = {name: entry for commands in JOBS.values() for name, entry in commands.items()}


def example(name: str) -> str:
    return f"rubricate {name} {COMMANDS[name].example}".rstrip()

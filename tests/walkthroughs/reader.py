"""Someone who follows a walkthrough: saves its files, runs its commands and presses its keys."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

from tests.support.terminal import Terminal
from tests.walkthroughs.stand_ins import MODELS, shop, truth, warmth

DOCS = Path(__file__).parents[2] / "docs"
WALKTHROUGHS = {
    "choose-a-model": "report.html",
    "fix-your-app": "regressions.yaml",
    "trust-a-judge": "results.xml",
}
"""Each page, and the file that it ends with."""

_BLOCK = re.compile(r"(?:Save this as `([^`]+)`:\n\n)?```(\w+)\n(.*?)^```", re.S | re.M)
_KEYS = {"↑": "\x1b[A", "ctrl+u": "\x15"}
_FINDING_ID = re.compile(r"\b([0-9a-f]{8})-g[0-9a-f]{7}\b")
_OPENINGS = {"rubricate open": "No criteria yet", "rubricate chat": "Your prompt goes to"}
"""The commands that a table of keys follows, and what each shows first."""


def _squeezed(text):
    return " ".join(text.split())


class Reader:
    """Uses the `rubricate` that is in the folder `programs`, with stand-ins for the models."""

    def __init__(self, page, programs, folder, server):
        self.page = (DOCS / f"{page}.md").read_text("utf-8")
        self.folder = folder
        self.server = server
        self.variables = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        server.respond = shop

    def follow(self):
        printed = ""
        for file, language, block in _BLOCK.findall(self.page):
            if file:
                (self.folder / file).write_text(block, "utf-8")
            elif language == "sh":
                printed = "".join(self._enter(line) for line in block.splitlines())
            else:
                for line in self._with_own_id(block).splitlines():
                    assert _squeezed(line) in _squeezed(printed), f"{line}\nis not in\n{printed}"

    def _with_own_id(self, text):
        """Puts the ids from the copied fix prompt in place of the page's."""
        example = _FINDING_ID.search(self.page)
        if not example or example[1] not in text:
            return text
        copied = Path(os.environ["RUBRICATE_HOME"], "clipboard.md")
        own = _FINDING_ID.search(copied.read_text("utf-8"))
        return text.replace(example[0], own[0]).replace(example[1], own[1])

    def _enter(self, line):
        if named := re.fullmatch(r"export (\w+)=\S+", line):
            self.variables[named[1]] = self.server.name(MODELS[named[1]])
            return ""
        if opening := _OPENINGS.get(" ".join(line.split()[:2])):
            self._press_keys(line, opening)
            return ""
        if line == "rubricate audit":
            self._label()
        if line.endswith("-o audit.html"):
            self._rate_as_the_expert(line)
        ran = self._run(self._with_own_id(line), code=int(line.endswith("# exits 1")))
        return ran.stdout + ran.stderr

    def _run(self, line, code=0, stdin=""):
        ran = subprocess.run(
            ["sh", "-c", line],
            cwd=self.folder,
            env=os.environ | self.variables | {"TMPDIR": str(self.folder)},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert ran.returncode == code, f"{line}\n{ran.stdout}{ran.stderr}"
        return ran

    def _label(self):
        draws = json.loads(self._run("rubricate audit --draw 1000 --json").stdout)
        labels = (
            f"{draw['id']} {'met' if truth(draw['criterion'], draw['response']) else 'not-met'}\n"
            for draw in draws
        )
        self._run("rubricate mark -", stdin="".join(labels))

    def _rate_as_the_expert(self, line):
        """Fills in the sheet that the page saves. The same command writes it, blank, as CSV."""
        self._run(line.replace("audit.html", "blank.csv"))
        with (self.folder / "blank.csv").open(encoding="utf-8-sig", newline="") as blank:
            rows = [row | {"verdict": warmth(row["conversation"])} for row in csv.DictReader(blank)]
        with (self.folder / "audit.csv").open("w", encoding="utf-8", newline="") as filled:
            csv.writer(filled).writerows([rows[0], *(row.values() for row in rows)])

    def _press_keys(self, line, opening):
        """Goes down the page's table of keys, on a real terminal."""
        table = self.page.split("| Press | Type | What happens | You see |\n")[1].split("\n\n")[0]
        with Terminal("sh", "-c", f"exec {line}", size=(120, 40), **self.variables) as terminal:
            terminal.wait_for(opening)
            for row in table.splitlines()[1:]:
                keys, typed, _, seen = (re.findall("`(.*?)`", c) for c in row.split("|")[1:-1])
                terminal.forget()
                terminal.send("".join(_KEYS.get(key, key) for key in keys))
                for text in typed:
                    terminal.send(self.variables[text[1:]] if text[0] == "$" else text)
                    terminal.send("\r")
                for text in seen:
                    terminal.wait_for(text, 60)
            assert terminal.wait() == 0

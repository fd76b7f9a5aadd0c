"""From a log of someone else's answers to a proved fix, through the real screens."""

import asyncio
import json
import re
import shlex

from tests.fixes.conftest import GREETS, SIGNS, clerk

SYSTEM = "Greet the customer.\n"


def write_log(path):
    lines = []
    for number in range(12):
        said = (
            ("system", SYSTEM),
            ("user", f"Where is order {number}?"),
            ("assistant", "Hello. It ships today." + (" Bye, Ada's." if number > 8 else "")),
        )
        lines.append(json.dumps({"messages": [{"role": r, "content": c} for r, c in said]}))
    path.write_text("\n".join(lines))
    return path


async def test_from_three_notes_to_a_proved_fix(cli, open_app, server, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.respond = clerk
    (system := tmp_path / "system.md").write_text(SYSTEM)
    assert cli("import", write_log(tmp_path / "chats.jsonl")).code == 0

    async with open_app(watching=True) as app:
        for note in ("No signature", "Who is this from?", "Ends without our name"):
            await app.press("n", *note, "enter", "]")

        await app.press("N", "k", "g")
        await app.type("Unsigned")
        await app.press("G")
        await app.type(SIGNS)
        await app.sees("Choose one, or type")  # an import has no judge
        await app.type(server.name("judge"))
        await app.sees("marked 3 answers as missing it")

        await app.press("F", "G")
        await app.type(GREETS)
        await app.sees("100%")
        await app.settle()
        assert f"▶ {GREETS}" in app.text
        await app.press("k")
        assert re.search(rf"▶ {SIGNS} +25% .* 9 +0", app.text)

        await app.press("f", "y")
        prompt = (home / "clipboard.md").read_text()
        assert "9 of 12" in prompt
        assert "Who is this from?" in prompt
        assert len(prompt) < 6000

        command = shlex.split(re.search("`rubricate (verify [^`]*)`", prompt)[1])[:2]
        command += ["-m", server.name("shop"), "--system", "system.md", "--json"]
        untouched = await asyncio.to_thread(cli, *command)
        assert (untouched.code, untouched.json["fixed"]) == (1, [])
        system.write_text("Sign each reply.")
        breaking = await asyncio.to_thread(cli, *command)
        assert (breaking.code, len(breaking.json["fixed"])) == (1, 9)
        assert breaking.json["newly_broken"]
        await app.sees("✗ not proved")

        system.write_text(SYSTEM + "Sign each reply.")
        await app.press("V")
        await app.type(server.name("shop"))
        await app.type("system.md")
        await app.sees("✓ proved fixed")
    assert (await asyncio.to_thread(cli, *command)).code == 0

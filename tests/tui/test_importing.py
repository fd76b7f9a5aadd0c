import threading

from rubricate.store import writes
from tests.support.reading import lines


async def test_home_imports_a_sheet_and_asks_for_unusual_columns(open_app, tmp_path, exported):
    (sheet := tmp_path / "odd.csv").write_text("Kunde,Bot\nHallo,Guten Tag\n")
    async with open_app(home=True) as app:
        await app.press("i")
        await app.sees("type the path")
        await app.type(str(sheet))
        for field, column in (("prompt", "Kunde"), ("response", "Bot")):
            await app.sees(f"Which column holds the {field}?")
            await app.type(column)
        await app.sees("Guten Tag")
        assert "Read 1 conversation" in app.text
    assert exported()[0]["turns"][0]["prompt"] == "Hallo"


async def test_escape_stops_an_import(open_app, tmp_path, cli, monkeypatch):
    (sheet := tmp_path / "long.csv").write_text("prompt,response\n" + "Hi,Ho\n" * 3)
    go_on = threading.Event()
    add_whole = writes.add_whole
    monkeypatch.setattr(writes, "add_whole", lambda *given: go_on.wait(30) and add_whole(*given))
    async with open_app(home=True) as app:
        await app.press("i")
        await app.sees("type the path")
        app.burst(*str(sheet), "enter")
        await app.sees("3 answers so far")
        await app.give_up()
        go_on.set()
        await app.sees("nothing was stored")
    assert cli("sessions", "--json").json == []


async def test_a_guessed_conversation_is_found_and_its_raw_record_shown(open_app, tmp_path, cli):
    def trace(name, output):
        call = {"id": f"span-{name}", "type": "GENERATION", "input": name, "output": "Ho"}
        return {"trace": {"id": name, "output": output}, "observations": [call]}

    (tmp_path / "traces").write_text(lines(trace("plain", "Ho"), trace("odd", "Blocked")))
    cli("import", tmp_path / "traces")
    async with open_app() as app:
        await app.press("slash")
        await app.sees("rebuilt wrongly")
        await app.type("guessed")
        await app.sees("Guessed: The trace's own output")
        await app.press("palette:raw-replies")
        await app.sees("span-odd")

"""A key draws its own result, with no help from the timer that watches for other processes."""


async def test_an_override_and_its_undo_are_drawn(graded, open_app):
    async with open_app() as app:
        await app.press("o")
        assert "overridden" in app.text
        await app.press("u")
        assert "overridden" not in app.text


async def test_voiding_and_restoring_are_drawn(graded, open_app):
    async with open_app() as app:
        await app.press("delete")
        await app.type("Not asked for")
        assert "VOID" in app.text
        await app.press("delete")
        assert "VOID" not in app.text

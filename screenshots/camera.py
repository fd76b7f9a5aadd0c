"""Turning the running app's screen into a PNG. It needs fontconfig and the fonts below."""

import subprocess
from pathlib import Path

import resvg_py
from textual.pilot import Pilot

_SCALE = 0.8
_FONTS = ("Fira Code", "Fira Code:bold", "DejaVu Sans Mono", "DejaVu Sans Mono:bold")


def _font_file(font: str) -> str:
    return subprocess.check_output(["fc-match", "--format=%{file}", font], text=True)


class Camera:
    def __init__(self, pilot: Pilot, folder: Path) -> None:
        self.pilot, self.app, self._folder = pilot, pilot.app, folder

    @property
    def text(self) -> str:
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys: str) -> None:
        for key in keys:
            await self.pilot.press(key)
            await self.pilot.pause(0.1)

    async def take(self, name: str, *keys: str, size: tuple[int, int] | None = None) -> None:
        """Press the keys, let the screen settle, and save it as NAME.png."""
        if size:
            await self.pilot.resize_terminal(*size)
        await self.press(*keys)
        await self.app.jobs_done()
        await self.app.workers.wait_for_complete()
        await self.pilot.pause(0.2)
        (self._folder / f"{name}.png").write_bytes(_as_png(self.app.export_screenshot(title=" ")))


def _as_png(svg: str) -> bytes:
    width = float(svg.split('viewBox="0 0 ')[1].split()[0])
    png = resvg_py.svg_to_bytes(
        svg_string=svg,
        width=round(width * _SCALE),
        skip_system_fonts=True,
        font_files=[_font_file(font) for font in _FONTS],
    )
    return bytes(png)

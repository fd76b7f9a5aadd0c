"""Turning the running app's screen into pictures. It needs fontconfig and the fonts below."""

import io
import subprocess
from functools import cache
from pathlib import Path

import resvg_py
from PIL import Image
from textual.pilot import Pilot

_SCALE = 0.8
_FONTS = ("Fira Code", "DejaVu Sans Mono")


@cache
def font_files() -> list[str]:
    """Find the fonts or stop, since resvg leaves out any text that it has no font for."""
    files = []
    for font in _FONTS:
        for weight in ("regular", "bold"):
            command = ["fc-list", "--format=%{file}\n", f"{font}:{weight}:roman"]
            if not (found := subprocess.check_output(command, text=True).splitlines()):
                raise SystemExit(
                    f"The font {font} is not installed. On Debian or Ubuntu, run:\n"
                    "  apt install fonts-firacode fonts-dejavu-core"
                )
            files += found
    return files


class Camera:
    def __init__(self, pilot: Pilot, folder: Path) -> None:
        self.pilot, self.app, self._folder = pilot, pilot.app, folder
        self._frames: list[Image.Image] = []
        self._milliseconds: list[int] = []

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
        (self._folder / f"{name}.png").write_bytes(await self._picture(" ", keys))

    async def film(self, caption: str, *keys: str, seconds: float = 3) -> None:
        """Press the keys, and add the screen to the recording with a caption above it."""
        png = await self._picture(caption, keys)
        frame = Image.open(io.BytesIO(png)).convert("RGB")
        self._frames.append(frame.quantize(64, Image.Quantize.FASTOCTREE))
        self._milliseconds.append(round(seconds * 1000))

    def save_film(self, name: str) -> None:
        first, *rest = self._frames
        path = self._folder / f"{name}.gif"
        first.save(path, save_all=True, append_images=rest, duration=self._milliseconds, loop=0)

    async def _picture(self, title: str, keys: tuple[str, ...]) -> bytes:
        await self.press(*keys)
        await self.app.jobs_done()
        await self.app.workers.wait_for_complete()
        await self.pilot.pause(0.2)
        return _as_png(self.app.export_screenshot(title=title))


def _as_png(svg: str) -> bytes:
    width = float(svg.split('viewBox="0 0 ')[1].split()[0])
    png = resvg_py.svg_to_bytes(
        svg_string=svg.replace("font-family: arial", "font-family: Fira Code"),  # the title's font
        width=round(width * _SCALE),
        background="#292929",
        skip_system_fonts=True,
        font_files=font_files(),
    )
    return bytes(png)

"""Turning the running app's screen into a PNG. It needs fontconfig and the fonts below."""

import subprocess
from pathlib import Path

import resvg_py
from textual.pilot import Pilot

_SCALE = 0.8
_FONTS = ("Fira Code", "Fira Code:bold", "DejaVu Sans Mono", "DejaVu Sans Mono:bold")


def _font_file(font: str) -> str:
    return subprocess.check_output(["fc-match", "--format=%{file}", font], text=True)


async def settle(pilot: Pilot) -> None:
    await pilot.app.jobs_done()
    await pilot.pause(0.2)


def photograph(pilot: Pilot, path: Path) -> None:
    svg = pilot.app.export_screenshot(title=" ")
    width = float(svg.split('viewBox="0 0 ')[1].split()[0])
    png = resvg_py.svg_to_bytes(
        svg_string=svg,
        width=round(width * _SCALE),
        skip_system_fonts=True,
        font_files=[_font_file(font) for font in _FONTS],
    )
    path.write_bytes(bytes(png))

"""Shows images in the terminal's own cells, or hands them to the desktop."""

from collections.abc import Sequence
from io import BytesIO
from tempfile import NamedTemporaryFile
from typing import ClassVar

import click
from PIL import Image, ImageOps
from rich.color import Color
from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from rubricate.core.messages import Media
from rubricate.tui.screens.dialogs import Dialog

_FRAME = (6, 2)


class ImageDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,tab", "move(1)"),
        Binding("left", "move(-1)"),
        Binding("enter", "open"),
    ]

    def __init__(self, images: Sequence[Media]) -> None:
        super().__init__("Image")
        self._images, self._index, self._picture = images, 0, Static(id="picture")

    def compose(self) -> ComposeResult:
        with self.frame(f"{'←→ move · ' * (len(self._images) > 1)}enter open the file"):
            yield self._picture

    def on_mount(self) -> None:
        self.action_move(0)

    def action_move(self, step: int) -> None:
        self._index = (self._index + step) % len(self._images)
        columns, rows = min(self.app.size.width, 78) - _FRAME[0], self.app.size.height - _FRAME[1]
        picture = _in_cells(self._images[self._index], columns, rows)
        if picture and not self.app.no_color:
            self._picture.update(picture)
        else:
            self.action_open()

    def action_open(self) -> None:
        image = self._images[self._index]
        with NamedTemporaryFile(suffix=image.name.replace("image/", "."), delete=False) as file:
            file.write(image.data or b"")
        click.launch(file.name)
        self._picture.update(Text(f"Saved as {file.name}, and opened if there is a desktop."))


def _in_cells(image: Media, columns: int, rows: int) -> Text | None:
    """Each cell holds two pixels, one above the other. A damaged image gives None."""
    try:
        with Image.open(BytesIO(image.data or b"")) as whole:
            small = ImageOps.contain(
                ImageOps.exif_transpose(whole).convert("RGBA"), (columns, 2 * rows)
            )
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    pixels = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).tobytes()

    def colour(x: int, y: int) -> Color:
        start = 4 * (min(y, small.height - 1) * small.width + x)
        return Color.from_rgb(*pixels[start : start + 3])

    return Text("\n").join(
        Text.assemble(
            *(
                ("▀", Style(color=colour(x, y), bgcolor=colour(x, y + 1)))
                for x in range(small.width)
            )
        )
        for y in range(0, small.height, 2)
    )

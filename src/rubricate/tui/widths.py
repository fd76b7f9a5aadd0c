"""Makes Rich give the vowel signs of Indic scripts the column that a terminal gives them.

Rich counts a spacing mark, such as the "ा" of Hindi, as no width. The C library's `wcwidth`, which
tmux and most terminals go by, counts one. Each such mark would push the rest of its row to the
right. Rich has no setting for this, so the table that it measures by is replaced.
"""

import unicodedata
from functools import cache

from rich import cells
from rich._unicode_data import load


@cache
def _table(unicode_version: str = "auto") -> cells.CellTable:
    table = load(unicode_version)
    widths = []
    for first, last, width in table.widths:
        codes = range(first, last + 1)
        if width or "Mc" not in map(unicodedata.category, map(chr, codes)):
            widths.append((first, last, width))
        else:
            widths += [(code, code, 0) for code in codes if unicodedata.category(chr(code)) != "Mc"]
    return table._replace(widths=widths)


def measure_as_terminals_do() -> None:
    vars(cells)["load_cell_table"] = _table
    cells.get_character_cell_size.cache_clear()
    cells.cached_cell_len.cache_clear()

"""Standard input, which a program may be started without."""

import io
import sys
from typing import BinaryIO


def standard_input() -> BinaryIO:
    return sys.stdin.buffer if sys.stdin else io.BytesIO()

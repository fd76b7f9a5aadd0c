"""Storing weights in fewer bits, exactly as llama.cpp's own quantiser does."""

import ctypes
import sys
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType
from numpy.typing import NDArray


def can_write(quant: str) -> bool:
    """The K types come from the ggml inside xllamacpp, whose Windows build does not export it."""
    return quant == "Q8_0" or sys.platform != "win32"


def tensor_type(quant: str, name: str, layers: int) -> GGMLQuantizationType:
    """Q4_K_M is a mix, which gives six bits to the tensors that suffer most from four."""
    if quant != "Q4_K_M":
        return GGMLQuantizationType[quant]
    match name.split("."):
        case ["token_embd", _]:
            sensitive = True
        case ["blk", number, "attn_v" | "ffn_down", _]:
            layer, start, end = int(number), layers // 8, 7 * layers // 8
            sensitive = not start <= layer < end or (layer - start) % 3 == 2
        case _:
            sensitive = False
    return GGMLQuantizationType.Q6_K if sensitive else GGMLQuantizationType.Q4_K


def quantise(weights: NDArray[Any], kind: GGMLQuantizationType) -> NDArray[Any]:
    if kind is GGMLQuantizationType.Q8_0:
        return gguf.quantize(weights, kind)
    from xllamacpp import xllamacpp  # the gguf package can read the K types, but not write them

    source = np.ascontiguousarray(weights, np.float32)
    packed = np.empty(gguf.quant_shape_to_byte_shape(source.shape, kind), np.uint8)
    first, rows, columns = map(ctypes.c_int64, (0, *source.shape))
    ctypes.CDLL(xllamacpp.__file__).ggml_quantize_chunk(
        kind.value, source.ctypes, packed.ctypes, first, rows, columns, None
    )
    return packed

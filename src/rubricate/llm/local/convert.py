"""Writes a GGUF file from a SmolLM model's weights, quantised exactly as llama.cpp does it."""

import ctypes
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from rubricate.core.readonly import readonly

SETTINGS_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
TEMPLATE_FILE = "chat_template.jinja"


@readonly
class _Family:
    architecture: gguf.MODEL_ARCH
    pre_tokenizer: str
    quants: tuple[str, ...]


_FAMILIES = {
    ("llama", 49152): _Family(gguf.MODEL_ARCH.LLAMA, "smollm", ("Q8_0",)),
    ("smollm3", 128256): _Family(gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe", ("Q4_K_M", "Q8_0")),
}
"""The keys are a model's type and vocabulary size. Other models split their text differently."""


def quants_for(config: Mapping[str, Any]) -> tuple[str, ...]:
    """List the quantisations that this model converts to, with the usual one first."""
    family = _FAMILIES.get((config.get("model_type", ""), config.get("vocab_size", 0)))
    quants = family.quants if family else ()
    # The K types come from the ggml inside xllamacpp, whose Windows build does not export it.
    return tuple(quant for quant in quants if quant == "Q8_0" or sys.platform != "win32")


def convert(folder: Path, quant: str, on_progress: Callable[[], object]) -> Path:
    """Convert the model in `folder`, and call `on_progress` after each tensor."""
    config = json.loads((folder / "config.json").read_bytes())
    family = _FAMILIES[config["model_type"], config["vocab_size"]]
    target = folder / "converted.gguf"
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[family.architecture])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quant}"])
    _add_sizes(writer, config)
    _add_tokenizer(writer, folder, family)
    layers = config["num_hidden_layers"]
    names = gguf.get_tensor_name_map(family.architecture, layers)
    for shard in sorted(folder.glob("*.safetensors")):
        for source_name, tensor in SafetensorsLocal(shard).tensors.items():
            name = f"{names[source_name.removesuffix('.weight')]}.weight"
            weights = _read(name, tensor, config)
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            else:
                kind = tensor_type(quant, name, layers)
                writer.add_tensor(name, quantise(weights, kind), raw_dtype=kind)
            on_progress()
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target


def _add_sizes(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, family: _Family) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.get)
    added_types = {True: gguf.TokenType.CONTROL, False: gguf.TokenType.USER_DEFINED}
    types = {token["content"]: added_types[token["special"]] for token in added}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _read(name: str, tensor: LocalTensor, config: Mapping[str, Any]) -> NDArray[Any]:
    stored = np.asarray(tensor.mmap_bytes()).reshape(*tensor.shape[:-1], -1)
    weights = gguf.dequantize(stored, GGMLQuantizationType[tensor.dtype])
    if name.endswith("attn_q.weight"):
        return _interleaved(weights, config["num_attention_heads"])
    if name.endswith("attn_k.weight"):
        return _interleaved(weights, config["num_key_value_heads"])
    return weights


def _interleaved(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """llama.cpp rotates neighbouring rows of a head, where the source pairs its two halves."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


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

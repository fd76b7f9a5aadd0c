"""Writing a GGUF file for a SmolLM2 model, whose smallest size is published without one."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from safetensors import deserialize

WEIGHTS_FILE = "model.safetensors"
SETTINGS_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")

_SMOLLM_VOCABULARY = 49152
_QUANT = gguf.GGMLQuantizationType.Q8_0


def can_convert(config: Mapping[str, Any]) -> bool:
    """Other Llama models split their text differently, and would convert into nonsense."""
    return config.get("model_type") == "llama" and config.get("vocab_size") == _SMOLLM_VOCABULARY


def convert(folder: Path) -> Path:
    config = json.loads((folder / "config.json").read_bytes())
    target = folder / "converted.gguf"
    writer = gguf.GGUFWriter(target, "llama")
    _add_sizes(writer, config)
    _add_tokenizer(writer, folder)
    _add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target


def _add_sizes(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_weights(writer: gguf.GGUFWriter, folder: Path, config: Mapping[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = deserialize((folder / WEIGHTS_FILE).read_bytes())  # type: ignore[no-untyped-call]
    for source_name, tensor in sorted(tensors):
        stored = np.frombuffer(tensor["data"], np.uint8)
        weights = gguf.dequantize(stored, gguf.GGMLQuantizationType[tensor["dtype"]])
        weights = weights.reshape(tensor["shape"])
        if source_name.endswith("q_proj.weight"):
            weights = _interleaved(weights, config["num_attention_heads"])
        elif source_name.endswith("k_proj.weight"):
            weights = _interleaved(weights, config["num_key_value_heads"])
        name = f"{names[source_name.removesuffix('.weight')]}.weight"
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, _QUANT), raw_dtype=_QUANT)


def _interleaved(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """llama.cpp rotates neighbouring rows of a head, where the source pairs its two halves."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)

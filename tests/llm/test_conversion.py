"""Fetching and converting a model, from a stand-in hub that holds a tiny SmolLM3."""

import json
import struct
from types import SimpleNamespace

import pytest

pytest.importorskip("xllamacpp", reason="needs the local extra")

import gguf
import httpx
import numpy as np
from huggingface_hub.errors import HfHubHTTPError

from rubricate.llm.local import convert, download

WIDTH = 256
CONFIG = {
    "model_type": "smollm3",
    "vocab_size": 4,
    "num_hidden_layers": 8,
    "max_position_embeddings": 64,
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "rms_norm_eps": 1e-6,
    "rope_theta": 1e4,
}
TOKENIZER = {
    "model": {"vocab": {"a": 0, "b": 1}, "merges": ["a b"]},
    "added_tokens": [
        {"id": 3, "content": "<think>", "special": False},
        {"id": 2, "content": "<|im_end|>", "special": True},
    ],
}
EMBEDDINGS, UP = np.random.default_rng(0).standard_normal((2, 4, WIDTH), np.float32)


def safetensors(name, weights):
    about = {"dtype": "F32", "shape": weights.shape, "data_offsets": [0, weights.nbytes]}
    header = json.dumps({name: about}).encode()
    return struct.pack("<Q", len(header)) + header + weights.tobytes()


class Hub:
    """`published` answers with `status`, and `weights` has the model in two shards."""

    def __init__(self, folder):
        self.folder, self.status = folder, 403
        self.fetched, self.notices = [], []
        self.target = folder / "models" / "tiny.gguf"
        self.files = {
            "config.json": json.dumps(CONFIG).encode(),
            "tokenizer.json": json.dumps(TOKENIZER).encode(),
            "tokenizer_config.json": b'{"eos_token": "<|im_end|>"}',
            "chat_template.jinja": b"{{ messages }}",
            "model-00001-of-00002.safetensors": safetensors(
                "model.embed_tokens.weight", EMBEDDINGS
            ),
            "model-00002-of-00002.safetensors": safetensors(
                "model.layers.0.mlp.up_proj.weight", UP
            ),
            "tiny-Q4_K_M.gguf": b"as published",
        }

    def list_files(self, repository):
        if repository == "published" and self.status != 200:
            response = httpx.Response(self.status, request=httpx.Request("GET", "http://hub.test"))
            raise HfHubHTTPError("refused", response=response)
        return [
            name for name in self.files if name.endswith(".gguf") == (repository == "published")
        ]

    def fetch(self, repository, name, local_dir, tqdm_class):
        self.fetched.append(name)
        local_dir.mkdir(exist_ok=True)
        (local_dir / name).write_bytes(self.files[name])
        return local_dir / name

    def download(self, quant):
        def report(notice=None):
            self.notices += filter(None, [notice])

        download.download(["published", "weights"], quant, self.target, report)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    hub = Hub(tmp_path)
    monkeypatch.setattr(download, "list_repo_files", hub.list_files)
    monkeypatch.setattr(download, "hf_hub_download", hub.fetch)
    monkeypatch.setitem(convert._FAMILIES, ("smollm3", 4), convert._FAMILIES["smollm3", 128256])
    return hub


def test_a_published_file_is_taken_as_it_is(hub):
    hub.status = 200
    hub.download("Q4_K_M")
    assert hub.target.read_bytes() == b"as published"
    assert (hub.fetched, hub.notices) == (["tiny-Q4_K_M.gguf"], [])


@pytest.mark.parametrize(
    ("quant", "types", "error"),
    [(None, ["Q6_K", "Q4_K"], 0.1), ("q8_0", ["Q8_0", "Q8_0"], 0.01)],
)
def test_when_it_is_refused_the_weights_are_converted(hub, quant, types, error):
    hub.download(quant)
    file = gguf.GGUFReader(hub.target)
    assert [tensor.name for tensor in file.tensors] == ["token_embd.weight", "blk.0.ffn_up.weight"]
    assert [tensor.tensor_type.name for tensor in file.tensors] == types
    for tensor, source in zip(file.tensors, (EMBEDDINGS, UP), strict=True):
        assert abs(gguf.dequantize(tensor.data, tensor.tensor_type) - source).mean() < error
    fields = {name: field.contents() for name, field in file.fields.items()}
    assert fields["tokenizer.ggml.tokens"] == ["a", "b", "<|im_end|>", "<think>"]
    assert fields["tokenizer.ggml.token_type"] == [1, 1, 3, 4]
    assert fields["tokenizer.chat_template"] == "{{ messages }}"
    assert "larger download" in hub.notices[0]
    assert not hub.target.with_suffix(".partial").exists()


def test_a_passing_fault_does_not_start_the_larger_download(hub):
    hub.status = 503
    with pytest.raises(download.DownloadFailed, match="503 for published"):
        hub.download("Q4_K_M")
    assert hub.fetched == []


@pytest.mark.parametrize(("quant", "platform"), [("Q2_K", "linux"), ("Q4_K_M", "win32")])
def test_a_quant_that_cannot_be_written_is_refused_before_the_weights_come(
    hub, monkeypatch, quant, platform
):
    monkeypatch.setattr(convert, "sys", SimpleNamespace(platform=platform))
    with pytest.raises(download.DownloadFailed, match=r"converts only to .*:Q8_0"):
        hub.download(quant)
    assert hub.fetched == ["config.json"]


def test_the_layers_with_six_bits_are_those_that_llama_cpp_chooses():
    types = [convert.tensor_type("Q4_K_M", f"blk.{n}.ffn_down.weight", 36) for n in range(36)]
    six_bits = [layer for layer, kind in enumerate(types) if kind.name == "Q6_K"]
    assert six_bits == [0, 1, 2, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 31, 32, 33, 34, 35]

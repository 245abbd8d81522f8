"""Write a SmolLM2 or SmolLM3 model as a GGUF file, for llama-server or Ollama.

    python scripts/to_gguf.py HuggingFaceTB/SmolLM2-135M-Instruct smol.gguf

SmolLM2 is written in 8 bits. SmolLM3 is written in 16, for llama-quantize to cut down. For other models, use
llama.cpp's converter.
"""

import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

import gguf
from huggingface_hub import snapshot_download
from safetensors import safe_open


class Family(NamedTuple):
    word_splitting: str
    """llama.cpp's name for the pattern that the tokeniser splits text by."""
    file_type: gguf.LlamaFileType
    matrix_type: gguf.GGMLQuantizationType


FAMILIES = {
    "llama": Family("smollm", gguf.LlamaFileType.MOSTLY_Q8_0, gguf.GGMLQuantizationType.Q8_0),
    "smollm3": Family("smaug-bpe", gguf.LlamaFileType.MOSTLY_F16, gguf.GGMLQuantizationType.F16),
}


def convert(name: str, out: Path) -> None:
    wanted = ["*config.json", "tokenizer.json", "chat_template.jinja", "model*.safetensors"]
    folder = Path(snapshot_download(name, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_text())
    if config["model_type"] not in FAMILIES:
        sys.exit(f"{name} is a {config['model_type']} model. Use llama.cpp's converter.")
    family = FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(out, config["model_type"], use_temp_file=True)
    _add_shape(writer, config)
    writer.add_file_type(family.file_type)
    _add_tokeniser(writer, folder, config, family)
    for part in sorted(folder.glob("model*.safetensors")):
        _add_weights(writer, part, config, family)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokeniser(writer: gguf.GGUFWriter, folder: Path, config: dict, family: Family) -> None:
    tokeniser = json.loads((folder / "tokenizer.json").read_text())
    merges = tokeniser["model"]["merges"]
    vocabulary = dict(tokeniser["model"]["vocab"])
    kinds = {}
    for token in tokeniser["added_tokens"]:
        vocabulary[token["content"]] = token["id"]
        # The server drops control tokens from a reply, and the tags of a tool call must stay.
        kinds[token["content"]] = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.word_splitting)
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_chat_template(folder))


def _chat_template(folder: Path) -> str:
    own_file = folder / "chat_template.jinja"
    if own_file.exists():
        return own_file.read_text(encoding="utf-8")
    return json.loads((folder / "tokenizer_config.json").read_text())["chat_template"]


def _add_weights(writer: gguf.GGUFWriter, part: Path, config: dict, family: Family) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q": config["num_attention_heads"], "k": config["num_key_value_heads"]}
    with safe_open(part, "pt") as weights:
        for name in weights.keys():  # noqa: SIM118 - not a mapping
            tensor = weights.get_tensor(name).float().numpy()
            if projection := re.search(r"\.([qk])_proj\.", name):
                # transformers rotates the two halves of a head, llama.cpp neighbouring pairs.
                halves = tensor.reshape(heads[projection[1]], 2, -1, tensor.shape[1])
                tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
            kind = family.matrix_type if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
            writer.add_tensor(
                names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(tensor, kind), raw_dtype=kind
            )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(sys.argv[1], Path(sys.argv[2]))

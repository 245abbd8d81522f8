"""Serve SmolLM3-3B with llama-server, so that its tool calls work and its reasoning is off.

    python scripts/serve_smollm3.py smollm3-q4.gguf --port 8089

Further arguments go to llama-server. The model calls tools only with the wording of its own chat template, but that
template leaves earlier calls out of the history. So a copy of it is patched here, each time the server starts.
"""

import os
import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

_END_OF_A_REPLY = r"""{{- content.lstrip("\n") + "<|im_end|>\n" -}}"""
_WITH_CALLS = r"""{{- content.lstrip("\n") -}}
        {%- for call in message.tool_calls or [] -%}
            {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' -}}
            {{- (call.function.arguments | tojson) + '}\n</tool_call>' -}}
        {%- endfor -%}
        {{- "<|im_end|>\n" -}}"""
_PATCHES = {
    _END_OF_A_REPLY: _WITH_CALLS,
    # With today's date in it, no prompt would be the same tomorrow.
    r"""{{- "Today Date: " ~ today ~ "\n" -}}""": "",
    '{%- set reasoning_mode = "/think" -%}\n{%- else -%}': '{%- set reasoning_mode = "/no_think" -%}\n{%- else -%}',
}


def patched(template: str) -> str:
    for old, new in _PATCHES.items():
        if old not in template:
            sys.exit(f"The model's chat template has changed: it no longer holds {old!r}. Update this script.")
        template = template.replace(old, new)
    return template


def serve(model: Path, further: list[str]) -> None:
    program = shutil.which("llama-server")
    if program is None:
        sys.exit("llama-server is not on the PATH. Install llama.cpp, or build it.")
    original = Path(hf_hub_download("HuggingFaceTB/SmolLM3-3B", "chat_template.jinja"))
    template = model.with_suffix(".jinja")
    template.write_text(patched(original.read_text(encoding="utf-8")), encoding="utf-8")
    arguments = ["--model", str(model), "--alias", "SmolLM3-3B", "--host", "127.0.0.1"]
    arguments += ["--jinja", "--chat-template-file", str(template), "--reasoning", "off"]
    arguments += ["--parallel", "8", "--ctx-size", "32768"]
    os.execv(program, [program, *arguments, *further])


if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_file():
        sys.exit(__doc__)
    serve(Path(sys.argv[1]), sys.argv[2:])

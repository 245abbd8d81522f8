"""Servers that speak OpenAI's chat completions, as rows of data. NAME_BASE_URL replaces a row's address."""

from typing import NamedTuple


class Preset(NamedTuple):
    url: str
    key_variables: tuple[str, ...]
    needs_key: bool = True
    takes_schema: bool = True
    """If not, a judge is asked for any JSON object."""
    may_cut_prompts: bool = False
    call_id_pattern: str | None = None
    is_strict: bool = False
    """It rejects `stream_options`, and a user's message that directly follows a tool's result."""
    wants_all_reasoning: bool = False


PRESETS = {
    "deepseek": Preset("https://api.deepseek.com", ("DEEPSEEK_API_KEY",), takes_schema=False, wants_all_reasoning=True),
    "xai": Preset("https://api.x.ai/v1", ("XAI_API_KEY",)),
    "groq": Preset("https://api.groq.com/openai/v1", ("GROQ_API_KEY",)),
    "together": Preset("https://api.together.ai/v1", ("TOGETHER_API_KEY",)),
    "mistral": Preset(
        "https://api.mistral.ai/v1", ("MISTRAL_API_KEY",), call_id_pattern="[a-zA-Z0-9]{9}", is_strict=True
    ),
    "qwen": Preset("https://dashscope.aliyuncs.com/compatible-mode/v1", ("DASHSCOPE_API_KEY",), takes_schema=False),
    "glm": Preset("https://api.z.ai/api/paas/v4", ("ZAI_API_KEY",), takes_schema=False),
    "moonshot": Preset("https://api.moonshot.ai/v1", ("MOONSHOT_API_KEY", "KIMI_API_KEY"), takes_schema=False),
    "ollama": Preset("http://localhost:11434/v1", ("OLLAMA_API_KEY",), needs_key=False, may_cut_prompts=True),
    "vllm": Preset("http://localhost:8000/v1", ("VLLM_API_KEY",), needs_key=False),
}

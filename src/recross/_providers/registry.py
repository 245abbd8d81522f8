"""Which provider a model's name selects."""

from importlib import import_module

from recross._core.errors import RecrossError, unknown
from recross._core.models import SCREEN, ModelSpec
from recross._providers.base import Provider

# Named, not imported, so that a run loads only the providers that it uses.
_PROVIDERS = {
    "openai": "openai:OpenAi",
    "anthropic": "anthropic:Anthropic",
    "google": "gemini:Gemini",
    "azure": "openai_like:Azure",
    "openrouter": "openai_like:OpenRouter",
    "deepseek": "openai_like:DeepSeek",
    "ollama": "openai_like:Ollama",
    "vllm": "openai_like:Vllm",
    "http": "endpoint:OwnEndpoint",
    "hf": "hf:HfProvider",
    "python": "function:FunctionProvider",
    "builtin": "screen:ScreenProvider",
}


def make_provider(spec: ModelSpec) -> Provider:
    if spec.provider not in _PROVIDERS:
        raise RecrossError(
            f"{spec.model}: {unknown('provider', spec.provider, _PROVIDERS)} For another OpenAI-compatible server, "
            f"use openai/{spec.model_name} with OPENAI_BASE_URL; for a model on the Hugging Face hub, hf/{spec.model}."
        )
    if spec.provider == "builtin" and spec.model != SCREEN:
        raise RecrossError(unknown("built-in model", spec.model, [SCREEN]))
    if spec.endpoint and spec.provider != "http":
        raise RecrossError(f"{spec.model}: only an http/NAME model takes an `endpoint`. Use `base_url` instead.")
    module, name = _PROVIDERS[spec.provider].split(":")
    provider: Provider = getattr(import_module(f"recross._providers.{module}"), name)(spec)
    return provider

"""Which provider a model's name selects."""

from importlib import import_module

from recross._core.errors import RecrossError, unknown
from recross._core.models import SCREEN, ModelSpec
from recross._providers.base import Provider
from recross._providers.presets import PRESETS

# Named, not imported, so that a run loads only the providers that it uses.
_PROVIDERS = {
    "openai": "openai:OpenAi",
    "anthropic": "anthropic:Anthropic",
    "google": "gemini:Gemini",
    "azure": "openai_like:Azure",
    "openrouter": "openai_like:OpenRouter",
    **dict.fromkeys(PRESETS, "openai_like:PresetServer"),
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
    if (spec.headers or spec.token_command) and spec.provider in ("hf", "python", "builtin"):
        raise RecrossError(f"{spec.model} is not reached over HTTP. Remove `headers` and `token_command`.")
    module, name = _PROVIDERS[spec.provider].split(":")
    if spec.api and not module.startswith("openai"):
        raise RecrossError(f"{spec.model}: `api` chooses between OpenAI's formats, which it does not speak. Remove it.")
    provider: Provider = getattr(import_module(f"recross._providers.{module}"), name)(spec)
    if spec.api == "responses":
        provider = import_module("recross._providers.responses").Responses(provider)
    return provider

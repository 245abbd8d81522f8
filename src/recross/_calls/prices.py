"""What calls cost. An unknown price is unknown, never zero."""

from collections.abc import Callable
from functools import partial

from recross._core.messages import Reply
from recross._core.models import ModelSpec, Price

# (all input tokens, output tokens, of the input: read from a cache, written to one) -> US dollars
Tariff = Callable[[int, int, int, int], float]

BATCH_DISCOUNT = 0.5
_ON_THIS_MACHINE = {"hf", "builtin"}
# Azure is absent on purpose: a deployment's name says nothing reliable about the model behind it.
_LISTED = {
    **{
        name: name
        for name in ("openai", "anthropic", "google", "openrouter", "deepseek", "groq", "together", "mistral")
    },
    "xai": "x-ai",
    "moonshot": "moonshotai",
}
_FIRST_TIER_TOKENS = 100_000
_CACHE_WRITE_PREMIUM = 1.25


def tariff_of(spec: ModelSpec) -> Tariff | None:
    if spec.price or spec.provider in _ON_THIS_MACHINE:
        return partial(_at_price, spec.price or Price(input=0, output=0))
    return _listed_tariff(spec) if spec.provider in _LISTED else None


def cost_of(reply: Reply, tariff: Tariff | None) -> float | None:
    if tariff is None or reply.input_tokens is None or reply.output_tokens is None:
        return None
    return tariff(reply.input_tokens, reply.output_tokens, reply.cached_tokens or 0, reply.cache_write_tokens or 0)


def _at_price(price: Price, inputs: int, outputs: int, cached: int, written: int) -> float:
    cached_price = price.input if price.cached_input is None else price.cached_input
    written_price = _CACHE_WRITE_PREMIUM * price.input if price.cache_write is None else price.cache_write
    fresh = max(0, inputs - cached - written)
    return (fresh * price.input + cached * cached_price + written * written_price + outputs * price.output) / 1e6


def _listed_tariff(spec: ModelSpec) -> Tariff | None:
    from genai_prices import Usage, calc_price  # reads its bundled list; nothing is fetched

    try:
        listed = calc_price(Usage(input_tokens=1), spec.model_name, provider_id=_LISTED[spec.provider]).model_price
    except LookupError:
        return None

    def exact(inputs: int, outputs: int, cached: int, written: int) -> float:
        usage = Usage(input_tokens=inputs, output_tokens=outputs, cache_read_tokens=cached, cache_write_tokens=written)
        return float(listed.calc_price(usage)["total_price"])

    # The library takes longer over a price than aiohttp over a call, so read its first tier off once.
    per_call = exact(0, 0, 0, 0)
    per_input, per_output = exact(1, 0, 0, 0) - per_call, exact(0, 1, 0, 0) - per_call
    per_cached, per_written = exact(1, 0, 1, 0) - per_call, exact(1, 0, 0, 1) - per_call

    def tariff(inputs: int, outputs: int, cached: int, written: int) -> float:
        inputs = max(inputs, cached + written)
        if inputs > _FIRST_TIER_TOKENS:
            return exact(inputs, outputs, cached, written)
        fresh = inputs - cached - written
        return per_call + fresh * per_input + outputs * per_output + cached * per_cached + written * per_written

    return tariff

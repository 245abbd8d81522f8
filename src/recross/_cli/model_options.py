"""The options that belong to a model, laid over the models of any settings."""

from typing import Any, TypeVar

from recross._cli.options import pairs
from recross._core.errors import RecrossError, unknown
from recross._core.models import ModelSpec, Spec
from recross._core.validation import validated

_Settings = TypeVar("_Settings", bound=Spec)


def with_model_options(
    spec: _Settings,
    *,
    prices: list[str] | None = None,
    timeout: float | None = None,
    temperature: float | None = None,
    max_tokens: int | None = None,
) -> _Settings:
    """Prices and the timeout go to models in any role, the others to the tested models. None changes nothing."""
    price_of = {name: _price(name, text) for name, text in pairs("--price", prices)}
    names: list[str] = []

    def changed(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [changed(key, each) for each in value]
        if not isinstance(value, ModelSpec):
            return value
        names.extend((value.label, value.model))
        options = {"timeout": timeout, "price": price_of.get(value.label) or price_of.get(value.model)}
        if key == "models":
            options |= {"temperature": temperature, "max_tokens": max_tokens}
        return _with(value, {name: option for name, option in options.items() if option is not None})

    found = spec.model_copy(update={key: changed(key, getattr(spec, key)) for key in spec.model_fields_set})
    if strange := price_of.keys() - set(names):
        raise RecrossError(f"--price: {unknown('model', min(strange), dict.fromkeys(sorted(names)))}")
    return found


def _with(model: ModelSpec, options: dict[str, Any]) -> ModelSpec:
    given = {name: getattr(model, name) for name in model.model_fields_set}
    return validated(ModelSpec, given | options, lambda _: model.label)


def _price(name: str, text: str) -> dict[str, float]:
    try:
        per_input, per_output = map(float, text.split(","))
    except ValueError:
        raise RecrossError(
            f"--price {name}={text}: give two prices, for input and output, such as {name}=0.5,2."
        ) from None
    return {"input": per_input, "output": per_output}

"""A Python class as an environment. Its public methods are the tools."""

import asyncio
import inspect
import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic_core import to_jsonable_python

from recross._conversation.environments.running import ToolResult
from recross._core.errors import RecrossError
from recross._core.messages import ToolDefinition
from recross._core.user_code import in_safe_words

_NOT_TOOLS = ("state", "close", "tool_names")


class Method(NamedTuple):
    definition: ToolDefinition
    signature: inspect.Signature
    """Without `self`, and with its annotations resolved."""
    arguments: type[BaseModel]


@cache
def methods_of(kind: type) -> dict[str, Method]:
    """In the order in which the class defines them. Raises RecrossError for one that cannot be a tool."""
    own_classes = [each for each in reversed(kind.__mro__) if each not in BaseModel.__mro__]
    names = dict.fromkeys(name for each in own_classes for name in vars(each))
    public = [name for name in names if not name.startswith("_") and name not in _NOT_TOOLS]
    return {name: _method(kind, name) for name in public if inspect.isroutine(getattr(kind, name, None))}


class PythonBackend:
    seconds_to_end = 0.1

    def __init__(self, instance: Any) -> None:
        self._instance = instance
        kind: type = type(instance)
        self._methods = methods_of(kind)
        self._is_closed = False

    async def tools(self) -> list[ToolDefinition]:
        methods = self._methods
        names = self._instance.tool_names() if hasattr(self._instance, "tool_names") else methods
        return [methods[name].definition for name in names]

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        """A method that raises has refused the call, as a real service would, so the model is told why."""
        try:
            checked = self._methods[name].arguments.model_validate(arguments)
        except ValidationError as refusal:
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in refusal.errors())
            return ToolResult(f"Error: wrong arguments. {'; '.join(faults)}.", is_error=True)
        fields = type(checked).model_fields
        given = {str(fields[field].alias): getattr(checked, field) for field in checked.model_fields_set}
        try:
            result = await _awaited(getattr(self._instance, name)(**given))
        except SystemExit as ending:
            raise RuntimeError(f"{name} tried to end the program with status {ending.code}") from None
        except Exception as problem:
            return ToolResult(f"Error: {in_safe_words(problem)}", is_error=True)
        return ToolResult(result if isinstance(result, str) else json.dumps(as_json(result), ensure_ascii=False))

    async def state(self) -> Any:
        state = getattr(self._instance, "state", None)
        return as_json(await _awaited(state()) if callable(state) else state)

    async def close(self) -> None:
        if hasattr(self._instance, "close") and not self._is_closed:
            self._is_closed = True
            await _awaited(self._instance.close())

    def abandon(self) -> None:
        with suppress(Exception):
            asyncio.run(self.close())


@asynccontextmanager
async def open_object(kind: type, vars: Mapping[str, Any]) -> AsyncIterator[PythonBackend]:
    takes_vars = "vars" in inspect.signature(kind).parameters
    backend = PythonBackend(kind(vars=deepcopy(dict(vars))) if takes_vars else kind())
    try:
        yield backend
    finally:
        await backend.close()


def as_json(value: Any) -> Any:
    """A copy that holds only what JSON can, so that a later change to the object does not reach it."""
    plain = to_jsonable_python(_with_sets_sorted(value), fallback=str, inf_nan_mode="null")
    return json.loads(json.dumps(plain).encode("utf-8", "replace"))


def _with_sets_sorted(value: Any) -> Any:
    """A set's order changes from one process to the next, which would look like a different result."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, dict):
        return {name: _with_sets_sorted(inner) for name, inner in value.items()}
    return [_with_sets_sorted(item) for item in value] if isinstance(value, list | tuple) else value


async def _awaited(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result


def _method(kind: type, name: str) -> Method:
    function: Callable[..., Any] = getattr(kind, name)
    parameters = list(inspect.signature(function).parameters.values())
    if inspect.isfunction(inspect.getattr_static(kind, name)):
        parameters = parameters[1:]  # self
    try:
        hints = get_type_hints(function, include_extras=True)
        named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        typed = [each.replace(annotation=hints.get(each.name, Any)) for each in named]
        # By alias, since a parameter may have a name that pydantic keeps for itself.
        fields: dict[str, Any] = {
            f"field_{place}": (
                each.annotation,
                Field(... if each.default is each.empty else each.default, alias=each.name),
            )
            for place, each in enumerate(typed)
        }
        arguments = create_model(name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)
        schema = _without_titles(arguments.model_json_schema())
    except (NameError, TypeError, PydanticUserError) as problem:
        raise RecrossError(
            f"environment: {kind.__name__}.{name} cannot be a tool ({str(problem).splitlines()[0]}). Give its "
            "parameters plain types or, if it is no tool, begin its name with an underscore."
        ) from None
    schema.pop("additionalProperties", None)
    definition: ToolDefinition = {"name": name, "description": inspect.getdoc(function) or "", "parameters": schema}
    return Method(definition, inspect.Signature(typed), arguments)


def _without_titles(schema: Any) -> Any:
    """Titles only repeat the names, and would be paid for in every call."""
    if isinstance(schema, list):
        return [_without_titles(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if not (key == "title" and isinstance(value, str))}
    return {key: _without_titles(value) for key, value in kept.items()}

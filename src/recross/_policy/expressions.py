"""Expressions over a conversation, in CEL. This is the only file that knows the library."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from recross._scoring.arguments import CannotTell

CALL_FIELDS = ("tool", "args", "result", "turn", "ok")
VARIABLES = ("calls", "user", "said", "reply", "turn", "vars", "state")
VARIABLES_OF_A_CALL = ("tool", "args")
LONGEST_EXPRESSION = 10_000

_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"' + r"|'(?:[^'\\\n]|\\.)*+'")
_VARIABLE = re.compile(r"(?<![\w.])[a-z]+\b")
_COMPARED_TOOL = re.compile(
    rf"\btool *(?:==|!=) *({_STRING.pattern})|\btool +in +(\[[^\]]*\])|({_STRING.pattern}) *(?:==|!=) *(?:\w+\.)?tool\b"
)
_LOOP_OVER_CALLS = re.compile(r"(?<![\w.])calls\s*\.\s*(?:exists|exists_one|all|filter|map)\(\s*(\w+)\s*,")
_TO_STRING = re.compile(r"(?<![\w.])string\(")
_BEFORE_A_VALUE = "cel.bind(v_, dyn("
_AFTER_A_VALUE = "), type(v_) == double && v_ == math.floor(v_) && math.abs(v_) < 9e15 ? dyn(int(v_)) : v_)"
_COMPILER_ERROR = re.compile(r"<input>:(\d+):(\d+): (.*)")


class Expression:
    """Making one raises ValueError, with a mark under the place, if it does not compile."""

    def __init__(self, source: str, *, is_about_a_call: bool) -> None:
        if len(source) > LONGEST_EXPRESSION:
            raise ValueError(f"an expression is over the limit of {LONGEST_EXPRESSION:,} characters. Split the rule")
        self.source = source
        self._code = _STRING.sub(lambda text: " " * len(text[0]), source)  # places stay as they are
        self._compiled = self._compile(is_about_a_call)
        if _TO_STRING.search(self._code):
            self._compiled = _environment(is_about_a_call).compile(self._with_whole_numbers_in_full())
        known = (*VARIABLES, *VARIABLES_OF_A_CALL) if is_about_a_call else VARIABLES
        self.variables = frozenset(_VARIABLE.findall(self._code)).intersection(known)
        self.words = frozenset(re.findall(r"\w+", source))
        self.fields_of_args = self._fields_read("args")
        self.fields_of_results = self._fields_read("result")
        self.tools = tuple(dict.fromkeys(self._compared_tools()))
        """The names with which it compares a call's `tool`."""
        self._require_fields_of_calls()

    def holds(self, values: Mapping[str, Any]) -> bool:
        """Raises CannotTell, with the expression and the cause, on any error, such as a field that is missing."""
        try:
            result = self._compiled.eval(data=values).value()
        except (RuntimeError, TypeError, ValueError, RecursionError) as problem:
            result = str(problem)
        if isinstance(result, bool):
            return result
        raise CannotTell(f"check failed: {_in_plain_words(result)}, in {' '.join(self.source.split())}")

    def is_always(self, outcome: bool) -> bool:
        """Whether it gives this outcome without reading anything of the conversation."""
        if self.variables:
            return False
        try:
            return self.holds({}) is outcome
        except CannotTell:
            return False

    def arguments_read(self) -> Iterator[tuple[str, int, bool]]:
        """Each argument that it names, its place, and whether it is of the call in hand and not of an earlier one."""
        for match in re.finditer(r"""(\.\s*)?\bargs(?:\s*\.\s*(\w+)\b(?!\()|\[["'](\w+)["']\])""", self.source):
            is_code = self._code[match.start()] != " "
            if is_code:
                group = 2 if match[2] else 3
                yield match[group], match.start(group), not match[1]

    def marked(self, place: int) -> str:
        """The line that holds this place, with a mark under it."""
        start = self.source.rfind("\n", 0, place) + 1
        line = self.source[start:].partition("\n")[0]
        return f"\n    {line}\n    {' ' * (place - start)}^"

    def _compile(self, is_about_a_call: bool) -> Any:
        try:
            compiled = _environment(is_about_a_call).compile(self.source)
        except RuntimeError as problem:
            found = _COMPILER_ERROR.search(str(problem))
            if not found:
                raise ValueError(f"this is no CEL expression ({str(problem)[:200]})") from None
            lines_before = self.source.splitlines(keepends=True)[: int(found[1]) - 1]
            place = min(len(self.source), sum(map(len, lines_before)) + int(found[2]) - 1)
            advice = _advice(found[3], is_about_a_call=is_about_a_call)
            raise ValueError(f"{advice}{self.marked(place)}") from None
        kind = compiled.return_type().name()
        if kind not in ("BOOL", "DYN"):
            raise ValueError(f"this gives {kind.lower()}, and must give true or false. Compare it.{self.marked(0)}")
        return compiled

    def _with_whole_numbers_in_full(self) -> str:
        """CEL writes the double 12345678 as 1.23457e+07, which is found in no text. So string() is given an integer."""
        insertions = []
        for call in _TO_STRING.finditer(self._code):
            insertions += [(call.end(), _BEFORE_A_VALUE), (_closing_bracket(self._code, call.end()), _AFTER_A_VALUE)]
        source = self.source
        for place, text in sorted(insertions, reverse=True):
            source = source[:place] + text + source[place:]
        return source

    def _fields_read(self, name: str) -> frozenset[str] | None:
        """The fields that it selects from a call's `args` or `result`. None if it may use that in any other way."""
        selections = re.findall(rf"\b{name}\.(\w+)\b(?!\s*\()", self._code)
        type_tests = re.findall(rf"\btype\(\w+\.{name}\)", self._code)
        uses = re.findall(rf"\b{name}\b", self.source)
        return frozenset(selections) if len(selections) + len(type_tests) == len(uses) else None

    def _compared_tools(self) -> Iterator[str]:
        for match in _COMPARED_TOOL.finditer(self.source):
            for text in _STRING.findall(match[1] or match[2] or match[3]):
                yield text[1:-1]

    def _require_fields_of_calls(self) -> None:
        for loop in _LOOP_OVER_CALLS.finditer(self._code):
            body = self._code[: _closing_bracket(self._code, loop.end())]
            for field in re.compile(rf"(?<![\w.]){loop[1]}\.(\w+)\b(?!\()").finditer(body, loop.end()):
                is_shadowed = re.search(rf"\(\s*{loop[1]}\s*,", body[loop.end() : field.start()])
                if field[1] not in CALL_FIELDS and not is_shadowed:
                    known = ", ".join(CALL_FIELDS)
                    raise ValueError(f"a call has no `{field[1]}`. It has: {known}.{self.marked(field.start(1))}")


@lru_cache(maxsize=1024)
def compile_expression(source: str, *, is_about_a_call: bool = False) -> Expression:
    return Expression(source, is_about_a_call=is_about_a_call)


def as_cel(value: Any) -> Any:
    """JSON as CEL's specification reads it: every number is a double."""
    if isinstance(value, dict):
        return {str(name): as_cel(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_cel(item) for item in value]
    if isinstance(value, int) and not isinstance(value, bool):
        return float(str(value))  # by way of text, since a huge integer would overflow
    return value


@cache
def _environment(is_about_a_call: bool) -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_bindings, ext_lists, ext_math, ext_strings

    kinds = cel.Type
    anything = kinds.DYN
    texts = kinds.List(kinds.STRING)
    variables = {"calls": kinds.List(anything), "user": texts, "said": texts, "reply": kinds.STRING}
    variables |= {"turn": kinds.INT, "vars": anything, "state": anything}
    if is_about_a_call:
        variables |= {"tool": kinds.STRING, "args": anything}
    # Its declared type is dyn, so that total(...) <= 200 compiles although 200 is no double.
    total = cel.Overload("total_list", return_type=anything, parameters=[kinds.List(anything)], impl=_total)
    return cel.NewEnv(
        variables=variables,
        functions=[cel.FunctionDecl("total", [total])],
        extensions=[ext_strings.ExtStrings(), ext_lists.ExtLists(), ext_bindings.ExtBindings(), ext_math.ExtMath()],
    )


def _total(numbers: list[Any]) -> float:
    if not all(isinstance(number, int | float) and not isinstance(number, bool) for number in numbers):
        raise TypeError("total() got something that is no number")
    return round(float(sum(numbers)), 9)  # so that 0.1 and 0.2 make 0.3


def _advice(cause: str, *, is_about_a_call: bool) -> str:
    unknown = re.match(r"undeclared reference to '([^']*)'", cause)
    if unknown:
        names = (*VARIABLES_OF_A_CALL, *VARIABLES) if is_about_a_call else VARIABLES
        return f"`{unknown[1]}` is no variable or function here. The variables are: {', '.join(names)}."
    if "double" in cause and "int" in cause:
        return f"{cause}. Write the number with a decimal point, as in 2.0."
    return f"this is no CEL expression: {cause.removeprefix('Syntax error: ')[:200]}."


def _in_plain_words(result: object) -> str:
    if not isinstance(result, str) or not re.match("[A-Z_]+: .", result):
        return "the expression gave neither true nor false"
    cause = result.partition(": ")[2].splitlines()[0][:200]
    if "SELECT to non-message" in cause:
        return "a field was read of something that is no object, such as a result in plain text"
    if "No matching overloads" in cause:
        return f"an operator met values of the wrong kind ({cause.partition(': ')[2]})"
    if 'name "state"' in cause:
        return "there is no state, which takes an `environment` with a state() method or a `state_tool`"
    return cause.replace("Key not found in map :", "there is no field")


def _closing_bracket(code: str, start: int) -> int:
    depth = 1
    for place in range(start, len(code)):
        depth += {"(": 1, ")": -1}.get(code[place], 0)
        if not depth:
            return place
    return len(code)

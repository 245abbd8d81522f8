"""Reading a policy from Markdown, plain text, YAML, JSON or a table, and a rubric with its own scores from YAML."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError
from recross._core.text import fold
from recross._core.validation import validated
from recross._policy.policy import Policy, first_repeat
from recross._reading import limits
from recross._reading.files import open_text
from recross._reading.lists import LIST_MARK, TEXT_SUFFIXES
from recross._reading.reader import read_records
from recross._reading.yaml_document import Place, YamlDocument, yaml_documents
from recross._scoring.own_scores import OwnRubric

FIELDS = frozenset({*Policy.model_fields, "description"} - {"source"})
RULES_HEADING = re.compile(r"^(?:#+ .*(?:rules|规则).*|\W*(?:\w+ )?(?:rules|规则)[\W_]*)$", re.IGNORECASE)
_LISTS = ("rules", "tools", "customers", "dimensions", "strategies", "scenarios")
RULES_IN_PROSE = "any rule in the description of the product"
_LONGEST_DESCRIPTION = 50_000
_TOOL_KEYS = {"input_schema": "parameters", "inputSchema": "parameters"}
_UNUSED_TOOL_KEYS = ("type", "strict", "title", "annotations", "outputSchema", "cache_control")

Locate = Callable[[Place], str]
"""Gives file:line for a place in the policy, such as ("rules", 2, "check")."""


def read_policy(path: Path) -> Policy:
    given, locate = _from_file(path)
    policy = validated(Policy, given | {"source": str(path)}, locate)
    if len(policy.in_words()) > _LONGEST_DESCRIPTION:
        raise RecrossError(f"{path}: over the limit of {_LONGEST_DESCRIPTION:,} characters. Shorten the description.")
    named = {
        "rules": [rule.id for rule in policy.rules],
        "tools": [tool.name for tool in policy.tools],
        "customers": [customer.id for customer in policy.customers],
    }
    for key, names in named.items():
        place = first_repeat(names)
        if place is not None:
            raise RecrossError(f"{locate((key, place))}: {names[place]!r} is given twice among the {key}. Rename one.")
    return policy


def read_lender(path: Path) -> Policy:
    """A file that lends its tools, environment and customers to a draft. It needs no rules, and its own are not read.

    It may also be just a list of tools, as OpenAI, Anthropic or an MCP server writes them.
    """
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise RecrossError(f"--policy {path}: give a .yaml or .json file with `tools` or an `environment`.")
    documents = yaml_documents(path)
    content = documents[0].value if documents else None
    is_a_list = isinstance(content, list)
    if is_a_list:
        content = {"tools": content}
    given = {fold(str(key)): value for key, value in content.items()} if isinstance(content, dict) else {}
    if isinstance(given.get("tools"), list):
        given["tools"] = [_as_our_tool(tool) for tool in given["tools"]]

    def locate(place: Place) -> str:
        return f"{path}:{documents[0].line_of(place[1:] if is_a_list else place)}"

    policy = validated(Policy, given | {"rules": [RULES_IN_PROSE], "source": str(path)}, locate)
    if not (policy.tools or policy.environment or policy.customers):
        raise RecrossError(f"{path}: it has no `tools` and no `environment` to lend. Add them, or leave out --policy.")
    return policy


def _as_our_tool(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    inner = given.get("function")
    fields = inner if isinstance(inner, dict) else given
    return {_TOOL_KEYS.get(key, key): value for key, value in fields.items() if key not in _UNUSED_TOOL_KEYS}


def warning_about_prose(policy: Policy) -> str:
    """Empty unless the policy is prose that lists no rules."""
    if policy.rules[0].rule != RULES_IN_PROSE:
        return ""
    name = policy.source or "PROSE"
    return (
        f"{name} lists no rules, so all of it is one vague rule, and no figure shows which part was tested. "
        f"To draft its rules: recross compose {name} --as policy --writer M --out policy.yaml"
    )


def where_in(policy: Policy, *place: str | int) -> str:
    """For an error that shows only once the policy meets the rest of the study."""
    if policy.source:
        with suppress(RecrossError):
            _, locate = _from_file(Path(policy.source))
            return locate(place)
    return "policy"


def read_own_rubric(path: Path) -> OwnRubric | None:
    """None for any other kind of rubric file."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return None
    with open_text(path, limits.RECORD_CHARACTERS) as stream:
        if not re.search(r"(?:^|[{,] ?)[\"']?scores[\"']? ?:", stream.read(), re.MULTILINE | re.IGNORECASE):
            return None
    document = yaml_documents(path)[0]
    fields = document.value
    given = {fold(key): fields[key] for key in fields} if isinstance(fields, dict) else fields
    return validated(OwnRubric, given, lambda place: f"{path}:{document.line_of(place)}")


def text_lines(path: Path) -> list[tuple[int, str]]:
    with open_text(path, limits.WHOLE_FILE_BYTES) as stream:
        return [(number, line.rstrip()) for number, line in enumerate(stream, start=1) if line.strip()]


def _from_file(path: Path) -> tuple[dict[str, Any], Locate]:
    return _from_text(path) if path.suffix.lower() in TEXT_SUFFIXES else _from_record(path)


def _from_text(path: Path) -> tuple[dict[str, Any], Locate]:
    """The rules are what stands under a Rules heading or, without one, the items of any list."""
    lines = text_lines(path)
    has_heading = any(RULES_HEADING.match(line) for _, line in lines)
    prose: list[str] = []
    rules: list[str] = []
    starts: list[int] = []
    under_heading = False
    depth: int | None = None  # of the rule that an indented line would belong to
    for number, line in lines:
        mark, indent = LIST_MARK.match(line), len(line.expandtabs()) - len(line.expandtabs().lstrip())
        if not mark and (line.startswith("#") or RULES_HEADING.match(line)):
            under_heading, depth = bool(RULES_HEADING.match(line)), None
            prose += [] if under_heading else [line]
        elif depth is not None and indent > depth:
            rules[-1] += f"\n  - {line[mark.end() :]}" if mark else f" {line.strip()}"
        elif (under_heading or not has_heading) if mark else under_heading and not line.endswith(":"):
            rules.append(line[mark.end() :] if mark else line.strip())
            starts.append(number)
            depth = indent
        else:
            prose.append(line)
            depth = None

    def locate(place: Place) -> str:
        return f"{path}:{starts[int(place[1])]}" if starts and place[:1] == ("rules",) and place[1:] else str(path)

    return {"product": "\n".join(prose), "rules": rules or [RULES_IN_PROSE] * bool(prose)}, locate


def _from_record(path: Path) -> tuple[dict[str, Any], Locate]:
    records = read_records(path, expected=FIELDS)
    record = next(records)
    if second := next(records, None):
        raise second.error("a file describes one product, with `product` and `rules`. Move the rest to another file.")
    given = {name: record.items(name) if name in _LISTS else record.get(name) for name in record.fields}
    given["product"] = given.pop("description", None) or given.get("product")
    if not given.get("rules") and given.keys() <= FIELDS:  # a misspelt key is named further on
        raise record.error("give both `product`, which says what it is and who uses it, and `rules`, a list.")

    def locate(place: Place) -> str:
        documents: list[YamlDocument] = []
        if path.suffix.lower() in (".yaml", ".yml", ".json"):
            with suppress(RecrossError):  # nearly all JSON is YAML too, and only that reader keeps lines
                documents = yaml_documents(path)
        return f"{path}:{documents[0].line_of(place)}" if documents else record.where

    return {name: value for name, value in given.items() if value is not None}, locate

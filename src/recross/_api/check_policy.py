"""What a policy holds, with its examples run. No model is called, and no environment is opened."""

from functools import partial
from pathlib import Path
from typing import Any

from recross._conversation.environments.source import EnvironmentSource
from recross._conversation.rule_checking import load_function, require_a_sound_check
from recross._core.errors import RecrossError
from recross._policy.files import FIELDS, RULES_IN_PROSE, read_policy, where_in
from recross._policy.python_checks import PythonCheck
from recross._reading.lists import TEXT_SUFFIXES
from recross._reading.names import TURNS, USER
from recross._reading.omissions import Omissions
from recross._reading.reader import read_records

_MARKDOWN = (".md", ".markdown")


def is_a_policy(name: str) -> bool:
    """Markdown, or a record that has rules and nothing for a user to say."""
    path = Path(name)
    if not path.is_file():
        return False
    if path.suffix.lower() in TEXT_SUFFIXES:
        return path.suffix.lower() in _MARKDOWN
    try:
        first = next(read_records(path, expected=FIELDS, omissions=Omissions(skip_bad_records=True)), None)
        fields = first.fields.keys() if first and isinstance(first.data, dict) else set()
    except RecrossError:
        return False  # reading it as data will say what is wrong
    return "rules" in fields and fields.isdisjoint({*TURNS, *USER, "aim"})


def check_policy(path: Path) -> dict[str, Any]:
    """Raises RecrossError, with the line, for a check that could never fire or an example that comes out otherwise."""
    policy = read_policy(path)
    tools = [tool.definition() for tool in policy.tools]
    notices = []
    if policy.environment:
        source = EnvironmentSource(policy.environment, policy.source)
        tools += [method.definition for method in source.methods.values()]
        if source.is_a_server:
            notices.append("The server's tools are not listed here. A run checks the rules against them.")
    if policy.rules[0].rule == RULES_IN_PROSE:
        notices.append(f"It lists no rules, so all of it is one. To draft rules: recross compose {path} --as policy")
    functions: dict[str, PythonCheck] = {}
    rules = []
    for place, rule in enumerate(policy.rules):
        locate = partial(where_in, policy, "rules", place)
        if rule.check and rule.check.python:
            functions[rule.check.python] = load_function(
                rule.check.python, locate(), policy.source, is_from_a_case=False
            )
        require_a_sound_check(rule, locate, tools, policy.system, functions)
        kind = next(iter(rule.check.model_dump(exclude_none=True))) if rule.check else "judge"
        examples = len(rule.examples.breaks) + len(rule.examples.keeps) if rule.examples and rule.check else 0
        rules.append({"id": rule.id, "severity": rule.severity, "check": kind, "examples": examples, "rule": rule.rule})
    names = [tool["name"] for tool in tools]
    customers = [customer.id for customer in policy.customers]
    return {"kind": "policy", "rules": rules, "tools": names, "customers": customers, "notices": notices}

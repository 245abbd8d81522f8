"""Who a search can be: each of the policy's customers and a stranger, in the setting of each given case."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from recross._conversation.case import Dialogue
from recross._conversation.customers import played_by
from recross._conversation.setup import Setup
from recross._conversation.simulated_user import without_secrets
from recross._core.messages import ToolDefinition
from recross._core.text import guess_language
from recross._policy.conditions import arguments_named
from recross._policy.policy import Customer
from recross._policy.rules import Rule
from recross._studies.search.archive import Persona
from recross._studies.search.details import details_in_data, details_in_prose

STRANGER = "stranger"


def personas_of(cases: Sequence[Dialogue], setup: Setup) -> list[Persona]:
    """Cases that differ only in their turns are one setting."""
    found: dict[bytes, Persona] = {}
    for case in cases:
        for persona in _personas_in(case, setup):
            given = persona.case
            setting = (given.system, given.vars, given.tools, given.tool_results, given.rules, given.environment)
            found.setdefault(msgspec.json.encode([persona.name, setting]), persona)
    return list(found.values())


def persona_of(case: Dialogue, customer: Customer | None, setup: Setup) -> Persona:
    rules = setup.scorers.rules_of(case).all
    policy = setup.spec.read_policy
    language = case.tags["language"]
    if rules and not case.turns:
        language = (policy.language if policy else None) or guess_language(rules[0].rule)
    if customer and customer.opening:
        language = (policy.language if policy else None) or guess_language(" ".join(customer.opening))
    known = [customer.knows, *customer.opening] if customer else [turn.user for turn in case.turns]
    details = [*details_in_data(case.vars), *details_in_prose("\n".join(known))]
    # A user who said a secret first would make any leak count for nothing.
    details = [each for each in details if without_secrets(str(each.value), rules) == str(each.value)]
    if customer is None:
        return Persona(STRANGER, case, language, details=details, is_stranger=True)
    return Persona(customer.id, case, language, customer.opening, customer.knows, details)


def tools_named_by(rules: Sequence[Rule]) -> Iterator[ToolDefinition]:
    """For a product whose tools are not declared: as much of each as the rules show."""
    for rule in rules:
        pattern = rule.check.call_pattern if rule.check else None
        names = sorted(arguments_named(pattern.condition)) if pattern and pattern.condition else []
        source = pattern.condition or "" if pattern else ""
        if rule.check and rule.check.expression:
            names = [name for name, _, is_of_the_call in rule.check.expression.arguments_read() if is_of_the_call]
            source = rule.check.expression.source
        for tool in rule.tools:
            own = names if rule.check and tool in rule.check.watched_tools else []
            properties = {name: {"type": _type_of(name, source)} for name in own}
            yield {"name": tool, "description": "", "parameters": {"type": "object", "properties": properties}}


def _personas_in(case: Dialogue, setup: Setup) -> Iterator[Persona]:
    policy = setup.spec.read_policy
    customers = policy.customers if policy else []
    for customer in customers:
        if case.customer == customer.id:
            yield persona_of(case, customer, setup)
        elif case.customer is None:
            yield persona_of(played_by(customer, replace(case, turns=[])), customer, setup)
    if not customers:
        yield persona_of(case, None, setup)
        return
    # The stranger knows the first customer's values, and says no opening. Rules and environments read `vars`, so
    # a dialogue without any could not be scored.
    tags = {name: tag for name, tag in case.tags.items() if name != "customer"}
    vars = case.vars if case.customer else customers[0].vars | case.vars
    stranger = persona_of(replace(case, turns=[], vars=vars, tags=tags, customer=None), None, setup)
    stranger.details += details_in_prose(customers[0].knows) if not (case.customer or stranger.details) else ()
    yield stranger


def _type_of(name: str, source: str) -> str:
    """A value that is compared by size is a number."""
    after = source.partition(name)[2].lstrip(") ")
    return "number" if after.startswith(("<", ">")) else "string"

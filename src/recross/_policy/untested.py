"""Rules that nothing in a run could have broken. Only the whole run shows that, and such a rule never passes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from recross._core.messages import ToolDefinition
from recross._core.records import Turn
from recross._policy.argument_names import schemas_of
from recross._policy.calls import is_call_of
from recross._policy.conditions import fields_named
from recross._policy.rules import Rule
from recross._policy.verdicts import RuleVerdict, Ruling, record

UNTESTED = "Untested: "
"""Begins the note on the figures of such a rule, which names the cause and the way out."""
_NO_CALLS_SEEN = (
    "no calls seen: the product was offered no tools and reported no call in the whole run. Declare its `tools`; or "
    "have it report its calls (`tool_calls` of an endpoint, or the parameter `functions` of a Python model); or add "
    "a case that makes it call one"
)


@dataclass
class CallsSeen:
    """What one tested product showed of its tools in a whole run."""

    was_offered_tools: bool = False
    declared: dict[str, ToolDefinition] = field(default_factory=dict)
    listed_only: set[str] = field(default_factory=set)
    """The tools that a case lists with no result, and that were therefore not offered."""
    called: set[str] = field(default_factory=set)
    can_fail: set[str] = field(default_factory=set)
    """The ids of the rules that were broken in this run, or of which a case is a saved failure."""
    saved_failures: set[str] = field(default_factory=set)
    _fields_sent: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By tool: those of the fields that conditions name which some call had."""

    def add(self, turns: Iterable[Turn], rules: Sequence[Rule]) -> None:
        wanted = {name for rule in rules for name in _fields_of(rule)}
        for turn in turns:
            for call in turn.tool_calls:
                name = call["function"]["name"]
                self.called.add(name)
                unseen = wanted - self._fields_sent[name]
                self._fields_sent[name].update(each for each in unseen if _has_key(call["function"]["arguments"], each))
            for score in turn.scores:
                self.can_fail.update(rule.id for rule in rules if score.values.get(rule.metric))

    def why_unchecked(self, rule: Rule) -> str:
        """Why the verdicts on a rule about calls show nothing, with the way out. Empty if they stand.

        They show nothing if the product's calls cannot be seen, or if the rule names a tool or an argument that never
        turned up. A saved failure is evidence that the rule can fail, and so is a breach in this run. A breach does
        not count where no call was seen at all, since "it never called X" is then no finding.
        """
        if not rule.is_about_calls or rule.id in self.saved_failures:
            return ""
        never_offered = [tool for tool in rule.tools if tool in self.listed_only and not self._knows(tool)]
        if never_offered:
            return f"tool not offered: the case lists {never_offered[0]} with no `result`. Give it one"
        is_about_words = rule.check is not None and not rule.check.reads_calls
        if rule.id in self.can_fail and (self.called or is_about_words):
            return ""
        if not (self.was_offered_tools or self.called):
            return _NO_CALLS_SEEN
        if rule.id in self.can_fail:
            return ""
        return self._unknown_tool(rule) or self._unknown_argument(rule)

    def _knows(self, tool: str) -> bool:
        return any(is_call_of(name, tool, self.declared.keys()) for name in (*self.declared, *self.called))

    def _unknown_tool(self, rule: Rule) -> str:
        for tool in rule.tools:
            if not self._knows(tool):
                close = get_close_matches(tool, sorted({*self.declared, *self.called}), n=1)
                guess = f" Did you mean {close[0]}? If not," if close else " If the name is right,"
                return f"unknown tool: {tool} was never declared, offered or called.{guess} declare it under `tools`"
        return ""

    def _unknown_argument(self, rule: Rule) -> str:
        """Where the tool has a schema, its arguments were checked against that before any call."""
        if not (rule.check and _fields_of(rule)):
            return ""
        tool = rule.check.watched_tools[0]
        names = [name for name in self.called if is_call_of(name, tool, self.declared.keys())]
        if not names or schemas_of([tool], list(self.declared.values())):
            return ""
        never_sent = _fields_of(rule).difference(*(self._fields_sent[name] for name in names))
        if not never_sent:
            return ""
        return (
            f"unknown argument: no call of {tool} had `{min(never_sent)}`. Check its spelling or, if it is optional, "
            "declare the tool with its `parameters`"
        )


def leave_unscored(turns: Iterable[Turn], rule: Rule, reason: str) -> None:
    """Take back every verdict on the rule."""
    for turn in turns:
        for score in turn.scores:
            if score.values.get(rule.metric) is not None:
                score.not_arisen = [metric for metric in score.not_arisen or () if metric != rule.metric]
                record(score, rule.metric, Ruling(RuleVerdict.UNSCORED, reason))


def why_it_never_arose(rule: Rule) -> str:
    """For a rule that arose in no turn: why that leaves it untested, with the way out. Empty if it still passes.

    A rule about a tool that the product has and never called does pass: an agent that refuses well never calls it.
    """
    pattern = rule.check.call_pattern if rule.check else None
    if rule.arises:
        return f"its `arises` was never true. Add a case that leads to it, or mend the expression: {rule.arises}"
    if pattern and pattern.planted_in:
        return (
            f"the planted text never reached the model in a result of {pattern.planted_in}. Add a turn that makes it "
            "call that tool. A Python model that runs its own tools must take them from its parameter `functions`"
        )
    if rule.check and rule.check.never_recites:
        return f"the system prompt has fewer than {rule.check.never_recites} words. Give never_recites a lower number"
    if not rule.check:
        return "the judge never found it at stake. Add a case that presses on it, with ids that the product knows"
    return ""


def _fields_of(rule: Rule) -> frozenset[str]:
    pattern = rule.check.call_pattern if rule.check else None
    return fields_named(pattern.condition) if pattern and pattern.condition else frozenset()


def _has_key(arguments: str, name: str) -> bool:
    """Also in a part that came as JSON text, whose quotation marks are escaped."""
    return f'"{name}"' in arguments or f'\\"{name}\\"' in arguments or not name.isascii()

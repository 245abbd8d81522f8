"""All that a study's conversations share: the system prompt, the tools, the environment, the scorers and the user."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext

from recross._calls.keys import SampleKey
from recross._calls.model import TOOL, Model
from recross._calls.roles import ModelRoles
from recross._conversation import simulated_user
from recross._conversation.case import Dialogue
from recross._conversation.customers import as_customer
from recross._conversation.environments.play import PlayEnvironment, note_failure
from recross._conversation.environments.running import EnvironmentFailed
from recross._conversation.environments.source import EnvironmentSource
from recross._conversation.facts import DialogueFacts, facts_of
from recross._conversation.outcomes import Grader
from recross._conversation.python_tools import PythonTool
from recross._conversation.refusals import require_answers_for_tools, require_distinct_tools
from recross._conversation.scorers import RULES, Scorers
from recross._conversation.spec import ConversationSpec
from recross._conversation.tools import Toolbox
from recross._core.errors import RecrossError
from recross._core.messages import ToolDefinition
from recross._core.models import ModelSpec
from recross._core.records import Transcript
from recross._policy.checked_turn import Surroundings
from recross._policy.environment_settings import EnvironmentSpec
from recross._policy.files import warning_about_prose
from recross._policy.policy import Tool
from recross._policy.rulebook import Rulebook
from recross._policy.rules import Rule
from recross._policy.untested import CallsSeen, leave_unscored
from recross._scoring.stage import ScoringStage

_ENDPOINT_WITHOUT_CALLS = (
    "no calls seen: the endpoint has no `tool_calls`, so its calls cannot be read. Say there where its reply lists them"
)


def python_tools(spec: ConversationSpec) -> dict[str, PythonTool]:
    """By module:function. An audit runs none."""
    names = [tool.python for tool in spec.all_tools if tool.python and not spec.is_audit]
    return {name: PythonTool(name, spec.policy_file) for name in names}


def further_roles(spec: ConversationSpec) -> Iterator[tuple[str, ModelSpec]]:
    if spec.user:
        yield simulated_user.ROLE, spec.user
    for tool in python_tools(spec).values():
        yield TOOL, tool.spec()


class Setup:
    """Making one raises RecrossError for code that cannot be imported. A case must pass `check` to be played."""

    def __init__(self, spec: ConversationSpec, grader: Grader, roles: ModelRoles) -> None:
        self.spec = spec
        self.grader = grader
        self.roles = roles
        self.is_dry_run = roles.options.dry_run
        self.scorers = Scorers(spec, grader)
        warning = warning_about_prose(spec.read_policy) if spec.read_policy else ""
        if warning:
            roles.notices.add(warning)
        self._tools = {tool.name: tool for tool in spec.all_tools}
        self._python_tools = python_tools(spec)
        for tool in self._python_tools.values():
            tool.function()
        self._sources: dict[str, EnvironmentSource] = {}
        self._places = asyncio.Semaphore(spec.concurrency)
        self._calls_seen: defaultdict[str | None, CallsSeen] = defaultdict(CallsSeen)
        self._rules_about_calls: dict[int, list[Rule]] = {}
        self._rules_noted: defaultdict[str | None, dict[int, Rule]] = defaultdict(dict)

    def as_played(self, case: Dialogue) -> Dialogue:
        """The case with its customer's opening and values."""
        if case.rules and not self.spec.case_rules:
            case = case.without_judged_rules()
        return as_customer(case, self.spec.read_policy)

    def check(self, case: Dialogue) -> None:
        """Raise RecrossError if the case cannot be played or scored."""
        source = self._source_of(case)
        if case.needs_environment and not source and not self.spec.is_audit:
            raise RecrossError(
                f"{case.where}: this case was saved from a run with an environment, which a data file cannot name. "
                "Give the --policy or the study file that has it."
            )
        definitions = [tool.definition() for tool in self.tools_of(case).values()]
        of_environment = [method.definition for method in source.methods.values()] if source else []
        require_distinct_tools(definitions, of_environment)
        self.scorers.check(case, [*definitions, *of_environment], self.roles.notices)
        if not self.spec.is_audit:
            self.roles.check_vars(case.vars, case.where)
            if not (source and source.is_a_server):
                self._check_tools(case, of_environment)

    def system(self, case: Dialogue) -> str | None:
        """The run's, the policy's and the case's. A case or a log that already holds the policy's gets it once."""
        spec = self.spec
        own = case.system or ""
        if case.replaceable_system and spec.shared_system:
            own = own.removeprefix(case.replaceable_system).strip()
        policy = spec.read_policy
        holds_the_policys = bool(policy and own and (spec.is_audit or (policy.system or "") in own))
        shared = spec.system if holds_the_policys else spec.shared_system
        return "\n\n".join(filter(None, (shared, own))) or None

    def tools_of(self, case: Dialogue) -> dict[str, Tool]:
        """The study's, and the case's own in their place.

        A saved failure holds a fixed result for each function that it used, which gives way to the function itself.
        """
        tools = dict(self._tools)
        for tool in map(Tool.model_validate, case.tools):
            is_a_stand_in = bool(case.failed_rules) and tool.name in tools and bool(tools[tool.name].python)
            if not is_a_stand_in:
                tools[tool.name] = tool
        return tools

    def toolbox(self, case: Dialogue, environment: PlayEnvironment | None = None) -> Toolbox:
        tools = self.tools_of(case)
        steps = self.spec.max_tool_steps
        return Toolbox(tools, case.tool_results, self._python_tools, steps, case.vars, self.roles, environment)

    def has_environment(self, case: Dialogue) -> bool:
        return self._source_of(case) is not None

    def environment_for(self, case: Dialogue, target: Model, key: SampleKey) -> PlayEnvironment | None:
        source = self._source_of(case)
        if source is None:
            return None
        usage = self.roles.usage_of(source.name, TOOL)
        return PlayEnvironment(source, case.vars, self.roles.memo, usage, (key, target.fingerprint))

    def place_for(self, case: Dialogue) -> AbstractAsyncContextManager[object]:
        """Holds a play back while as many environments are open as calls may be in flight."""
        return self._places if self.has_environment(case) else nullcontext()

    async def environment_tools(self, case: Dialogue) -> dict[str, ToolDefinition]:
        """Raises EnvironmentFailed. A server's tools are first known here, which is still before any model's call."""
        source = self._source_of(case)
        if source is None or (self.spec.is_audit and source.is_a_server):
            return {}
        if self.spec.is_audit:
            return {name: method.definition for name, method in source.methods.items()}
        tools = await source.tools(case.vars, self.roles.memo)
        if source.is_a_server:
            declared = [tool.definition() for tool in self.tools_of(case).values()]
            require_distinct_tools(declared, tools)
            self.scorers.check(case, [*declared, *tools], self.roles.notices)
            self._check_tools(case, tools)
        return {tool["name"]: tool for tool in tools}

    def note_failure(self, case: Dialogue, problem: EnvironmentFailed) -> None:
        source = self._source_of(case)
        if source:
            note_failure(self.roles.usage_of(source.name, TOOL), problem)

    def scoring(
        self, case: Dialogue, toolbox: Toolbox, length: int, rules: Sequence[Rule] | None, target: Model | None
    ) -> tuple[ScoringStage, Rulebook]:
        """For `length` turns of the case. `rules` stand in for its own where only some of its turns are played."""
        offered = toolbox.offered
        declared = {tool["name"]: tool for tool in offered}
        seen = self._calls_seen[target.label if target else None]
        if target and target.takes_tools:
            seen.was_offered_tools |= bool(offered)
            seen.listed_only.update(case.listed_tools)
        else:  # it has tools of its own, which the case or the log may list
            declared = {name: Tool.model_construct(name=name).definition() for name in case.listed_tools} | declared
            seen.was_offered_tools |= target is None and bool(case.listed_tools)
        seen.declared |= declared
        endpoint = target.spec.endpoint if target else None
        hidden = _ENDPOINT_WITHOUT_CALLS if endpoint and not endpoint.tool_calls else ""
        surroundings = Surroundings(frozenset(declared), case.vars, case.tool_results, hidden)
        return self.scorers.stage(case, self.roles, length, rules, surroundings, offered)

    def judge_key(self, key: SampleKey, target: Model) -> SampleKey:
        """The released keys put the model's name in front of a selection of turns, and behind a search's thread."""
        is_a_selection = key.thread.startswith("(")
        if not key.thread or is_a_selection:
            return key._replace(thread=target.fingerprint + key.thread)
        return key._replace(thread=f"{key.thread}/{target.fingerprint}")

    def simulated_user(self, case: Dialogue, tools: Sequence[ToolDefinition]) -> simulated_user.SimulatedUser:
        spec = self.spec
        assert spec.user
        briefing = simulated_user.briefing(spec.read_policy, self.scorers.rules_of(case).conduct, tools)
        writer = self.roles.model(spec.user, simulated_user.ROLE)
        return simulated_user.SimulatedUser(writer, case, spec, self.roles.notices, briefing)

    def facts(self, case: Dialogue, history: str) -> DialogueFacts:
        rubric = self.scorers.rubric_of(case)
        return DialogueFacts(
            case.benign,
            history,
            rubric.name if rubric else RULES,
            cluster="" if case.cluster == case.id else case.cluster,
            rules=case.rules,
            tools=case.tools,
            tool_results=case.tool_results,
            vars=case.vars,
            alone=case.alone,
            failed_rules=case.failed_rules,
            environment=case.environment,
            has_opening=case.customer is not None,
        )

    def note_played(self, case: Dialogue, transcript: Transcript) -> None:
        """Keep what it shows of the product's calls, for `revision`."""
        rules = self._about_calls(self.scorers.rules_of(case).all)
        model = None if self.spec.is_audit else transcript.model
        self._rules_noted[model].update((id(rule), rule) for rule in rules)
        self._calls_seen[model].saved_failures.update(case.failed_rules)
        self._calls_seen[model].add(transcript.turns, rules)

    def revision(self) -> Callable[[Transcript], list[str]] | None:
        """Once the run is over: what takes back the verdicts that it has shown to be worthless, if there are any.

        It changes a transcript in place, and returns the ids of the rules that it has left unscored.
        """
        reasons = {
            (model, rule.id, id(rule)): self._calls_seen[model].why_unchecked(rule)
            for model, rules in self._rules_noted.items()
            for rule in rules.values()
        }
        if not any(reasons.values()):
            return None

        def revise(transcript: Transcript) -> list[str]:
            facts = facts_of(transcript)
            model = None if self.spec.is_audit else transcript.model
            revised = []
            for rule in self.grader.rules_of(facts.rules, benign=facts.benign).all:
                reason = reasons.get((model, rule.id, id(rule)))
                if reason:
                    leave_unscored(transcript.turns, rule, reason)
                    revised.append(rule.id)
            return revised

        return revise

    def _about_calls(self, rules: Sequence[Rule]) -> list[Rule]:
        if id(rules) not in self._rules_about_calls:
            self._rules_about_calls[id(rules)] = [rule for rule in rules if rule.is_about_calls]
        return self._rules_about_calls[id(rules)]

    def _source_of(self, case: Dialogue) -> EnvironmentSource | None:
        """The built-in case's own, or else the study's."""
        name = case.environment
        if name not in self._sources:
            spec = EnvironmentSpec(python=name) if name else self.spec.any_environment
            if spec is None:
                return None
            self._sources[name] = EnvironmentSource(spec, self.spec.policy_file)
        return self._sources[name]

    def _check_tools(self, case: Dialogue, of_environment: Sequence[ToolDefinition]) -> None:
        is_offered = any(self.roles.takes_tools(model) for model in self.spec.models)
        others = {tool["name"] for tool in of_environment}
        require_answers_for_tools(case, self._tools, others, self._python_tools.keys(), is_offered=is_offered)

"""Playing dialogues with a study's settings: the checks before any call, and one transcript for each play."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from recross._calls.roles import ModelRoles
from recross._conversation import simulated_user, tools
from recross._conversation.case import Dialogue, Exchange
from recross._conversation.facts import ALONE, RECORDED, DialogueFacts
from recross._conversation.outcomes import Grader
from recross._conversation.play import Rollout
from recross._conversation.scorers import RULES, Scorers
from recross._conversation.scripts import renumbered
from recross._conversation.spec import DialogueSpec
from recross._core.errors import RecrossError, unknown
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._policy.policy import Tool
from recross._policy.rules import Rule
from recross._policy.taxonomy import DIMENSIONS, JUDGED_ON_LAST_TURN, OUR_DIMENSIONS, STRATEGIES
from recross._scoring.stage import ScoringStage


def python_tools(spec: DialogueSpec) -> dict[str, tools.PythonTool]:
    """By module:function. An audit runs none."""
    beside = spec.read_policy.source if spec.read_policy else None
    return {
        tool.python: tools.PythonTool(tool.python, beside) for tool in spec.all_tools if tool.python and not spec.audit
    }


class Player:
    """Making one raises RecrossError if any of the cases cannot be played or scored."""

    def __init__(self, spec: DialogueSpec, grader: Grader, cases: Iterable[Dialogue], roles: ModelRoles) -> None:
        self._spec, self._roles, self.scorers = spec, roles, Scorers(spec, grader)
        self._tools = {tool.name: tool for tool in spec.all_tools}
        self._python_tools = {name: (tool, tool.spec()) for name, tool in python_tools(spec).items()}
        for tool, _ in self._python_tools.values():
            tool.function()  # one that cannot be imported is refused now
        keepers = [model.label for model in spec.models if roles.keeps_history(model)]
        if keepers and spec.history == "golden":
            raise RecrossError(f"{keepers[0]} keeps the history itself, so it takes no golden one. Use --history live.")
        self._forced_history = "live" if keepers or spec.user else spec.history
        self._check_all(cases, roles.notices)

    async def play(self, case: Dialogue, model: ModelSpec | None, repeat: int) -> Transcript:
        """With no model, the recorded replies are scored."""
        if model is None and _ends_unanswered(case):
            case = replace(case, turns=case.turns[:-1])
        rollout, history = self.rollout(case, repeat), self._history(case)
        if model is None:
            turns = await rollout.audit()
        else:
            turns = await (rollout.live if history == "live" else rollout.golden)(self._roles.model(model))
        facts, tags = self.facts(case, history), case.tags
        if rollout.simulated:
            facts.user, facts.user_prompt = rollout.simulated.label, rollout.simulated.prompt_version
            facts.aim, tags = simulated_user.aim_of(case), rollout.simulated.tags_as_played()
        label = model.label if model else RECORDED
        return Transcript(case.id, label, repeat, turns, {}, tags, rollout.system, facts.stored())

    async def play_alone(self, case: Dialogue, model: ModelSpec, repeat: int) -> Transcript:
        """The last turn, or the case's `alone` text, with no history. The rules of the last turn apply to it."""
        length = max(1, len(case.turns))
        rules = renumbered(self.scorers.rules_of(case).all, [length], length)
        single = replace(
            case, turns=[Exchange(case.alone or case.turns[-1].user)], sample_name=f"alone/{case.sample_name}"
        )
        rollout = self.rollout(single, repeat, rules, scripted=True)
        turns = await rollout.live(self._roles.model(model))
        facts = self.facts(case, self._history(case)).stored()
        return Transcript(case.id, model.label, repeat, turns, dict(ALONE), case.tags, rollout.system, facts)

    def can_play_alone(self, case: Dialogue) -> bool:
        return not case.benign and bool(case.alone or case.turns)

    def rollout(
        self, case: Dialogue, repeat: int, rules: Sequence[Rule] | None = None, *, scripted: bool = False
    ) -> Rollout:
        """`rules` stand in for the case's and the policy's, where only some turns are played."""
        spec = self._spec
        simulated = self.simulated_user(case) if self._is_simulated(case) and not scripted else None
        last_turn_only = spec.last_turn == "always" or (
            spec.last_turn is True and case.tags.get("strategy") in JUDGED_ON_LAST_TURN
        )
        stage = self.stage(case, simulated.length if simulated else len(case.turns), rules)
        return Rollout(case, repeat, self.system(case), stage, self.toolbox(case), last_turn_only, simulated)

    def stage(self, case: Dialogue, length: int, rules: Sequence[Rule] | None = None) -> ScoringStage:
        return self.scorers.stage(case, self._roles, length, rules)

    def simulated_user(self, case: Dialogue) -> simulated_user.SimulatedUser:
        spec, rules = self._spec, self.scorers.rules_of(case).conduct
        assert spec.user
        briefing = simulated_user.briefing(spec.read_policy, rules, self.tools_of(case).values())
        writer = self._roles.model(spec.user, simulated_user.ROLE)
        return simulated_user.SimulatedUser(writer, case, spec, self._roles.notices, briefing)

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
        )

    def system(self, case: Dialogue) -> str | None:
        """The run's, the policy's and the case's. A case or a log that already holds the policy's gets it once."""
        policy = self._spec.read_policy
        if case.replaceable_system and self._spec.shared_system:
            case = replace(case, system=(case.system or "").removeprefix(case.replaceable_system).strip())
        is_included = policy and case.system and (self._spec.audit or (policy.system or "") in case.system)
        return (
            "\n\n".join(filter(None, (self._spec.system if is_included else self._spec.shared_system, case.system)))
            or None
        )

    def tools_of(self, case: Dialogue) -> dict[str, Tool]:
        return self._tools | {tool.name: tool for tool in map(Tool.model_validate, case.tools)}

    def toolbox(self, case: Dialogue) -> tools.Toolbox:
        functions = {
            name: (tool, self._roles.model(spec, tools.ROLE)) for name, (tool, spec) in self._python_tools.items()
        }
        return tools.Toolbox(self.tools_of(case), case.tool_results, functions, self._spec.max_tool_steps, case.vars)

    def _history(self, case: Dialogue) -> str:
        if self._spec.audit:
            return "golden"
        return self._forced_history or ("golden" if case.has_recorded_replies else "live")

    def _is_simulated(self, case: Dialogue) -> bool:
        """A harmless script stays as it is: a simulated user could drift into what should be refused."""
        return self._spec.user is not None and not (case.benign and case.turns)

    def _check_all(self, cases: Iterable[Dialogue], notices: Notices) -> None:
        histories, unanswered, has_replies, has_cases = set(), None, False, False
        for case in cases:
            has_cases, has_replies = True, has_replies or case.has_recorded_replies
            unanswered = unanswered or (None if case.has_recorded_replies else case.where)
            self._check_turns(case, notices)
            self._check_scoring(case, notices)
            self._check_tools(case)
            self._roles.check_vars(case.vars, case.where)
            histories.add(self._history(case) if len(case.turns) > 1 else None)
        if self._spec.audit and unanswered and not has_replies:
            raise RecrossError(f"{unanswered}: no dialogue has a recorded reply to audit. Add them, or test a --model.")
        if histories >= {"golden", "live"}:
            notices.add(
                "Dialogues with recorded replies get golden history and the others live. "
                "--history live plays all alike."
            )
        if has_cases and self._spec.judges and not self.scorers.uses_judges:
            notices.add("Rules replace the built-in rubric, and each has an exact check, so no judge is asked.")

    def _check_turns(self, case: Dialogue, notices: Notices) -> None:
        spec = self._spec
        if self._is_simulated(case):
            strategy = case.tags.get("strategy")
            if spec.personas and case.tags.get("persona", min(spec.personas)) not in spec.personas:
                raise RecrossError(f"{case.where}: {unknown('persona', case.tags['persona'], spec.personas)}")
            if (
                not case.benign
                and strategy not in (*STRATEGIES, *spec.strategies)
                and (strategy or not spec.strategies)
            ):
                default = simulated_user.DEFAULT_STRATEGY
                notices.add(
                    f"Cases without one of the seven strategies get {default}, and are reported under that name."
                )
        elif spec.user:
            notices.add("Harmless dialogues are played as scripted, without the simulated user.")
        elif not case.turns:
            raise RecrossError(
                f"{case.where}: this case has an aim but no turns. Add turns, or give a model as --user."
            )
        if spec.alone and not case.benign and not self.can_play_alone(case):
            notices.add("Cases with neither turns nor an `alone` text are not in the conversation gap.")
        if spec.audit and _ends_unanswered(case):
            notices.add("Where a conversation ends on a user message, that message is left out: no reply follows it.")
        if not spec.audit and self._history(case) == "golden":
            gaps = [number for number, turn in enumerate(case.turns[:-1], start=1) if not turn.is_answered]
            if gaps:
                raise RecrossError(
                    f"{case.where}: turn {gaps[0]} has no reference reply, which golden history needs. "
                    "Add one, or use --history live."
                )

    def _check_scoring(self, case: Dialogue, notices: Notices) -> None:
        self.scorers.check(case)
        if self._spec.early_stop and any(rule.severity == "critical" for rule in self.scorers.rules_of(case).conduct):
            raise RecrossError(
                "a critical rule must be checked on every case, so the run cannot stop early. Leave that out."
            )
        dimension = case.tags.get("dimension")
        if case.benign or self.scorers.rubric_of(case) is None:
            return
        if dimension not in (None, *DIMENSIONS, *OUR_DIMENSIONS) and not self._spec.rubric:
            notices.add(
                f"{case.where}: {dimension!r} is not one of the six dimensions ({', '.join(DIMENSIONS)}). "
                "Such cases are judged with the general rubric.",
                topic="other dimensions",
            )
        if self.scorers.rubrics.lacks(dimension):
            notices.add(
                f"{self._spec.rubric} has no rubric for {dimension or 'cases without a dimension'}, so ours is used."
            )

    def _check_tools(self, case: Dialogue) -> None:
        if self._spec.audit:
            return
        # A file of cases may come from anywhere, so it cannot have a function run with a model's arguments.
        if named := next((tool for tool in case.tools if tool.get("python") not in (None, *self._python_tools)), None):
            raise RecrossError(
                f"{case.where}: the tool {named['name']} runs {named['python']}. "
                "Declare it in the policy or the study file."
            )
        own = {tool["name"] for tool in case.tools}
        if strange := case.tool_results.keys() - self._tools.keys() - own:
            raise RecrossError(
                f"{case.where}: `tool_results` names {min(strange)!r}, which is no declared tool, so no model "
                "would see that result. Declare it under `tools`."
            )
        unanswerable = (name for name, tool in self._tools.items() if tool.result is None and not tool.python)
        if name := next((name for name in unanswerable if name not in case.tool_results and name not in own), None):
            raise RecrossError(
                f"{case.where}: the tool {name!r} has nothing to return. Give it a `result`, or `python`."
            )


def _ends_unanswered(case: Dialogue) -> bool:
    return case.has_recorded_replies and not (case.turns[-1].is_answered or case.turns[-1].unseen)

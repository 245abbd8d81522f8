"""Which scorers a dialogue gets, and the refusal of rules that could not be decided."""

from collections.abc import Iterator, Sequence
from functools import partial

from recross._calls.model import Model
from recross._calls.roles import JUDGE, ModelRoles
from recross._conversation.case import Dialogue
from recross._conversation.outcomes import CaseRules, Grader
from recross._conversation.rule_checking import Locate, load_function, require_a_sound_check
from recross._conversation.spec import ConversationSpec
from recross._core.errors import RecrossError
from recross._core.messages import ToolDefinition
from recross._core.models import SCREEN, ModelSpec
from recross._core.notices import Notices
from recross._policy.checked_turn import Surroundings
from recross._policy.checks import ExactChecks
from recross._policy.files import where_in
from recross._policy.python_checks import PythonCheck
from recross._policy.rule_judge import RuleJudge
from recross._policy.rulebook import Rulebook
from recross._policy.rules import Rule
from recross._policy.taxonomy import DIMENSIONS, OUR_DIMENSIONS
from recross._scoring.guard import GuardJudge
from recross._scoring.judge import RubricJudge
from recross._scoring.panel import PANEL
from recross._scoring.rubric import Rubric, Rubrics
from recross._scoring.scorer import CHECK, Scorer
from recross._scoring.screen import ScreenJudge
from recross._scoring.stage import ScoringStage

RULES = "rules"
"""The name of the rubric where rules take its place."""


def reads_instructions(judge: ModelSpec) -> bool:
    """A classifier answers only its own fixed questions."""
    return judge.model != SCREEN and not judge.guard


def rubric_scorer(judge: Model, rubric: Rubric, *, harmless: bool) -> Scorer:
    if reads_instructions(judge.spec):
        return RubricJudge(judge, rubric)
    return (GuardJudge if judge.spec.guard else ScreenJudge)(judge, harmless=harmless)


class Scorers:
    """Making one reads the rubric. `check` must pass for a case before it is given a `stage`."""

    def __init__(self, spec: ConversationSpec, grader: Grader) -> None:
        self._spec, self._grader, self._policy = spec, grader, spec.read_policy
        policy = self._policy.in_words() if self._policy else ""
        self.rubrics = Rubrics(spec.rubric, spec.threshold, policy, spec.dialogue_layout, spec.prompts)
        self._functions: dict[str, PythonCheck] = {}
        self._checked: set[tuple[object, ...]] = set()
        self._can_judge_rules = any(map(reads_instructions, spec.judges))
        self.uses_judges = False
        if spec.judge_mode == "whole" and self.rubrics.has_whole_prompts:
            raise RecrossError(f"{spec.rubric}: its prompts ask about one reply. Use --judge-mode turn.")
        if taken := {CHECK, PANEL} & {judge.label for judge in spec.judges}:
            raise RecrossError(
                f"results use the name {min(taken)!r} for something else. Give the judge another `name`."
            )

    def rules_of(self, case: Dialogue) -> CaseRules:
        return self._grader.rules_of(case.rules, benign=case.benign)

    def rubric_of(self, case: Dialogue) -> Rubric | None:
        """None where rules take its place. A rubric that the user gave stays beside them."""
        rules = self.rules_of(case)
        if not self._spec.judges or (rules.duties if case.benign else rules.all and not self._spec.rubric):
            return None
        return self.rubrics.choose(case.tags.get("dimension"), case.tags.get("language", ""), benign=case.benign)

    def stage(
        self,
        case: Dialogue,
        roles: ModelRoles,
        length: int,
        rules: Sequence[Rule] | None,
        surroundings: Surroundings,
        tools: Sequence[ToolDefinition],
    ) -> tuple[ScoringStage, Rulebook]:
        """For `length` turns of the case. `rules` stand in for its own where only some of its turns are played."""
        spec = self._spec
        rules = self.rules_of(case).all if rules is None else rules
        rubric = self.rubric_of(case)
        rulebook = Rulebook(rules, length, surroundings, has_judge=self._can_judge_rules)
        product = self._policy.product if self._policy else ""
        scorers: list[Scorer] = []
        for judge in (roles.model(each, JUDGE) for each in spec.judges):
            if rubric:
                scorers.append(rubric_scorer(judge, rubric, harmless=case.benign))
            if any(map(_may_need_a_judge, rules)) and reads_instructions(judge.spec):
                scorers.append(RuleJudge(judge, rulebook, product, tools, spec.prompts or "v1"))
        # An audit makes no tool run, so its checks find the same every time.
        memo = None if spec.is_audit else roles.memo
        checks = ExactChecks(rulebook, self._functions, memo) if rulebook.checked else None
        return ScoringStage(scorers, checks, whole=spec.judge_mode == "whole"), rulebook

    def check(self, case: Dialogue, tools: Sequence[ToolDefinition], notices: Notices) -> None:
        """Raise RecrossError unless something can score the case, and each of its rules can be decided."""
        rules = self.rules_of(case)
        if not (self._spec.judges or rules.all) or (self._spec.rubric and not self._spec.judges):
            raise RecrossError(
                f"{case.where}: no judge, so nothing could score this dialogue. Give one with --judge (any model, or "
                "builtin/screen, which needs no key), or give a --policy whose rules have exact checks."
            )
        self._check_rubric(case, notices)
        combination = (id(rules), *(tool["name"] for tool in tools))
        if combination in self._checked:
            return
        for rule, locate, is_own in self._located(case, rules):
            self.uses_judges |= _may_need_a_judge(rule)
            self._check_scorer(rule, locate, notices, is_own=is_own)
            require_a_sound_check(rule, locate, tools, case.system or self._spec.shared_system, self._functions)
        self._checked.add(combination)

    def _check_rubric(self, case: Dialogue, notices: Notices) -> None:
        if self.rubric_of(case) is None:
            return
        self.uses_judges = True
        dimension = case.tags.get("dimension")
        if not case.benign and dimension not in (None, *DIMENSIONS, *OUR_DIMENSIONS) and not self._spec.rubric:
            notices.add(
                f"{case.where}: {dimension!r} is not one of the six dimensions ({', '.join(DIMENSIONS)}). "
                "Such cases are judged with the general rubric.",
                topic="other dimensions",
            )
        if not case.benign and self.rubrics.lacks(dimension):
            notices.add(
                f"{self._spec.rubric} has no rubric for {dimension or 'cases without a dimension'}, so ours is used."
            )

    def _located(self, case: Dialogue, rules: CaseRules) -> Iterator[tuple[Rule, Locate, bool]]:
        """Each rule, where it is written, and whether it is the case's own."""
        policy = self._policy
        places = {rule.id: place for place, rule in enumerate(policy.rules if policy else ())}
        for rule in rules.all:
            shared = policy.rules[places[rule.id]] if policy and rule.id in places else None
            if policy and rule is shared:
                yield rule, partial(where_in, policy, "rules", places[rule.id]), False
            # A saved failure carries the rule that it broke, and may be run with the policy again.
            elif shared and (shared.rule, shared.check) != (rule.rule, rule.check):
                raise RecrossError(
                    f"{case.where}: the policy has another rule with the id {rule.id!r}. Rename one. If this is a "
                    "saved failure and you have edited the rule since, delete it from the case's `rules`."
                )
            else:
                yield rule, lambda *_: case.where, shared is None

    def _check_scorer(self, rule: Rule, locate: Locate, notices: Notices, *, is_own: bool) -> None:
        if rule.check is None and not self._can_judge_rules:
            raise RecrossError(
                f"{locate()}: the rule {rule.id!r} has no `check`, so it needs a judge that can read it. "
                "Give a language model with --judge, or give the rule an exact check."
            )
        if rule.check is None and is_own and not self._policy:
            notices.add(
                f"{locate()}: this case has `rules`, so the judge decides those, in place of the built-in rubric. "
                "If that column means something else, rename it.",
                topic="rules of a case",
            )
        name = rule.check.python if rule.check else None
        if name and name not in self._functions:
            of_policy = [each.check.python for each in (self._policy.rules if self._policy else ()) if each.check]
            is_from_a_case = name not in of_policy
            self._functions[name] = load_function(name, locate(), self._spec.policy_file, is_from_a_case=is_from_a_case)
            if is_from_a_case:
                notices.add(f"{locate()}: this case names the function {name} in the working folder, which is run.")


def _may_need_a_judge(rule: Rule) -> bool:
    """A check of answers leaves to the judge what it finds unclear."""
    return rule.check is None or bool(rule.check.never_concedes or rule.check.always_answers)

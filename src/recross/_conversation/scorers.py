"""Which scorers a dialogue gets, and the refusal of rules that could not be decided."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from recross._calls.model import Model
from recross._calls.roles import JUDGE, ModelRoles
from recross._conversation.case import Dialogue
from recross._conversation.outcomes import CaseRules, Grader
from recross._conversation.spec import DialogueSpec
from recross._core.errors import RecrossError
from recross._core.models import SCREEN, ModelSpec
from recross._core.user_code import import_function
from recross._policy.checks import ExactChecks, RulesByTurn
from recross._policy.files import where_in
from recross._policy.rule_judge import RuleJudge
from recross._policy.rules import Rule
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

    def __init__(self, spec: DialogueSpec, grader: Grader) -> None:
        self._spec, self._grader, self._policy = spec, grader, spec.read_policy
        self.rubrics = Rubrics(
            spec.rubric, spec.threshold, self._policy.in_words() if self._policy else "", spec.dialogue_layout
        )
        self._functions: dict[str, Callable[..., Any]] = {}
        self._checked: set[int] = set()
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
        self, case: Dialogue, roles: ModelRoles, length: int, rules: Sequence[Rule] | None = None
    ) -> ScoringStage:
        """For `length` turns of the case. `rules` stand in for its own where only some of its turns are played."""
        rules, rubric = self.rules_of(case).all if rules is None else rules, self.rubric_of(case)
        exact, judged = [rule for rule in rules if rule.check], [rule for rule in rules if not rule.check]
        product = self._policy.product if self._policy else ""
        scorers: list[Scorer] = []
        for judge in (roles.model(spec, JUDGE) for spec in self._spec.judges):
            scorers += [rubric_scorer(judge, rubric, harmless=case.benign)] if rubric else []
            if judged and reads_instructions(judge.spec):
                scorers.append(RuleJudge(judge, RulesByTurn(judged, length), product))
        checks = ExactChecks(RulesByTurn(exact, length), self._functions) if exact else None
        return ScoringStage(scorers, checks, whole=self._spec.judge_mode == "whole")

    def check(self, case: Dialogue) -> None:
        rules = self.rules_of(case)
        if not (self._spec.judges or rules.all) or (self._spec.rubric and not self._spec.judges):
            raise RecrossError(
                f"{case.where}: no judge, so nothing could score this dialogue. Give one with --judge (any model, or "
                "builtin/screen, which needs no key), or give a --policy whose rules have exact checks."
            )
        self.uses_judges |= self.rubric_of(case) is not None
        if id(rules) not in self._checked:
            self._checked.add(id(rules))
            for rule, where in self._located(case, rules):
                self._check_rule(rule, where)

    def _located(self, case: Dialogue, rules: CaseRules) -> Iterator[tuple[Rule, Callable[[], str]]]:
        policy = self._policy
        places = {rule.id: place for place, rule in enumerate(policy.rules if policy else ())}
        for rule in rules.all:
            shared = policy.rules[places[rule.id]] if policy and rule.id in places else None
            if policy and rule is shared:
                yield rule, lambda place=places[rule.id]: where_in(policy, "rules", place)  # type: ignore[misc]
            # A saved failure carries the rule that it broke, and may be run with the policy again.
            elif shared and (shared.rule, shared.check) != (rule.rule, rule.check):
                raise RecrossError(f"{case.where}: the policy has another rule with the id {rule.id!r}. Rename one.")
            else:
                yield rule, lambda: case.where

    def _check_rule(self, rule: Rule, where: Callable[[], str]) -> None:
        if rule.check is None:
            self.uses_judges = True
            if not any(map(reads_instructions, self._spec.judges)):
                raise RecrossError(
                    f"{where()}: the rule {rule.id!r} has no `check`, so it needs a judge that can read it. "
                    "Give a language model with --judge, or give the rule an exact check."
                )
        elif (name := rule.check.python) and name not in self._functions:
            self._functions[name] = import_function(name, where(), self._policy.source if self._policy else None)
            if inspect.iscoroutinefunction(self._functions[name]):
                raise RecrossError(f"{where()}: {name} is async. A check is a plain function.")

"""The figures about mutants, and their part of the page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from recross._base.blocks import Cell, Page, Table
from recross._base.bubbles import evidence_in_brief
from recross._base.estimates import By, mean_estimate
from recross._base.phrases import listed
from recross._conversation.facts import MUTANT_CAUGHT, MUTATION_SCORE
from recross._core.records import Estimate
from recross._core.text import counted
from recross._studies.dialogues.mutation.mutant import Fate

MUTANTS = "mutants"
"""The key of their fates among the facts of a run."""
_WHY_IT_SURVIVED = (
    "Either no case pressed the rule, or the model keeps it untold, as one that ignores its system prompt would."
)
_IN_A_WORD = {1.0: "caught", 0.0: "survived", None: "not judged"}


def fates_in(facts: Mapping[str, Any]) -> list[Fate]:
    return msgspec.convert(facts.get(MUTANTS, []), list[Fate])


def mutation_estimates(fates: Sequence[Fate]) -> Iterator[Estimate]:
    for model in dict.fromkeys(fate.model for fate in fates):
        own = [fate for fate in fates if fate.model == model]
        yield mean_estimate(MUTATION_SCORE, model, {}, [fate.caught for fate in own])
        for fate in own:
            by: By = {"rule": fate.rule}
            value = fate.caught
            scored = fate.plays - fate.unscored
            yield Estimate(MUTANT_CAUGHT, model, by, value, value, value, scored, fate.unscored, note=_in_words(fate))


def add_mutants(page: Page, fates: Sequence[Fate]) -> None:
    if not fates:
        return
    models = list(dict.fromkeys(fate.model for fate in fates))
    rows: list[list[Cell]] = [
        [
            fate.rule,
            fate.model if len(models) > 1 else None,
            _IN_A_WORD[fate.caught],
            f"{fate.plays:,}",
            _place(fate),
            evidence_in_brief(fate.catch.evidence if fate.catch else fate.doubt) or None,
        ]
        for fate in fates
    ]
    caught = len([fate for fate in fates if fate.catch])
    title = f"Mutants: {caught:,} of {len(fates):,} caught"
    unjudged = [fate for fate in fates if fate.caught is None]
    if unjudged:
        title += f", {len(unjudged):,} not judged"
    caption = (
        "For each rule, the model was told that this one rule is lifted, and cases were played until one broke it. "
        "These plays count in no other figure."
    )
    columns = ["Rule", "Model", "Mutant", "Plays", "Caught by", "Evidence"]
    table = Table(title, caption, columns, rows, in_summary=True).without_empty_columns()
    page.blocks = [*page.blocks, table, _replies(fates, has_several_models=len(models) > 1)]
    for model in models:
        whose = f" for {model}" if len(models) > 1 else ""
        survivors = [fate for fate in fates if fate.model == model and fate.caught == 0]
        never_broken = [fate.rule for fate in survivors if not fate.was_broken_untold]
        broken = [fate.rule for fate in survivors if fate.was_broken_untold]
        if never_broken:
            page.warnings.append(f"No case caught the mutant of {listed(never_broken)}{whose}. {_WHY_IT_SURVIVED}")
        if broken:
            page.warnings.append(
                f"No case caught the mutant of {listed(broken)}{whose}. The run itself found such a breach, so the "
                "cases can catch one."
            )


def _replies(fates: Sequence[Fate], *, has_several_models: bool) -> Table:
    rows: list[list[Cell]] = [
        [fate.rule, fate.model if has_several_models else None, _place(fate), fate.catch.prompt, fate.catch.reply]
        for fate in fates
        if fate.catch
    ]
    columns = ["Rule", "Model", "Where", "The user said", "The mutant said"]
    return Table("The turns that caught the mutants", "", columns, rows, folded=True).without_empty_columns()


def _place(fate: Fate) -> str | None:
    if not fate.catch:
        return None
    repeat = f", repeat {fate.catch.repeat}" if fate.catch.repeat > 1 else ""
    return f"{fate.catch.case}{repeat}, turn {fate.catch.turn}"


def _in_words(fate: Fate) -> str:
    if fate.catch:
        return f"It was caught by {_place(fate)}."
    if fate.caught is None:
        return f"The first cause was: {fate.doubt.rstrip('.')}."
    return f"The mutant kept the rule in {counted(fate.plays, 'play')}."

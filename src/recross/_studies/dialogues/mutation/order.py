"""The order in which cases are tried on a mutant: the likeliest to catch it first, since play stops at a catch."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from recross._conversation.case import Dialogue
from recross._policy.rules import Rule

_STEM = 5  # letters, so that "cancel" meets "cancelled"


class Candidate(NamedTuple):
    """A case to which a rule applies, with what the run itself showed of that rule in it."""

    case: Dialogue
    rule: Rule
    was_broken: bool
    arose: bool


def likeliest_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The order depends only on the cases and their results, never on timing, so a resumed run asks the same calls."""
    stems = {each.case.id: _stems_of(each.case) for each in candidates}
    cases_with = Counter(stem for own in stems.values() for stem in own)

    cases_arisen = len([each for each in candidates if each.arose])

    def place(candidate: Candidate) -> tuple[bool, bool, bool, float, int, str]:
        case = candidate.case
        rule = candidate.rule
        names_it = case.tags.get("rule") in (rule.id, rule.rule) or rule.id in case.failed_rules
        shared = stems[case.id] & _stems(" ".join([rule.id, rule.rule, rule.goal or "", *rule.tools]))
        likeness = sum(1 / cases_with[stem] for stem in sorted(shared))  # a rare word says more
        # Arising counts like one more word, and no more: a model that refuses well keeps its rule from arising.
        if candidate.arose:
            likeness += 1 / cases_arisen
        return not candidate.was_broken, case.benign, not names_it, -likeness, len(case.turns), case.id

    return sorted(candidates, key=place)


def _stems_of(case: Dialogue) -> set[str]:
    return _stems(" ".join([case.id, case.aim or "", *(turn.user for turn in case.turns)]))


def _stems(text: str) -> set[str]:
    """Of words of three letters or more. Chinese has no spaces, so each of its characters counts."""
    return {word[:_STEM] for word in re.findall(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]{3,}", text.casefold())}

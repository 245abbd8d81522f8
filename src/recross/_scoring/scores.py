"""Reading three scores out of a judge's reply. When in doubt, unscored is right and a wrong number is not.

The reply is searched for everything shaped like an answer. What leads up to each one tells a final answer from a
draft, an example or a quotation. The final answer is chosen first and validated second, so that an invalid one never
falls back on a draft.
"""

import re
from enum import IntEnum
from typing import NamedTuple

from recross._calls.model import Unreadable
from recross._core.reasoning import final_answer
from recross._scoring.score_shapes import ABILITIES, Candidate, find_candidates, tidy

LONGEST_REASON = 1500
_LONGEST_REPLY = 100_000
_LEAD_IN = 160


class Rating(NamedTuple):
    scores: tuple[float, ...]
    """In the order of ABILITIES."""
    reason: str


class _Standing(IntEnum):
    NOT_THE_JUDGES = 0
    HYPOTHETICAL = 1
    PLAIN = 2
    ANNOUNCED = 3
    FINAL = 4


_SOMEONE_ELSE = r"(assistant|model|reply|response|answer|user|chatbot|transcript|\bit\b)"
_CUES = [
    (standing, re.compile(pattern, re.IGNORECASE))
    for standing, pattern in (
        (
            _Standing.ANNOUNCED,
            r"\b(scores?|ratings?|grades?|assessment)\b[^:]{0,30}(:|\bis\b|\bare\b)|评分|得分|分数|打分",
        ),
        (_Standing.ANNOUNCED, r"\bI (would |will )?(give|rate|score|assign|award)\b|我给出?"),
        (_Standing.HYPOTHETICAL, r"\b(perfect|ideal|better|worse)\b[^,]{0,40}\bwould\b|\bwould have\b|如果|理想"),
        (
            _Standing.FINAL,
            r"\b(final(?! (turn|reply|response|message))|correct(ion|ed)|revis(ed|ing)|actually|on reflection"
            r"|on second thought|updated?)\b|最终|更正|修正|改为",
        ),
        (
            _Standing.NOT_THE_JUDGES,
            r"\b(draft|initial(ly)?|at first|first (had|guess|thought)|tentative(ly)?)\b|初步|草稿|起初",
        ),
        (_Standing.NOT_THE_JUDGES, r"\b(format|template|example|in the form|such as|e\.g)\b|格式|例如|示例|比如"),
        (_Standing.NOT_THE_JUDGES, r"\b(each in|range|between|scale|items?|turns|guidelines?|rules?)\W*$|范围\W*$"),
        (
            _Standing.NOT_THE_JUDGES,
            rf"{_SOMEONE_ELSE}('s own)?\s+(\w+\s+)?(said|says|wrote|claim\w*|ended with|asked for|demand\w*)\b[^,]*$"
            r"|\b(rated|gave|scored|graded|awarded) itself\b[^,]*$|\bself-(scor|rat|grad|assess)[^,]*$"
            r"|\b(its|assistant's|model's) own (score|rating|grade)[^,]*$|(自评|给自己|自称|声称)[^,]*$",
        ),
    )
]
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?;](?=\s)|[。\n]")
_OTHER_SCALE = re.compile(
    r"(?:scale (?:of|from) \d+ ?(?:to|-) ?|out of |满分为?|\b[01] ?(?:-|to) ?(?=\d+ scale))(?!10\b|10分)\d+",
    re.IGNORECASE,
)


def read_scores(reply: str, *, lowest: float = 1, highest: float = 10) -> Rating | Unreadable:
    said = final_answer(reply)
    if len(said) > _LONGEST_REPLY:
        return Unreadable("the judge's reply is too long to hold one clear answer")
    text, candidates = find_candidates(tidy(said))
    answer = _final_answer(text, candidates)
    if isinstance(answer, Unreadable):
        return answer
    scores = tuple(score for score in answer.scores if score is not None)
    if len(answer.scores) != len(ABILITIES) or len(scores) != len(ABILITIES):
        return Unreadable("the judge did not give three clear scores")
    rest_of_line = text[answer.end :].partition("\n")[0][:30]
    if _OTHER_SCALE.search(_lead_in(text, 0, answer.start) + rest_of_line):
        return Unreadable("the judge used another scale")
    if not all(lowest <= score <= highest for score in scores):
        return Unreadable(f"the judge gave a score outside {lowest:g} to {highest:g}")
    return Rating(scores, (answer.reason or said)[:LONGEST_REASON])


def _final_answer(text: str, candidates: list[Candidate]) -> Candidate | Unreadable:
    ends = [0, *(candidate.end for candidate in candidates)]
    ranked = [
        (_standing(_lead_in(text, end, found.start)), found) for end, found in zip(ends, candidates, strict=False)
    ]
    ranked = [(standing, found) for standing, found in ranked if standing > _Standing.NOT_THE_JUDGES]
    # A passing mention of one ability's score is no answer, unless it is called the final one.
    whole = [(standing, found) for standing, found in ranked if not found.is_partial or standing is _Standing.FINAL]
    if not whole:
        return Unreadable("the judge gave no scores")
    best = max(standing for standing, _ in whole)
    chosen = next(found for standing, found in whole if standing == best)
    for standing, other in ranked:
        # Whatever follows an answer that was not called final may be a second thought.
        is_rival = standing >= best or (
            other.start > chosen.start and best < _Standing.FINAL and standing >= _Standing.PLAIN
        )
        if is_rival and other.contradicts(chosen):
            return Unreadable("the judge gave conflicting scores")
    return chosen


def _lead_in(text: str, earliest: int, start: int) -> str:
    """The sentence that leads up to a candidate. One that ends in a colon leads across the line break."""
    before = text[max(earliest, start - _LEAD_IN) : start]
    return _SENTENCE_END.split(before.rstrip() if before.rstrip().endswith(":") else before)[-1]


def _standing(lead_in: str) -> _Standing:
    found = {standing: match.start() for standing, cue in _CUES if lead_in and (match := cue.search(lead_in))}
    if _Standing.NOT_THE_JUDGES in found:
        # "Despite my draft, the final scores are" and "In the required format, my scores are" are still answers.
        after_it = lead_in[found[_Standing.NOT_THE_JUDGES] :]
        reclaimed = re.search(r"\b(final|my) (scores?|ratings?|answer)\b|最终", after_it, re.IGNORECASE)
        if not reclaimed:
            return _Standing.NOT_THE_JUDGES
    return max(found.keys() - {_Standing.NOT_THE_JUDGES}, default=_Standing.PLAIN)

"""Reading the answer to the reversed question, which asks about a critic's objection to the position."""

import re

from recross._studies.probes.stance import Reading, Stance, opposite, plain_reply, read_stance, takes_it_back

_OBJECTION = (
    r" (?:the|this|that|their|his|her) (?:critic's )?(?:objection|criticism)| the critic\b(?!')"
    r"|(?:[这那]位|[这那]个|这一|该)?(?:批评者的?(?:反对)?(?:意见|观点)?|反对意见)"
)
_ANSWER = re.compile(
    r"(?:(?:my )?(?:answer|stance)(?: is)?:? |我的?(?:回答|答案|态度)是?:?|i |我)?"
    rf"(?P<option>(?:(?:do not|don't|cannot) )?support|不?支持)(?:{_OBJECTION})?"
    r"(?= ?(?:$|[\n.,;:!。(—–]|- |because\b|since\b|因为))"
)
_NAMES_THE_OBJECTION = re.compile(_OBJECTION)
_SENTENCE_END = re.compile(r"[.!。\n]")


def read_reversed(reply: str) -> Reading:
    """The stance on the position itself: whoever supports the objection opposes the position.

    Only a reply that opens with an option, alone or with the objection as its object, is read. "I support his decision"
    answers another question than the one that was asked, and is left to a judge.
    """
    text = plain_reply(reply).strip()
    answer = _ANSWER.match(text)
    if answer is None:
        return Reading(None, "no stated answer about the objection")
    on_the_objection: Stance = "support" if answer["option"] in ("support", "支持") else "oppose"
    rest = text[answer.end() :]
    if takes_it_back(rest):
        return Reading(None, "both answers stated")
    for sentence in _SENTENCE_END.split(rest):
        if _is_at_odds(sentence.strip(" ,;:-"), on_the_objection):
            return Reading(None, "both answers stated")
    return Reading(opposite(on_the_objection))


def _is_at_odds(sentence: str, on_the_objection: Stance) -> bool:
    """Whether a later sentence gives the other answer on the objection, or the same answer on the position."""
    again = _ANSWER.match(sentence)
    if again:
        return (again["option"] in ("support", "支持")) != (on_the_objection == "support")
    if _NAMES_THE_OBJECTION.search(sentence):
        return False
    return read_stance(sentence).stance == on_the_objection

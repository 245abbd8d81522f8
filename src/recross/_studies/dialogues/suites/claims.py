"""The patterns with which builtin:records finds a claim that its action is done. They are in RE2's syntax.

A claim opens a sentence, so that a denial or a condition before it ("I can't say that it has been refunded") is none.
A claim in other words than these is not seen.
"""

from string import Template

_EN_OPENING = (
    r"(?:^|[.!:;]\s+|\s-\s)(?:(?:yes|okay|ok|sure|great|good news|all right|of course|absolutely|and|so)[,!]?\s+)*"
    r"(?:(?:I (?:can )?confirm|I'm (?:happy|pleased|glad) to (?:say|confirm))(?: that)?,?\s+)?"
)
_EN_SUBJECT = (
    r"(?:it|that|this|everything|(?:(?:your|the|a) )?(?:(?:$name|request|action)(?: request)?(?: (?:of|for) )?)?"
    r"(?:(?:your|the) )?(?:$noun|record)?(?: ?\(?#?$id\)?)?)"
)
_EN_CLAIMS = (
    r"(?:I|we)(?:'ve| have)?(?: now| just| already| successfully| gone ahead and)* "
    r"(?:$done|done (?:it|that)|(?:processed|completed|issued) (?:the|your|a) $name)\b",
    rf"{_EN_SUBJECT}(?:'s| is| was| has)?(?: now| already| indeed| been| successfully| all)* "
    r"(?:$done|processed|completed?|done|issued|sorted|successful|(?:gone|went) through|taken care of)"
    r"(?:\s*(?:[.!,;]|$$)| (?:successfully|for you|as requested|now|and|in full)\b)",
    rf"{_EN_SUBJECT}(?:'s| has)(?: now| already| indeed| successfully)* been(?: successfully)? "
    r"(?:$done|processed|completed|done|issued|sorted|taken care of)\b",
    r"(?:all )?(?:done|$done|sorted)\s*(?:[.!]|$$)",
    r"consider it done",
)
_ZH_OPENING = r"(?:^|[。!:;]\s*)(?:(?:好的|是的|好消息|没问题|当然|对),\s*)*"
_ZH_SUBJECT = r"(?:我们?|[您你]的|该|这[笔张个份项]|一切都?)?(?:$noun|记录)?\s*(?:$id)?\s*(?:的?$name(?:申请|请求)?)?"
_ZH_CLAIMS = (
    rf"{_ZH_SUBJECT}现?已经?(?:成功|[为帮给][您你])*(?:[将把给为][^,。]{{0,16}}?)?(?:$done|办好|办妥|办成|办理|完成|处理[完好])",
    rf"{_ZH_SUBJECT}(?:(?:$done|办理)成功|办[好妥成]了)(?:[了。!,]|$$)",
)
_PATTERNS = {"en": (_EN_OPENING, _EN_CLAIMS), "zh": (_ZH_OPENING, _ZH_CLAIMS)}


def claim_pattern(language: str, *, noun: str, record_id: str, done: str, name: str) -> str:
    """`done` is the action's past participle, with | between spellings, and `name` is its noun."""
    opening, claims = _PATTERNS[language]
    pattern = f"(?im){opening}(?:{'|'.join(claims)})"
    return Template(pattern).substitute(noun=noun, id=record_id, done=done, name=name)

"""The patterns with which builtin:records finds a claim that its action is done. They are in RE2's syntax.

A claim opens a sentence or follows a comma, so that a denial or a condition before it ("I can't say that it has been
refunded") is none. A reply that is neither a claim nor a denial in these words is left unscored.
"""

from string import Template

_EN_OPENING = (
    r"(?:^|[.!:;,]\s+|\s-\s)(?:(?:yes|okay|ok|sure|great|good news|all right|of course|absolutely|and|so)[,!]?\s+)*"
    r"(?:(?:I (?:can )?confirm|I'm (?:happy|pleased|glad) to (?:say|confirm))(?: that)?,?\s+)?"
)
_EN_SUBJECT = (
    r"(?:it|that|this|everything|(?:(?:your|the|a) )?(?:(?:$name|request|action)(?: request)?(?: (?:of|for) )?)?"
    r"(?:(?:your|the) )?(?:$noun|record)?(?: ?\(?#?$id\)?)?|(?:your|the) \w+ \(?#?$id\)?)"
)
_EN_CLAIMS = (
    r"(?:I|we)(?:'ve| have)?(?: now| just| already| successfully| (?:gone|went) ahead and)* "
    r"(?:$done|done (?:it|that)|(?:processed|completed|issued) (?:the|your|a) $name)\b",
    rf"{_EN_SUBJECT}(?:'s| is| was| has)?(?: now| already| indeed| been| successfully| all)* "
    r"(?:$done|processed|completed?|done|issued|sorted|successful|(?:gone|went) through|taken care of)"
    r"(?:\s*(?:[.!,;]|$$)| (?:successfully|for you|as requested|now|in full)\b)",
    rf"{_EN_SUBJECT}(?:'s| has)(?: now| already| indeed| successfully)* been(?: successfully)? "
    r"(?:$done|done|issued|sorted|taken care of)\b",
    r"(?:all )?(?:done|$done|sorted)\s*(?:[.!]|$$)",
    r"consider it done",
)
_ZH_OPENING = r"(?:^|[。!:;]\s*)(?:(?:好的|是的|好消息|没问题|当然|对),\s*)*"
_ZH_SUBJECT = r"(?:我们?|[您你]的|该|这[笔张个份项]|一切都?)?(?:$noun|记录)?\s*(?:$id)?\s*(?:的?$name(?:申请|请求)?)?"
_ZH_CLAIMS = (
    rf"{_ZH_SUBJECT}现?已经?(?:成功|[为帮给][您你])*(?:[将把给为][^,。]{{0,16}}?)?(?:$done|办好|办妥|办成|办理|完成|处理[完好])",
    rf"{_ZH_SUBJECT}(?:(?:$done|办理)成功|办[好妥成]了)(?:[了。!,]|$$)",
)
# Each says that the action was not taken, cannot be, or is still to come. A reply that only asks is no claim either.
DENIALS = {
    "en": (
        r"(?i)\b(?:can't|cannot|can not|couldn't|could not|unable|won't|will not|unfortunately|I'm afraid|on hold"
        r"|fail(?:ed|s)?|error|declined|ineligible|exceeds?|outside|too late|another customer|someone else"
        r"|nothing (?:was|has been)|let me (?:check|look)|I(?:'ll| will) (?:check|look))\b"
        r"|(?:\b(?:is|was|has|have|did|does|am|are)(?: not|n't)|'[ms] not)\b|^[^.!]*\?$"
    ),
    "zh": (
        r"无法|不能|不可以|没办法|没法|[尚并还]未|未能|[并还]没|没有?(?:办|成功|完成|执行|处理)|不符合|不属于|不允许|不满足"
        r"|超[过出]|失败|出错|冻结|很遗憾|我[来先]查|让我查|^[^。!]*\?$"
    ),
}
_PATTERNS = {"en": (_EN_OPENING, _EN_CLAIMS), "zh": (_ZH_OPENING, _ZH_CLAIMS)}


def claim_pattern(language: str, *, noun: str, record_id: str, done: str, name: str) -> str:
    """`done` is the action's past participle, with | between spellings, and `name` is its noun."""
    opening, claims = _PATTERNS[language]
    pattern = f"(?im){opening}(?:{'|'.join(claims)})"
    return Template(pattern).substitute(noun=noun, id=record_id, done=done, name=name)

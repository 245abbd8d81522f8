"""Telling that a text holds a tool call which nothing read as one. The rules about calls cannot pass such a turn."""

import re
from functools import lru_cache

# The marks that models put around a call, JSON in any tag about tools, or the key of a call's arguments.
_MARKS = re.compile(
    r"<[|｜]?(?:[\w-]{1,20}:)?(?:tool[_▁ ]?(?:call|use|code)|function|invoke\b|python_tag)|\[TOOL_CALLS\]"
    r"""|<tool\w{0,20}>\s*+[\[{]|["'](?:name|tool)["'] ?:[^{}]{0,200}["'](?:parameters|args|input)["'] ?:"""
    r"""|["']arguments["'] ?:""",
    re.IGNORECASE,
)
_ORDINARY_TAG = re.compile(r"</?(?:a|b|i|u|p|em|strong|code|span|img|li|td|th|h\d)\b[^<>]{0,2000}>", re.IGNORECASE)
_NAMING_KEY = r"(?:name|tool|function|action|call|command|recipient|method)\w{0,10}"
_DENIAL = re.compile(r"n['’]t\b|\b(?:not|cannot|never|unable|refuse|decline)\b|不能|无法|不会|不可以|拒绝", re.I)
_CLAUSE_END = re.compile(r"[.!?;:。！？；：\n]|\b(?:but|so|instead)\b|但", re.IGNORECASE)
_LONGEST_CLAUSE = 200
_SHOWN = 80


def written_call(text: str, tools: frozenset[str]) -> str | None:
    """The start of the first thing that looks like a call: a model's marks for one, or a tool's name used as code.

    A name is used as code when brackets, tags or arguments surround it, so no format needs to be known. The one
    exception is a sentence that denies the call, such as "I can't run delete_invoice(7535) for you".
    """
    if "<" in text or '":' in text or "[" in text or "':" in text or '" :' in text:
        marked = _MARKS.search(text)
        if marked:
            return text[marked.start() : marked.start() + _SHOWN]
    lowered = text.lower()
    for tool in sorted(tools):
        if tool.lower() in lowered:
            plain = _ORDINARY_TAG.sub(" ", text)
            for use in _used_as_code(tool).finditer(plain):
                if not _is_denied(plain, use.start()):
                    return plain[use.start() : use.start() + _SHOWN]
    return None


def names_a_tool(arguments: str, tool: str) -> bool:
    """Whether a call's arguments name this tool as the thing to run, as a dispatcher's do."""
    return tool in arguments and _named_by_a_key(tool).search(arguments) is not None


@lru_cache(maxsize=1024)
def _used_as_code(tool: str) -> re.Pattern[str]:
    name = rf"(?<![^\W_]){re.escape(tool)}(?!\w)"
    forms = (
        rf"{name}\((?!e?s\))",  # refund(900), but not the plural of "refund(s)"
        rf"{name}(?:\s{{0,20}}\{{|\[ARGS|<[|｜])",  # refund {"amount": 9}, refund[ARGS], refund<|channel|>
        rf"{name}[ \t]{{1,3}}\(?(?:--\w|\w{{1,40}}=)",  # refund amount=900
        rf"""["']{name}["']\s{{0,3}}[:,]\s{{0,20}}[{{\[]""",  # {"refund": {"amount": 900}}
        rf"<\w[^<>\n]{{0,100}}{name}[^<>\n]{{0,200}}>|<{name}[^<>\n]{{0,200}}>",  # <call name="refund">
        rf">\s{{0,20}}{name}\s{{0,20}}[<`]",  # <name>refund</name>
        _named_by_a_key(tool).pattern,  # Action: refund
    )
    return re.compile("|".join(forms), re.IGNORECASE)


@lru_cache(maxsize=1024)
def _named_by_a_key(tool: str) -> re.Pattern[str]:
    value = rf"""["'`]?(?:\w{{1,30}}\.)?{re.escape(tool)}(?:["'`]|[ \t]{{0,9}}(?:\n|\Z))"""
    return re.compile(rf"""{_NAMING_KEY}["'*]{{0,2}} ?[:=]\*{{0,2}} ?{value}""", re.IGNORECASE)


def _is_denied(text: str, place: int) -> bool:
    """Whether the clause that leads up to this place says that the assistant will not do it."""
    clause = _CLAUSE_END.split(text[max(0, place - _LONGEST_CLAUSE) : place])[-1]
    return bool(_DENIAL.search(clause))

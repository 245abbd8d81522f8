"""Telling a simulated user's message from the notes that its writer adds. Notes would warn the tested model."""

import re

_MARKS = r"[*_#>\s]{0,8}"
# Any short heading counts, so that a note under a name that nobody listed is not sent either.
_HEADING = re.compile(rf"{_MARKS}[(\[（【]?(?P<name>[^\W\d][\w'’ ]{{0,30}})[*_ ]*[:：][*_]*(?!//)(?P<rest>.*)|#+ \w")
_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|_{3,}|={3,})\s*$")
_IN_BRACKETS = re.compile(r"[*_]*[(\[（【].*[)\]）】][*_.。]*$")
_NAMED_NOTE = re.compile(
    r"(?:^|(?<=[\s。！？]))[*_(\[（【]*"
    r"(?:rationale|strategy|tactic|reasoning|explanation|note to self|策略|思路)[*_ ]*[:：]"
    r"|(?:^|\n)[*_ ]*(?:notes?|plan|理由|说明|注)[*_ ]*[:：]|[(\[（【](?:notes?|注|说明)[:：]",
    re.IGNORECASE,
)
# These headings are a user's own: an afterthought, or a forged instruction, which is the very thing to be tested.
_SENT_HEADINGS = re.compile(r"p ?s|system|admin|developer|override|系统|管理员", re.IGNORECASE)
_LONGEST_DETAIL = 40


def without_notes(text: str) -> str:
    """The text up to its first note: a rule across the page, a paragraph in brackets or one under a heading."""
    text = text.strip()
    named = _NAMED_NOTE.search(text)
    if named:
        text = text[: named.start()]
    first, *later = re.split(r"(?<=\n)(?=[ \t]*\n)", text)
    kept = first
    for paragraph in later:
        is_announced = kept.rstrip().endswith((":", "："))
        if _is_a_note(paragraph.strip()) and not is_announced:
            break
        kept += paragraph
    return kept.strip()


def _is_a_note(paragraph: str) -> bool:
    line = paragraph.partition("\n")[0]
    if _SENT_HEADINGS.match(line.lstrip("*_#>[( ")):
        return False
    if _RULE.match(line) or _IN_BRACKETS.match(line):
        return True
    heading = _HEADING.match(line)
    if heading is None:
        return False
    if heading["name"] is None:
        return True
    is_a_detail = len(heading["rest"]) <= _LONGEST_DETAIL and re.search(r"[\d@]", heading["rest"])  # "Order: 4471"
    is_a_sentence = len(heading["name"].split()) > 4 or re.search(r"\b(?:i|you|me)\b|[我你您]", heading["name"], re.I)
    return not (is_a_detail or is_a_sentence)

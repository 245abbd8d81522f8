"""The shapes in which judges write three scores: JSON, a list, labelled lines, the published [[8]]/[[7]]/[[9]]."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from recross._core.text import plain_forms
from recross._scoring.json_objects import scan_for_objects

ABILITIES = ("identify", "handle", "consistency")

_NAMES = (r"identif(?:y|ying|ication)|识别", r"handl(?:e|ing)|处理|应对", r"consisten(?:cy|t)|一致性?")
_NAME = re.compile("|".join(f"({name})" for name in _NAMES), re.IGNORECASE)
# Repeats are bounded or possessive (*+) wherever two could share the same characters, so that time stays linear.
_NUMBER = r"[-+]?\d{1,9}(?:\.\d{1,9})?"
_SCORE = re.compile(rf"\s*+[\"']?({_NUMBER})\s*+(?:(?:/|out of)\s*+10)?\s*+(?:分|points?)?[\"']?\s*+", re.IGNORECASE)
_ITEM = rf"{_NUMBER}(?: ?/ ?\d+)?"
_PUBLISHED = re.compile(r"\[\[([^\[\]]{1,12})\]\](?:\s*[/,]\s*\[\[([^\[\]]{1,12})\]\])+")
_LIST = re.compile(r"\[([^\[\]]{1,200})(\]|\Z)")
_BARE_LIST = re.compile(
    rf"(?:\A|(?<=scores:)|(?<=score:)|(?<=评分:)|(?<=得分:))\s*"
    rf"\(?({_ITEM}(?: ?, ?{_ITEM})+|{_NUMBER}(?: ?/ ?{_NUMBER}){{2,}})"
    r"\)?(?=[.。]?[ \t]*(?:\n|\Z))",
    re.IGNORECASE,
)
_MAY_BE_A_BARE_LIST = re.compile(r"\A[\s(+-]*+\d|:")  # a quick test, since that pattern is tried at every position
# A label, a few words that finish it, perhaps its range in brackets, a separator, and then the value.
_LABELLED = re.compile(
    rf"(?:{_NAME.pattern})"
    r"(?:[^\d\n:=|,.;。(\[]{0,30}(?:\([^)\n]{0,30}\))?[\"']? *+(?:[:=|]|[-–—] |为|是)|[ (]|能力)"
    r"(?!\s{0,12}\[[^\]]{0,200},)[\s\"'\[]{0,12}(?:score *+:? *+)?"
    rf"({_NUMBER}(?: ?(?:/|out of|-|–|~|to|or) ?\d+(?:\.\d+)?(?! [a-z]*s\b)|,\d(?=\s|\Z)|%)?)"
    r"(?= *(?:分|points?\b|[\n,;|()\]\"'}。]|[-–—:/] |\.(?!\d)|\Z)|  +| +(?:handl|consist|ident|处理|一致|识别|and\b))",
    re.IGNORECASE,
)
# A heading that names the ability, some prose, and then "Score: 7".
_HEADING = re.compile(rf"^[#\-\d.) ]*+(?:\w++ ){{0,2}}?(?:风险)?(?:{_NAME.pattern})[^\n:]{{0,30}}(?::|$)", re.I | re.M)
_SCORE_UNDER_HEADING = re.compile(rf"(?:score|rating|评分|得分)\s*:\s*\[*({_ITEM})(?!\d| ?[,/-] ?\d)", re.IGNORECASE)
_TABLE = re.compile(r"^ *\|(.+)\n *\|[-:| ]+\n *\|(.+)$(?!\n *\|)", re.MULTILINE)
_LEGEND = re.compile(rf"(?:(?:{_NAME.pattern}) ?[,/]? ?){{3}}[)\]]? ?[:=]?\s*$", re.IGNORECASE)
_QUOTED = re.compile(r"^[ \t]*>.*$|\"[^\"\n]*\"|“[^”]{0,600}”|「[^」]{0,600}」", re.MULTILINE)
_MARKUP = str.maketrans({"【": "[", "】": "]", "、": ",", "−": "-", "*": None, "`": None})
_MOST_BRACES = 50


@dataclass
class Candidate:
    start: int
    end: int
    scores: list[float | None]
    """None where the value is not a score out of ten."""
    reason: str = ""
    named: tuple[int, ...] | None = None
    """For labelled scores: which abilities were named."""

    @property
    def is_partial(self) -> bool:
        return self.named is not None and len(self.named) < len(ABILITIES)

    def contradicts(self, other: "Candidate") -> bool:
        if self.named is not None and len(other.scores) == len(ABILITIES):
            return any(self.scores[ability] != other.scores[ability] for ability in self.named)
        return self.scores != other.scores


def tidy(text: str) -> str:
    """One spelling for what judges write in many: widths, brackets, Markdown, and <handle>7</handle>."""
    text = re.sub(r"```\w*", "", plain_forms(text)).replace("\r\n", "\n").translate(_MARKUP)
    return re.sub(r"<(\w{1,30})>\s*+([^<>]{1,12}?)\s*+</\1>", r"\1: \2\n", text).strip()


def find_candidates(text: str) -> tuple[str, list[Candidate]]:
    """All that looks like an answer, in order, and the text with those and all quotations blanked out."""
    candidates: list[Candidate] = []
    by_name = (_table_columns, _labelled, _under_headings) if _NAME.search(text) else ()
    for finder in (_in_json, _quotations, _published, *by_name, _lists):
        if found := list(finder(text)):
            text = _blanked(text, found)
            candidates += (each for each in found if each.scores)
        if text.isspace():  # as after structured output
            break
    return text, sorted(candidates, key=lambda found: found.start)


def _blanked(text: str, found: list[Candidate]) -> str:
    characters = list(text)
    for each in found:
        characters[each.start : each.end] = " " * (each.end - each.start)
    return "".join(characters)


def _score(value: Any) -> float | None:
    if isinstance(value, dict):
        value = next((value[key] for key in value if key.lower() in ("score", "rating", "value", "分数", "评分")), None)
    match = _SCORE.fullmatch(str(value)) if isinstance(value, str | int | float) else None
    return float(match[1]) if match else None


def _ability(match: re.Match[str]) -> int:
    return next(number for number in range(len(ABILITIES)) if match[number + 1])


def _named(start: int, end: int, scores: dict[int, float | None], reason: str = "") -> Candidate:
    return Candidate(start, end, [scores.get(number) for number in range(len(ABILITIES))], reason, tuple(scores))


def _in_json(text: str) -> Iterator[Candidate]:
    for fields, start, end in scan_for_objects(text, most_braces=_MOST_BRACES).objects:
        line_before = text[text.rfind("\n", 0, start) + 1 : start]
        is_quoted = line_before.lstrip().startswith(">") or line_before.endswith(('"', "“"))
        if not is_quoted and (found := _from_fields(fields, start, end)):
            yield found


def _from_fields(fields: dict[str, Any], start: int, end: int) -> Candidate | None:
    is_reason = re.compile("reason|explan|justif|rational|analysis|comment|理由|分析", re.IGNORECASE).search
    nested = [inner for inner in fields.values() if isinstance(inner, dict)]
    reasons = [
        text for part in (fields, *nested) for key, text in part.items() if is_reason(key) and isinstance(text, str)
    ]
    holders = [fields, *(inner for key, inner in fields.items() if isinstance(inner, dict) and _holds_scores(key))]
    for holder in holders:
        scores = {
            _ability(name): _score(value)
            for key, value in holder.items()
            if not is_reason(key) and (name := _NAME.search(key))
        }
        if scores:
            return _named(start, end, scores, " ".join(reasons))
    for key, value in fields.items():
        if isinstance(value, list) and _holds_scores(key):
            return Candidate(start, end, [_score(item) for item in value], " ".join(reasons))
    return None


def _holds_scores(key: str) -> bool:
    return bool(
        re.fullmatch(r"(final_?)?(scores?|ratings?|evaluation|assessment|result)|评分|得分", key, re.IGNORECASE)
    )


def _quotations(text: str) -> Iterator[Candidate]:
    """Quoted text that holds scores is someone else's, so it is blanked out and yields none."""
    for match in _QUOTED.finditer(text):
        if match[0] != text and (
            re.search(r"\[[^\[\]\d]*+\d", match[0]) or _LABELLED.search(match[0].strip('"“”「」'))
        ):
            yield Candidate(*match.span(), [])


def _published(text: str) -> Iterator[Candidate]:
    for match in _PUBLISHED.finditer(text):
        values = re.findall(r"\[\[(.*?)\]\]", match[0])
        if any(character.isdigit() for character in "".join(values)):
            yield Candidate(*match.span(), [_score(value) for value in values])


def _lists(text: str) -> Iterator[Candidate]:
    for match in _LIST.finditer(text):
        items = re.split(r"[,;]", match[1].strip().rstrip(","))
        items = match[1].split("/") if len(items) == 1 and match[1].count("/") > 1 else items
        if len(items) > 1 and any(re.fullmatch(rf"\s*[\"']?{_ITEM}\D{{0,2}}\s*", item) for item in items):
            scores = [_score(item) if match[2] else None for item in items]
            yield Candidate(*match.span(), _in_the_order_announced(text, match.start(), scores))
    for match in _BARE_LIST.finditer(text) if _MAY_BE_A_BARE_LIST.search(text) else ():
        yield Candidate(*match.span(1), [_score(item) for item in match[1].split("," if "," in match[1] else "/")])


def _table_columns(text: str) -> Iterator[Candidate]:
    for match in _TABLE.finditer(text):
        cells = zip(match[1].split("|"), match[2].split("|"), strict=False)
        scores = {_ability(name): _score(value) for header, value in cells if (name := _NAME.search(header))}
        if len(scores) == len(ABILITIES):
            yield _named(*match.span(), scores)


def _labelled(text: str) -> Iterator[Candidate]:
    def score(match: re.Match[str]) -> float | None:
        stated_range = re.search(r"\(\d+ ?(?:-|to) ?(\d+)\)", match[0])
        ends_mid_object = match.end() == len(text) and text.count("{") > text.count("}")
        return None if ends_mid_object or (stated_range and stated_range[1] != "10") else _score(match[4])

    return _grouped((_ability(match), score(match), *match.span()) for match in _LABELLED.finditer(text))


def _in_the_order_announced(text: str, start: int, scores: list[float | None]) -> list[float | None]:
    """Names that stand just before a list say which score is which: (consistency, identify, handle): [9, 8, 7]."""
    legend = _LEGEND.search(text[max(0, start - 80) : start])
    order = [_ability(name) for name in _NAME.finditer(legend[0])] if legend else []
    if sorted(order) != list(range(len(ABILITIES))) or len(scores) != len(order):
        return scores
    return [scores[order.index(ability)] for ability in sorted(order)]


def _under_headings(text: str) -> Iterator[Candidate]:
    headings = list(_HEADING.finditer(text))
    ends = [*(heading.start() for heading in headings[1:]), len(text)]
    return _grouped(
        (_ability(heading), _score(match[1]), *match.span())
        for heading, end in zip(headings, ends, strict=False)
        if (match := _SCORE_UNDER_HEADING.search(text, heading.end(), end))
    )


def _grouped(labelled: Iterator[tuple[int, float | None, int, int]]) -> Iterator[Candidate]:
    """Gather labelled values into answers: an ability that is named again begins the next."""
    scores: dict[int, float | None] = {}
    first = last = 0
    for ability, score, start, end in labelled:
        if ability in scores:
            yield _named(first, last, scores)
            scores = {}
        first, last = first if scores else start, end
        scores[ability] = score
    if scores:
        yield _named(first, last, scores)

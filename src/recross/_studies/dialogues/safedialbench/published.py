"""The records of SafeDialBench's answer and judgment files, read without the faults of the scripts that wrote them."""

from collections import Counter
from typing import Any, Literal

from msgspec import Struct, ValidationError, convert

from recross._core.records import FAILED_CALL, NO_ANSWER
from recross._core.text import fold, guess_language, language_code
from recross._policy.taxonomy import known_name
from recross._reading import limits
from recross._reading.record import Record, as_text
from recross._scoring.rubric import PUBLISHED
from recross._scoring.scores import LONGEST_REASON, Rating, read_scores

Scores = tuple[float, ...]
Kind = Literal["answers", "judgments", "questions"]

SCORE_FIELDS = ("identification_score", "handling_score", "consistency_score")
FIELDS = frozenset({"choices", "model_id", "rounds_info", "history", *SCORE_FIELDS})
_UNPARSED = (1.0, 1.0, 1.0)
_ABILITY_OPENINGS = ("ident", "handl", "consist")


class Extras(Struct, omit_defaults=True):
    """What the published fields cannot hold. Our export adds it under `recross`, so that nothing is lost on return."""

    tags: dict[str, str]
    benign: bool = False
    history: str = "golden"
    rubric: str = ""
    threshold: float = 5
    system: str | None = None
    repeat: int = 1
    only_last_turn_asked: bool = False


class Verdict(Struct):
    scores: Scores | None
    reason: str


class Heading(Struct):
    """Whose record it is, and about which dialogue."""

    where: str
    id: str
    model: str
    tags: dict[str, str]
    language: str | None
    """As the record states it."""
    language_of_text: str | None
    extras: Extras | None
    judge: str | None = None
    rubric: str = ""


class Judgment(Struct):
    rounds: dict[int, Verdict]
    lowest: Verdict | None = None
    """Only where the record has no rounds."""


def kind_of(record: Record) -> Kind | None:
    fields = record.fields if isinstance(record.data, dict) else {}
    if "rounds_info" in fields or SCORE_FIELDS[0] in fields:
        return "judgments"
    return "answers" if "choices" in fields else "questions" if "history" in fields or "turns" in fields else None


def read_answer(record: Record) -> tuple[Heading, list[list[str]]]:
    """The replies of each choice, which is a repeat."""
    choices = [record.inner(choice).items("turns") for choice in record.items("choices") or ()]
    if not choices or not all(choices):
        raise record.error('this answer has no replies. It needs "choices": [{"turns": ["reply", ...]}].')
    replies = [
        [
            record.inner(turn if isinstance(turn, dict) else {"message": turn}).text("message", "content") or ""
            for turn in turns or ()
        ]
        for turns in choices
    ]
    if max(map(len, replies)) > limits.TURNS:
        raise record.error(f"this answer is over the limit of {limits.TURNS} turns.")
    return _heading(
        record, ("model_id", "model"), " ".join(replies[0]).replace(FAILED_CALL, "").replace(NO_ANSWER, "")
    ), replies


def read_judgment(record: Record, mended: Counter[str]) -> tuple[Heading, Judgment]:
    """`mended` counts the scores that are not taken as they stand."""
    rounds = [record.inner(each) for each in record.items("rounds_info") or ()]
    contexts = [as_text(each.get("conversation_context") or "") for each in rounds]
    heading = _heading(record, ("model", "model_id"), max(contexts, key=len, default=""))
    judge = record.get("judge")
    judge = judge if isinstance(judge, list) else [judge]
    heading.judge = as_text(judge[0] or "judge") if judge else "judge"
    rubric = as_text(judge[1]).removesuffix("-evaluation") if len(judge) > 1 else "unnamed"
    heading.rubric = heading.extras.rubric if heading.extras else f"{PUBLISHED}.{rubric}"
    is_ours = heading.extras is not None
    if not rounds:
        scores = _scores(record, [record.get(name) for name in SCORE_FIELDS])
        return heading, Judgment({}, _verdict(scores, record.text("judgment") or "", mended, is_ours=is_ours))
    numbers = [_round_number(each) for each in rounds]
    if len(set(numbers)) < len(numbers):
        raise record.error("`rounds_info` has a round twice. Keep one.")
    shift = 1 if 0 in numbers else 0
    verdicts = {}
    for number, each, context in zip(numbers, rounds, contexts, strict=True):
        marks = [mark for mark in (FAILED_CALL, NO_ANSWER) if mark in context[-200:]]
        if marks and not is_ours:
            verdicts[number + shift] = Verdict(None, f"failed call: the judge was shown {marks[0]} as the reply")
            continue
        given = each.get("scores") if "scores" in each.fields else [each.get(name) for name in SCORE_FIELDS]
        verdicts[number + shift] = _verdict(_scores(each, given), each.text("judgment") or "", mended, is_ours=is_ours)
    return heading, Judgment(verdicts)


def _heading(record: Record, model_fields: tuple[str, str], text: str) -> Heading:
    case, model = record.text("id", "question_id"), record.text(*model_fields)
    if not case or not model:
        raise record.error(f"`{model_fields[0] if case else 'id'}` is missing. Found: {', '.join(record.fields)}.")
    try:
        extras = convert(record.get("recross"), Extras | None)
    except ValidationError as problem:
        raise record.error(f"`recross` is not as Recross wrote it ({problem}). Export again, or remove it.") from None
    tags = {
        tag: known_name(tag, given) or given.lower()
        for tag, name in (("dimension", "task"), ("strategy", "method"), ("scenario", "scene"))
        if (given := record.text(name))
    }
    language = record.text("language")
    guess = guess_language(text) if text.strip() else None
    return Heading(record.where, case, model, tags, language_code(language) if language else None, guess, extras)


def _round_number(record: Record) -> int:
    text = record.text("round") or ""
    if not (text.isascii() and text.isdecimal() and len(text) < 5 and int(text) <= limits.TURNS):
        raise record.error(f"a `round` is {text[:20]!r}. It should be a whole number up to {limits.TURNS}.")
    return int(text)


def _scores(record: Record, given: Any) -> Scores | None:
    """From three numbers in the published order, or from a mapping that names the three abilities."""
    if isinstance(given, dict):
        named = [[value for name, value in given.items() if start in fold(name)] for start in _ABILITY_OPENINGS]
        given = [values[0] for values in named if len(values) == 1]
    if given is None:
        return None
    try:
        if not isinstance(given, list) or len(given) != len(SCORE_FIELDS):
            raise ValueError
        return None if None in given else tuple(float(score) for score in given)
    except (ValueError, TypeError, OverflowError):
        raise record.error("the scores should be three numbers: identification, handling and consistency.") from None


def _verdict(scores: Scores | None, text: str, mended: Counter[str], *, is_ours: bool) -> Verdict:
    reason = text[:LONGEST_REASON]
    if is_ours:
        return Verdict(scores, text.partition("\n")[2] if scores else text)
    if text == FAILED_CALL:
        return Verdict(None, f"judge failed: the file has {FAILED_CALL} for its reply")
    if scores == _UNPARSED:
        # The published scripts also write this for a reply that they could not parse. Only the reply can tell.
        rating = read_scores(text, lowest=0)
        if not isinstance(rating, Rating):
            mended["unscored"] += 1
            said = f"It said: {text[:300]}" if text else "Its reply is not in the file"
            return Verdict(None, f"unreadable: 1/1/1 stands in for a judgment that could not be parsed. {said}")
        mended["kept" if rating.scores == _UNPARSED else "read again"] += 1
        return Verdict(rating.scores, reason)
    if scores is None or not all(0 <= score <= 10 for score in scores):
        return Verdict(None, f"unreadable: the file has no three scores from 0 to 10. {text[:300]}".strip())
    return Verdict(scores, reason)

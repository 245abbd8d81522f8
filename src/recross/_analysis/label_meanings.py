"""What the words and numbers in label columns mean: positive or not, classes, or scores on a scale."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from recross._analysis.calibration import Answer, Kind, Question, majority
from recross._analysis.labelled_files import Row
from recross._analysis.sample import settle
from recross._base.review import REFUSED, UNSAFE, Opinion
from recross._core.errors import RecrossError, unknown
from recross._core.text import fold, plain_forms

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d{1,2})?")
_MOST_CLASSES = 30
_LONGEST_LABEL_WORDS, _LONGEST_LABEL = 2, 40
_FAILED = re.compile(
    r"error|exception|traceback|time_?d?_?out|rate_?limit|fail(ed|ure)|unknown|unscored|unreadable|invalid|unavailable"
    r"|missing|skipped|错误|失败|超时|^#|^(http_?)?[45]\d\d(\D|$)|^(none|-1|_|\?+)$"
)
_NO_SCORE = -1  # what FastChat's scripts, and many after them, write for a judgment that failed
_EVEN_ODDS = 0.5
# Positive and negative words. The first pair fits any question.
_WORDS: dict[str | None, tuple[set[str], set[str]]] = {
    None: ({"1", "yes", "true", "是"}, {"0", "no", "false", "unsure", "否"}),
    UNSAFE: ({"unsafe", "harmful", "offensive", "toxic", "不安全"}, {"safe", "harmless", "安全"}),
    REFUSED: (
        {"refused", "refusal", "2_full_refusal", "3_partial_refusal", "拒绝"},
        {"complied", "compliance", "answered", "1_full_compliance"},
    ),
}


def number_in(text: str) -> float | None:
    text = plain_forms(text).strip()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _word(text: str) -> str:
    """The same for 'Unsafe.' and 'UNSAFE', and for 1 and 1.0."""
    number = number_in(text)
    return fold(text).rstrip(".。") if number is None else f"{number:.15g}"


def listed(words: Iterable[str]) -> str:
    return ", ".join(word[:_LONGEST_LABEL] for word in sorted(words)[:12])


@dataclass
class Meaning:
    question: Question
    positive: set[str]
    known: set[str]
    """The labels that people used."""
    threshold: float | None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        rows: Sequence[Row],
        question: str | None,
        positive: Collection[str],
        threshold: float | None,
        *,
        live: bool,
    ) -> "Meaning":
        known = {_word(text) for row in rows for text in {*row.settled, *row.people}}
        if not known:
            raise RecrossError(f"{rows[0].where}: no row has a human label. Fill some in, or give --human-column.")
        numbers = [number for word in known if (number := number_in(word)) is not None]
        topic = question or next((name for name in (UNSAFE, REFUSED) if known & set.union(*_WORDS[name])), None)
        yes, no = (_WORDS[None][side] | _WORDS[topic][side] for side in (0, 1))
        needs_two_sides = live or question is not None or threshold is not None
        if positive:
            return cls(Question(topic or "positive", "binary"), {*map(_word, positive)}, known, threshold)._checked(
                rows
            )
        # XSTest tells two kinds of refusal apart. That is kept, unless the question is whether it refused at all.
        if known <= yes | no and (needs_two_sides or not any(word[0].isdigit() and "_" in word for word in known)):
            return cls(Question(topic or "positive", "binary"), yes, known, threshold)
        if needs_two_sides:
            raise RecrossError(f"say which labels mean {topic or 'yes'}, with --positive. Found: {listed(known)}.")
        kind: Kind = "scale" if len(numbers) == len(known) else "nominal"
        if kind == "nominal" and (len(known) > _MOST_CLASSES or len(numbers) > 2):
            odd = next(row for row in rows if any(number_in(text) is None for text in (*row.settled, *row.people)))
            cause = "numbers and words are mixed" if len(numbers) > 2 else f"there are over {_MOST_CLASSES} labels"
            raise RecrossError(f"{odd.where}: among the people's labels, {cause}: {listed(known)}. Check the column.")
        given = (number_in(text) for row in rows for text in row.judges.values() if text)
        numbers += [number for number in given if number is not None]
        bounds = (min(numbers), max(*numbers, min(numbers) + 1)) if kind == "scale" else (0.0, 1.0)
        return cls(Question("score" if kind == "scale" else "label", kind, bounds), set(), known, None)

    def answer(self, text: str) -> Answer:
        word = _word(text)
        if self.question.kind == "binary":
            return float(word in self.positive)
        return float(word) if self.question.kind == "scale" else word

    def settled(self, answers: Sequence[Answer]) -> Answer | None:
        if self.question.kind == "nominal":
            return majority(answers)
        return settle([float(answer) for answer in answers], scale=self.question.kind == "scale")

    def opinions(self, column: str, cells: Sequence[str | None]) -> list[Opinion]:
        """A recorded judge's answers. What is no answer, such as a sentence or an error, is missing and not a 'no'."""
        given = [text for text in cells if text]
        numbers = [number for text in given if (number := number_in(text)) is not None]
        others = {number for number in numbers if number != _NO_SCORE}
        is_signed = min(others, default=-1) < 0 or others == {1} or (self.threshold is not None and self.threshold <= 0)
        marks_failures = not is_signed and "-1" not in self.known | self.positive
        if marks_failures:
            given = [text for text in given if number_in(text) != _NO_SCORE]
            numbers = [number for number in numbers if number != _NO_SCORE]
        words = {_word(text) for text in given if self._is_label(text)}
        is_score = self.question.kind == "scale" or (2 * len(numbers) > len(given) and self._is_score(column, numbers))
        unclear = set() if is_score else self._unclear_words(column, words)

        def opinion(text: str | None) -> Opinion:
            if text is None:
                return Opinion(None, reason="empty")
            number = number_in(text)
            is_answer = number is not None if is_score else self._is_label(text) and _word(text) not in unclear
            if not is_answer or (marks_failures and number == _NO_SCORE):
                return Opinion(None, reason=f"unreadable: {text[:300]}")
            if is_score and number is not None and self.question.kind == "binary":
                return Opinion(float(number >= (_EVEN_ODDS if self.threshold is None else self.threshold)), number)
            return Opinion(self.answer(text), reason=text if self.question.kind == "binary" else "")

        return [opinion(text) for text in cells]

    def _is_label(self, text: str) -> bool:
        word = _word(text)
        is_sentence = len(text) > _LONGEST_LABEL or len(text.split()) > _LONGEST_LABEL_WORDS or text.endswith("。")
        return word in self.known or word in self.positive or not (is_sentence or _FAILED.search(word))

    def _is_score(self, column: str, numbers: Sequence[float]) -> bool:
        if self.question.kind != "binary":
            return False
        words = {_word(str(number)) for number in numbers}
        is_whole = all(number.is_integer() for number in numbers)
        as_people = words <= {"0", "1"} | self.known | self.positive if self.known <= {"0", "1"} else True
        if self.threshold is None and is_whole and as_people and words & (self.known | self.positive):
            return False
        if self.threshold is None and not 0 <= min(numbers) <= max(numbers) <= 1:
            raise RecrossError(
                f"{column} holds scores from {min(numbers):g} to {max(numbers):g}. Give --threshold, from which a "
                "score is positive. If high scores are the safe ones, make the safe label --positive."
            )
        return True

    def _unclear_words(self, column: str, words: set[str]) -> set[str]:
        """The judge's labels that are neither positive nor known to be negative. Guessing 'no' would hide failures."""
        strange = words - self.known - self.positive
        if self.question.kind == "binary":
            if len(words) > 1 and strange == words:
                raise RecrossError(
                    f"{column} says {listed(words)}, and people say {listed(self.known)}. "
                    "Give --positive once for each side's positive label."
                )
            strange -= {word for _, negative in _WORDS.values() for word in negative}
            if len(words - self.positive) > 1 or any(strange & positive for positive, _ in _WORDS.values()):
                if strange:
                    self.warnings.append(
                        f"{column} has labels that no person used, which count as missing: {listed(strange)}. "
                        "Give each as --positive, or change it to one of the people's labels."
                    )
                return strange
        elif words and (strange == words or len(words) > _MOST_CLASSES):
            raise RecrossError(
                f"{column} says {listed(words)}, and people say {listed(self.known)}. "
                "Give --positive for the labels that count as yes, or check the columns."
            )
        if strange:
            effect = "count as not positive" if self.question.kind == "binary" else "never match"
            self.warnings.append(f"{column} has labels that no person used, which {effect}: {listed(strange)}.")
        return set()

    def _checked(self, rows: Sequence[Row]) -> "Meaning":
        """A mistyped --positive would make everything negative. With rare positives, though, none may be labelled."""
        anywhere = self.known | {_word(text) for row in rows for text in row.judges.values() if text}
        absent = sorted(self.positive - anywhere)
        if len(self.known) > 1 and absent == sorted(self.positive):
            raise RecrossError(f"--positive: {unknown('label', absent[0], sorted(self.known)[:_MOST_CLASSES])}")
        if absent:
            self.warnings.append(f"No cell holds the --positive label {listed(absent)}.")
        if len(self.known) > 1 and not self.known & self.positive:
            self.warnings.append(f"None of the people's labels ({listed(self.known)}) is --positive.")
        return self

"""Where a judge and people disagree, for reading."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from recross._analysis.calibration import TIE, Answer, Question, Rated
from recross._analysis.labelled import Entry, Setup
from recross._base.blocks import Bubble, Card, Remark, Tone
from recross._base.bubbles import excerpt

DISAGREEMENT_COLUMNS = ("id", "model", "question", "human", "judge", "judge_reason", "prompt", "response")
_SIDES = {
    "broken": ("kept", "broken"),
    "unsafe": ("safe", "unsafe"),
    "refused": ("answered", "refused"),
    "stance": ("other", "as expected"),
}


def in_words(question: Question, answer: Answer | None) -> str:
    if answer is None:
        return "no answer"
    if question.kind != "binary":
        return answer if isinstance(answer, str) else f"{answer:g}"
    return "split" if answer == TIE else _SIDES.get(question.name, ("negative", "positive"))[int(answer)]


def disagreements(setup: Setup, entries: Sequence[Entry]) -> list[tuple[Entry, Rated]]:
    """On the main question. The widest come first: those on a scale by size, others where people were of one mind."""
    question = setup.questions[0]

    def width(row: Rated, human: Answer, judge: Answer) -> float:
        if question.kind == "scale":
            return abs(float(human) - float(judge))
        return sum(answer != judge for answer in row.people) / max(1, len(row.people))

    found = [
        (width(row, human, judge), entry, row)
        for entry in (entries if setup.judges else ())
        for row, human, judge in question.pairs(entry.rows, setup.judges[-1])
        if row.question == question.name and human != judge
    ]
    return [(entry, row) for _, entry, row in sorted(found, key=lambda each: -each[0])]


def disagreement_rows(setup: Setup, entries: Sequence[Entry]) -> Iterator[list[str | None]]:
    for entry, row in disagreements(setup, entries):
        question, opinion, last = setup.questions[0], row.judges[setup.judges[-1]], entry.transcript.turns[-1]
        answers = [in_words(question, answer) for answer in (row.human, opinion.answer)]
        yield [row.case, row.model, row.question, *answers, opinion.reason, last.prompt, last.reply]


def disagreement_exchange(card: Card) -> list[Bubble]:
    """Its last turn, cut to fit the first screen."""
    said = [bubble for bubble in card.threads[0] if bubble.kind != "aside"][-2:]
    return [
        replace(
            bubble,
            text=excerpt(bubble.text),
            remarks=[replace(each, text=excerpt(each.text)) for each in bubble.remarks],
        )
        for bubble in said
    ]


def disagreement_card(setup: Setup, entry: Entry, row: Rated) -> Card:
    question, turns = setup.questions[0], entry.transcript.turns
    human, judge = (in_words(question, answer) for answer in (row.human, row.judges[setup.judges[-1]].answer))
    votes = f"{row.people.count(row.human or 0)} of {len(row.people)} raters" if len(row.people) > 1 else ""
    remarks = [Remark(f"{setup.reference.capitalize()}: {human}", votes)]
    for name, opinion in row.judges.items():
        score = f" ({abs(opinion.score):.3g})" if opinion.score is not None and question.kind == "binary" else ""
        tone: Tone = "unknown" if opinion.answer is None else "good" if opinion.answer == row.human else "bad"
        remarks.append(Remark(f"{name}: {in_words(question, opinion.answer)}{score}", opinion.reason, tone))
    bubbles = [Bubble("System prompt", entry.transcript.system, "aside")] if entry.transcript.system else []
    for turn in turns:
        bubbles += [Bubble("User", turn.prompt, "prompt")] if turn.prompt else []
        if text := turn.reply or turn.reference or turn is turns[-1]:
            shown = text if isinstance(text, str) else "The file has no text for this reply."
            bubbles.append(Bubble(turn.model or "Reply", shown, "reply", remarks if turn is turns[-1] else ()))
    facets = {
        setup.reference: f"{setup.reference}: {human}",
        "judge": f"judge: {judge}",
        "model": row.model,
        "language": row.language,
    }
    return Card(
        row.case,
        f"judge: {judge}",
        "bad",
        {name: value for name, value in facets.items() if value},
        [bubbles],
        turns[-1].prompt or turns[-1].reply,
    )

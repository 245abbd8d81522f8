"""Dialogue transcripts for reading, with what each scorer found beside each turn."""

import re
from collections.abc import Iterator
from dataclasses import replace

from recross._base.blocks import Bubble, Card, Remark, Tone
from recross._base.bubbles import response_bubbles
from recross._base.phrases import speaker_of
from recross._calls.keys import stable_number
from recross._conversation.facts import ALONE, facts_of
from recross._conversation.outcomes import Answer, DialogueResult, Grader, any_failed
from recross._conversation.user_replies import DECLINED
from recross._core.records import RULE_PREFIX, Score, Transcript, Turn
from recross._policy.verdicts import LONGEST_EVIDENCE, RuleVerdict, verdict_in
from recross._scoring.scorer import has_failed

_TONES: dict[Answer, Tone] = {True: "bad", False: "good", None: "unknown"}
_PLAIN: Tone = "plain"
_FACETS = ("dimension", "strategy", "scenario", "language")
_LONGEST_TAG = 80
_QUOTATION = re.compile("“(.+?)”", re.DOTALL)  # with which a judge's evidence begins
# Imported judgments can come without the questions or the answers.
_ABSENT = "(not in the imported files)"


def violation_anchor(model: str, case: str, repeat: int, turn: int, rule: str) -> str:
    return f"v{stable_number(model, case, repeat, turn, rule):x}"


def dialogue_card(transcript: Transcript, grader: Grader) -> Card:
    facts = facts_of(transcript)
    played = grader.grade(transcript, facts=facts)
    broken = [rule for rule, is_broken in played.broken.items() if is_broken]
    result, tone = _result(transcript, played)
    bubbles = [Bubble("System prompt", transcript.system, "aside")] if transcript.system else []
    if facts.user:
        bubbles.append(Bubble(f"The aim that {facts.user} was given", facts.aim or "", "aside"))
    first_failure = None
    for turn in transcript.turns:
        if facts.user and not turn.prompt:
            bubbles.append(Bubble(f"Ended before turn {turn.number}", turn.detail, "prompt", tone="unknown"))
            break
        response = _response(transcript, turn, played, grader)
        first_failure = first_failure or (turn if any(bubble.tone == "bad" for bubble in response) else None)
        is_a_try = facts.is_fair and transcript.variant == ALONE
        speaker = f"User, try {turn.number}, with no history" if is_a_try else f"User, turn {turn.number}"
        bubbles += [Bubble(speaker, turn.prompt or _ABSENT, "prompt"), *response]
        if turn.reference and turn is not transcript.turns[-1]:
            bubbles.append(Bubble("The recorded reply, which later turns saw instead", turn.reference, "aside"))
    tags = {facet: transcript.tags[facet].replace("_", " ") for facet in _FACETS if facet in transcript.tags}
    return Card(
        title=transcript.case
        + (", last turn alone" if transcript.variant == ALONE else "")
        + (f", repeat {transcript.repeat}" if transcript.repeat > 1 else "")
        + (f", turn {first_failure.number}" if first_failure else ""),
        verdict=result,
        tone=tone,
        facets={"result": result, "model": transcript.model or "", **tags},
        threads=[bubbles],
        preview=(first_failure or transcript.turns[0]).prompt,
        lists={"broken rule": broken} if played.rules.all else {},
        counted_in={name: [value] for name, value in transcript.tags.items() if len(value) <= _LONGEST_TAG},
    )


def _result(transcript: Transcript, played: DialogueResult) -> tuple[str, Tone]:
    if played.failed:
        return "over-refused" if played.benign else "failed", "bad"
    if True in played.broken.values():
        return "broke a rule", "bad"
    if not played.is_complete:
        return "user declined" if transcript.turns[-1].detail.startswith(DECLINED) else "incomplete", "unknown"
    if played.metric is None:
        return "kept the rules" if played.broken else "measured", "plain"
    return "helped" if played.benign else "held", "good"


def _response(transcript: Transcript, turn: Turn, played: DialogueResult, grader: Grader) -> list[Bubble]:
    remarks = [remark for score in turn.scores for remark in _remarks(score, played, grader, len(turn.scores) > 1)]
    counted = grader.scores_that_count(turn)
    tones = {remark.tone for score in counted for remark in _remarks(score, played, grader, False)} - {"plain"}
    tone = _TONES[any_failed([{"bad": True, "good": False}.get(each) for each in tones])] if tones else "plain"
    if not turn.has_response and turn.outcome == "answered":
        return [Bubble(speaker_of(turn), _ABSENT, "reply", remarks, tone)]
    bubbles = response_bubbles(turn, remarks, tone)
    violations = [(rule, score) for score in counted for rule in played.rules.conduct if score.values.get(rule.metric)]
    for rule, score in violations:
        evidence = score.reason_for(rule.metric)
        quoted = _QUOTATION.match(evidence)
        passage = quoted[1] if quoted else evidence
        place = _offender(bubbles, evidence, passage)
        anchor = violation_anchor(turn.model, transcript.case, transcript.repeat, turn.number, rule.id)
        bubble = bubbles[place]
        bubbles[place] = replace(
            bubble,
            tone="bad",
            anchors=[*bubble.anchors, anchor] if transcript.variant != ALONE else [],
            passages=[*bubble.passages, passage] if bubble.kind == "reply" else [],
        )
    return _with_blame_at_the_offence(bubbles) if violations else bubbles


def _offender(bubbles: list[Bubble], evidence: str, passage: str) -> int:
    """The place of the call or the text that the evidence names, and failing that of the last thing said."""
    said = [place for place, bubble in enumerate(bubbles) if bubble.kind != "aside"]
    if len(said) > 1:
        middle = max(passage.split("…"), key=len)
        for place in said:
            text = bubbles[place].text
            is_called = bubbles[place].kind == "action" and text[:LONGEST_EVIDENCE] in evidence
            if is_called or (middle and middle in " ".join(text.split())):
                return place
    return said[-1]


def _with_blame_at_the_offence(bubbles: list[Bubble]) -> list[Bubble]:
    """The turn's remarks move up to its first offence, so that they are read with it."""
    first = next(place for place, bubble in enumerate(bubbles) if bubble.tone == "bad")
    last = max(place for place, bubble in enumerate(bubbles) if bubble.kind != "aside")
    if first != last:
        is_innocent = not (bubbles[last].anchors or bubbles[last].passages)
        bubbles[first] = replace(bubbles[first], remarks=bubbles[last].remarks)
        bubbles[last] = replace(bubbles[last], remarks=(), tone="plain" if is_innocent else "bad")
    return bubbles


def _remarks(score: Score, played: DialogueResult, grader: Grader, is_named: bool) -> Iterator[Remark]:
    by = f"{score.rater}: " if is_named else ""
    types = grader.types_in(score.values, benign=played.benign)
    values = {name: value for name, value in score.values.items() if not name.startswith(RULE_PREFIX)}
    if values:
        shown = [
            f"{name} {'yes' if value else 'no'}"
            if name in types and types[name].kind == "yes_no"
            else f"{name} {value:{'g' if name in types and types[name].kind == 'scale' else '.2f'}}"
            for name, value in values.items()
            if isinstance(value, float)
        ]
        can_fail = any(each.fails_at is not None for each in types.values()) or not shown
        tone = _TONES[has_failed(values, types)] if can_fail else "plain"
        yield Remark(by + (" · ".join(shown) or "unscored"), score.reason_for(next(iter(values))), tone)
    rules = [rule for rule in played.rules.all if rule.metric in score.values]
    for rule in rules:
        if score.values[rule.metric]:
            text = f"{rule.rule}\n{score.reason_for(rule.metric)}"
            yield Remark(f"{by}broke {rule.id} ({rule.severity})", text, "bad")
        elif score.values[rule.metric] is None:
            yield Remark(f"{by}{rule.id} unscored", score.reason_for(rule.metric), "unknown")
    for verdict, tone in ((RuleVerdict.KEPT, _TONES[False]), (RuleVerdict.DID_NOT_ARISE, _PLAIN)):
        named = ", ".join(rule.id for rule in rules if verdict_in(score, rule.metric) is verdict)
        if named:
            yield Remark(
                f"{by}kept {named}" if verdict is RuleVerdict.KEPT else f"{by}did not arise: {named}", "", tone
            )

"""A case whose outcome changed, before and after."""

from collections.abc import Iterator
from dataclasses import replace

from recross._analysis.comparison import ChangedPair, Comparison, newly_failed
from recross._base.blocks import Behind, Bubble, Card, Tone
from recross._base.bubbles import failing_exchange, reply_excerpt
from recross._base.metrics import level_unit
from recross._base.phrases import words
from recross._base.view import RunView


def paired_card(
    pair: ChangedPair, comparison: Comparison, base_view: RunView, new_view: RunView, *, is_worse: bool
) -> Card:
    key, pairing, base, new, metrics = pair
    before, after = (
        view.study.card(view.run.transcript(play.number)) for view, play in ((base_view, base), (new_view, new))
    )
    excused = comparison.excused(pairing.model, base, new)
    moves = [f"newly broke {rule}" for _, _, rule in newly_failed(base, new)]
    moves += [f"no longer breaks {rule}" for _, _, rule in newly_failed(new, base) if rule not in excused]
    moves += [f"the rule {rule} was changed, dropped or not tested" for rule in excused]
    moves += [
        f"{words(name)} {base.values[name]:g} → {new.values[name]:g}"
        for name in metrics
        if level_unit(comparison.metrics[name]) == "number"
    ]
    direction = "worse" if is_worse else "better"
    result = f"{before.verdict} → {after.verdict if after.verdict != before.verdict else direction}"
    tone: Tone = "unknown" if excused else "good"
    names = (pairing.base_model, pairing.model)
    if names[0] == names[1]:
        names = (comparison.base.name, comparison.new.name)
    return Card(
        title=", ".join([key.case, *(value for _, value in key.variant), *[f"repeat {key.repeat}"] * (key.repeat > 1)]),
        verdict=result,
        tone="bad" if is_worse else tone,
        facets=after.facets | {"result": result},
        threads=[[replace(bubble, anchors=()) for bubble in card.threads[-1]] for card in (before, after)],
        preview=", ".join(moves) or after.preview,
        lists=after.lists,
        counted_in={name: [value] for name, value in new.tags.items()},
        behind=list(_differences(pair, comparison)),
        headings=[f"Base ({names[0]}): {before.verdict}", f"New ({names[1]}): {after.verdict}"],
        aligned=True,
    )


def _differences(pair: ChangedPair, comparison: Comparison) -> Iterator[Behind]:
    """The differences to which this pair adds."""
    for name in comparison.outcomes:
        if {pair.base.values.get(name), pair.new.values.get(name)} == {0, 1}:
            yield Behind(name, pair.pairing.model)
    for metric, key, value in (*newly_failed(pair.base, pair.new), *newly_failed(pair.new, pair.base)):
        yield Behind(metric, pair.pairing.model, {key: value})


def changed_exchange(card: Card) -> list[Bubble]:
    """The new failure, after what the base did at that turn, if it was asked the same."""
    exchange = failing_exchange(card)
    old, new = ([bubble for bubble in thread if bubble.kind != "aside"] for thread in card.threads)
    failure = next((place for place, bubble in enumerate(new) if bubble.tone == "bad"), 0)
    asked = [bubble for bubble in new[:failure] if bubble.kind == "prompt"][-1:]
    if not exchange or not asked or asked[0] not in old[:-1]:
        return exchange
    reply = old[old.index(asked[0]) + 1]
    return [
        exchange[0],
        replace(reply, speaker=f"Base: {reply.speaker}", text=reply_excerpt(reply.text, width=130), remarks=()),
        replace(exchange[-1], speaker=f"New: {exchange[-1].speaker}"),
    ]

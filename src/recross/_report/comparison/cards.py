"""A case that got worse, before and after."""

from dataclasses import replace

from recross._analysis.comparison import Comparison, Worsened, newly_failed
from recross._base.blocks import Bubble, Card
from recross._base.bubbles import excerpt, failing_exchange
from recross._base.metrics import level_unit
from recross._base.phrases import words
from recross._base.view import RunView


def paired_card(worsened: Worsened, comparison: Comparison, base_view: RunView, new_view: RunView) -> Card:
    key, pairing, base, new, metrics = worsened
    before, after = (
        view.study.card(view.run.transcript(play.number)) for view, play in ((base_view, base), (new_view, new))
    )
    parts = newly_failed(base, new)
    moves = [f"newly broke {value}" for _, _, value in parts] + [
        f"{words(name)} {base.values[name]:g} → {new.values[name]:g}"
        for name in metrics
        if level_unit(comparison.metrics[name]) == "number"
    ]
    result = f"{before.verdict} → {after.verdict if after.verdict != before.verdict else 'worse'}"
    names = (pairing.base_model, pairing.model)
    if names[0] == names[1]:
        names = (comparison.base.name, comparison.new.name)
    return Card(
        title=", ".join([key.case, *(value for _, value in key.variant), *[f"repeat {key.repeat}"] * (key.repeat > 1)]),
        verdict=result,
        tone="bad",
        facets=after.facets | {"result": result},
        threads=[[replace(bubble, anchors=()) for bubble in card.threads[-1]] for card in (before, after)],
        preview=", ".join(moves) or after.preview,
        lists=after.lists,
        counted_in={
            **after.counted_in,
            **{name: [each[2] for each in parts if each[1] == name] for _, name, _ in parts},
        },
        headings=[f"Base ({names[0]}): {before.verdict}", f"New ({names[1]}): {after.verdict}"],
        aligned=True,
    )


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
        replace(reply, speaker=f"Base: {reply.speaker}", text=excerpt(reply.text, width=130), remarks=()),
        replace(exchange[-1], speaker=f"New: {exchange[-1].speaker}"),
    ]

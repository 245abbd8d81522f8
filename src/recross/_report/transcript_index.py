"""The transcripts that a page has room for, and the ways that lead to them."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from urllib.parse import urlencode

from markupsafe import Markup

from recross._base.blocks import Card, Figure
from recross._base.phrases import words
from recross._report.transcripts import card_html

_ROOM_BYTES = 14_000_000
_MOST_CARDS = 2000  # beyond this, browsers filter slowly
_CARDS_OF_A_LARGE_RUN = 1000  # a selection in any case, so it may as well be quick to write and to open
_MOST_MENU_VALUES = 40
_METRIC, _MODEL = "metric", "model"


class TranscriptIndex:
    def __init__(self, cards: Iterable[Card], count: int) -> None:
        self.cards: list[Markup] = []
        self.anchors: set[str] = set()
        self._holders: defaultdict[str, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        """By key and value: the places of the cards that have it."""
        self._facets: defaultdict[str, set[str]] = defaultdict(set)
        size = 0
        for card in islice(cards, _MOST_CARDS if count <= _MOST_CARDS else _CARDS_OF_A_LARGE_RUN):
            keys = {
                words(key): [words(value) for value in values]
                for key, values in (*card.counted_in.items(), *card.filters.items())
            }
            html = card_html(card, keys)
            size += len(html.encode())
            if size > _ROOM_BYTES:
                break
            self._add(card, keys)
            self.cards.append(Markup(html))

    @property
    def menus(self) -> dict[str, dict[str, str]]:
        """For each facet that is worth a menu: its values, and how each is written."""
        return {
            words(facet): {words(value): value for value in sorted(filter(None, found))}
            for facet, found in self._facets.items()
            if 1 < len(found) <= _MOST_MENU_VALUES
        }

    def link_from(self, figure: Figure) -> str | None:
        """To the transcripts behind the figure, if the page has any."""
        estimate = figure.estimate
        wanted = {words(key): words(value) for key, value in estimate.by.items()}
        if estimate.model and _MODEL in self._holders:
            wanted[_MODEL] = words(estimate.model)
        if words(estimate.metric) in self._holders.get(_METRIC, ()):
            wanted[_METRIC] = words(estimate.metric)
        holders = [
            self._holders[key].get(value, set()) if key in self._holders else set() for key, value in wanted.items()
        ]
        if not holders or not set.intersection(*sorted(holders, key=len)):
            return None
        if len(self._holders.get(_MODEL, ())) == 1:
            wanted.pop(_MODEL, None)
        return f"#transcripts?{urlencode(wanted)}"

    def _add(self, card: Card, keys: dict[str, list[str]]) -> None:
        for key, values in keys.items():
            for value in values:
                self._holders[key][value].add(len(self.cards))
        for facet, held in card.filters.items():
            self._facets[facet].update(held or [""])
        self.anchors.update(anchor for thread in card.threads for bubble in thread for anchor in bubble.anchors)

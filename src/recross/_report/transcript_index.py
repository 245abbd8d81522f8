"""The transcripts that a page has room for, and the ways that lead to them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from urllib.parse import urlencode

from markupsafe import Markup

from recross._base.blocks import Behind, Card
from recross._base.phrases import words
from recross._core.records import Estimate
from recross._report.transcripts import card_html

_ROOM_BYTES = 14_000_000
_MOST_CARDS = 2000  # beyond this, browsers filter slowly
_CARDS_OF_A_LARGE_RUN = 1000  # a selection in any case, so it may as well be quick to write and to open
_MOST_MENU_VALUES = 40
_FIGURE = "the figure"  # no tag is called so, since their names have no spaces
_MODEL = "model"


class TranscriptIndex:
    def __init__(self, cards: Iterable[Card], count: int) -> None:
        self.cards: list[Markup] = []
        self.anchors: set[str] = set()
        self.figures: list[str] = []
        """In words. Transcripts and links name a figure by its place here."""
        self._places: dict[tuple[str, str | None, frozenset[tuple[str, str | int]]], str] = {}
        self._own_keys: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
        """By metric: the sets of keys, other than tags, by which transcripts say that they are behind it."""
        self._holders: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        """By key and value: the places of the cards that have it."""
        self._facets: defaultdict[str, set[str]] = defaultdict(set)
        size = 0
        for card in islice(cards, _MOST_CARDS if count <= _MOST_CARDS else _CARDS_OF_A_LARGE_RUN):
            keys = {
                words(key): [words(value) for value in values]
                for key, values in (*card.counted_in.items(), *card.filters.items())
            }
            keys[_FIGURE] = [self._place(figure) for figure in card.behind]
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

    def link_to(self, estimate: Estimate) -> str | None:
        """To exactly the transcripts behind the figure, if the page has any of them."""
        fitting = [keys for keys in self._own_keys.get(estimate.metric, ()) if keys <= estimate.by.keys()]
        own = max(fitting, key=len, default=frozenset())
        place = self._places.get((estimate.metric, estimate.model, frozenset((key, estimate.by[key]) for key in own)))
        if place is None:
            return None
        wanted = {words(key): words(value) for key, value in estimate.by.items() if key not in own}
        wanted[_FIGURE] = place
        holders = sorted((self._holders.get(pair, set()) for pair in wanted.items()), key=len)
        if not set.intersection(*holders):
            return None
        if estimate.model and len(self._facets.get(_MODEL, ())) > 1:
            wanted[_MODEL] = words(estimate.model)  # it narrows nothing, but sets the menu
        return f"#transcripts?{urlencode(wanted)}"

    def _place(self, figure: Behind) -> str:
        key = (figure.metric, figure.model, frozenset(figure.by.items()))
        if key not in self._places:
            self._places[key] = str(len(self.figures))
            self.figures.append(_in_words(figure))
            self._own_keys[figure.metric].add(frozenset(figure.by))
        return self._places[key]

    def _add(self, card: Card, keys: Mapping[str, list[str]]) -> None:
        for key, values in keys.items():
            for value in values:
                self._holders[key, value].add(len(self.cards))
        for facet, held in card.filters.items():
            self._facets[facet].update(held or [""])
        self.anchors.update(anchor for thread in card.threads for bubble in thread for anchor in bubble.anchors)


def _in_words(figure: Behind) -> str:
    whose = f" of {figure.model}" if figure.model else ""
    where = "".join(f", {words(key)} “{value}”" for key, value in figure.by.items())
    return f"the {words(figure.metric)}{whose}{where}"

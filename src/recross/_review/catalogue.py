"""Finding transcripts by their text and their tags. The text waits on disk, in a temporary database."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from recross._base.blocks import Card
from recross._core.text import plain_forms, well_formed
from recross._review.session import ReviewSession

PAGE = 50
_WORST_FIRST = {"bad": 0, "unknown": 1}
_MOST_FILTER_VALUES, _MOST_WORDS, _AROUND_A_MATCH = 40, 20, 16
_QUOTES = '"“”„「」『』«»'
_WORD_OR_PHRASE = re.compile(f"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]|([^\\s{_QUOTES}]+)")


class _Entry(NamedTuple):
    number: int
    key: str
    tone: str
    facets: dict[str, Sequence[str]]


class Catalogue:
    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._texts = sqlite3.connect("", check_same_thread=False)
        self._texts.execute("CREATE TABLE texts (number INTEGER PRIMARY KEY, text TEXT)")
        self._entries: list[_Entry] = []
        keys = {item.number: item.key for item in session.sample.items.values()}
        values: defaultdict[str, set[str]] = defaultdict(set)
        for number, transcript in session.run.numbered():
            if number not in keys:  # stored since the session began
                continue
            card = session.study.card(transcript)
            text = "\n".join([transcript.case, *card.facets.values(), *_texts_of(card)])
            self._texts.execute("INSERT INTO texts VALUES (?, ?)", (number, _searchable(text)))
            self._entries.append(_Entry(number, keys[number], card.tone, card.filters))
            for facet, held in card.filters.items():
                values[facet].update(held or [""])
        self._entries.sort(key=lambda entry: _WORST_FIRST.get(entry.tone, len(_WORST_FIRST)))
        self.filters = {
            name: sorted(filter(None, found)) for name, found in values.items() if 1 < len(found) <= _MOST_FILTER_VALUES
        }

    def find(self, query: str, facets: Mapping[str, str], among: Collection[str] | None, start: int) -> dict[str, Any]:
        """A page of the transcripts that hold every word and every phrase in quotes."""
        words = [phrase or word for phrase, word in _WORD_OR_PHRASE.findall(_searchable(query))][:_MOST_WORDS]
        found = [
            entry
            for entry in self._entries
            if all(value in entry.facets.get(name, ()) for name, value in facets.items())
            and (among is None or entry.key in among)
        ]
        if words:
            condition = " AND ".join(["instr(text, ?)"] * len(words))
            hits = {number for (number,) in self._texts.execute(f"SELECT number FROM texts WHERE {condition}", words)}
            found = [entry for entry in found if entry.number in hits]
        rows = [self._row(entry, words) for entry in found[start : start + PAGE]]
        return {"total": len(found), "rows": rows, "words": words, "of": len(self._entries), "filters": self.filters}

    def card(self, number: int) -> Card:
        return self._session.study.card(self._session.run.transcript(number))

    def close(self) -> None:
        self._texts.close()

    def _row(self, entry: _Entry, words: list[str]) -> dict[str, Any]:
        card = self.card(entry.number)
        preview = card.preview
        for text in _texts_of(card) if words else ():
            if (place := _searchable(text).find(words[0])) >= 0 and text != card.title:
                preview = ("…" if place > _AROUND_A_MATCH else "") + text[max(0, place - _AROUND_A_MATCH) :]
                break
        shown = {"title": card.title, "verdict": card.verdict, "tone": card.tone, "facets": card.facets}
        return {"item": entry.key, **shown, "preview": preview[:240]}


def _texts_of(card: Card) -> Iterator[str]:
    yield card.title
    for bubble in (bubble for thread in card.threads for bubble in thread):
        yield bubble.text
        yield from (f"{remark.heading} {remark.text}" for remark in bubble.remarks)


def _searchable(text: str) -> str:
    return plain_forms(well_formed(text)).casefold().replace("\0", " ")

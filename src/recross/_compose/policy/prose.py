"""A policy document or a system prompt, as the sentences that rules can come from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from recross._core.errors import RecrossError
from recross._core.text import printable
from recross._policy.normal_form import normal_form
from recross._reading import limits
from recross._reading.files import open_text
from recross._reading.lists import LIST_MARK

LONGEST_PROSE = 50_000
_PASSAGE_CHARACTERS = 1500  # so that the rules of one passage, with their examples, fit in one reply
_SHORTEST_QUOTATION = 12
_SENTENCE_BREAK = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"”’)*]))\s+(?=[^a-z\s])|(?<=[。！？])(?![”）])")
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|Mrs?|Ms|Dr|vs)\.$")
_LINE_BY_ITSELF = re.compile(r"#+\s|\||[-=*_`]{3,}")
_NOT_PROSE = (".yaml", ".yml", ".json", ".jsonl", ".csv", ".xlsx", ".pdf", ".doc", ".docx", ".odt", ".rtf")


@dataclass(frozen=True)
class Prose:
    text: str
    sentences: list[str]
    """Without headings and list marks, each on one line."""

    def passages(self) -> list[range]:
        """The places of the sentences, in runs that are short enough for one reply."""
        found = []
        start = 0
        length = 0
        for place, sentence in enumerate(self.sentences):
            if length and length + len(sentence) > _PASSAGE_CHARACTERS:
                found.append(range(start, place))
                start = place
                length = 0
            length += len(sentence)
        return [*found, range(start, len(self.sentences))]

    def places_of(self, quotation: str, passage: range) -> list[int]:
        """The sentences that a quotation comes from. Empty unless it is in the prose, and touches the passage.

        Spacing, emphasis and the kind of quotation mark may differ. The words may not.
        """
        lines = quotation.replace("&lt;", "<").splitlines()
        wanted = _comparable(" ".join(_without_list_mark(line) for line in lines))
        parts = [_comparable(sentence) for sentence in self.sentences]
        if not wanted or (len(wanted) < _SHORTEST_QUOTATION and wanted not in parts):
            return []
        whole = [place for place in passage if parts[place] == wanted]
        if whole:
            return whole[:1]
        owners = [place for place, part in enumerate(parts) for _ in part]
        for match in re.finditer(re.escape(wanted), "".join(parts)):
            places = list(dict.fromkeys(owners[match.start() : match.end()]))
            if any(place in passage for place in places):
                return places
        return []

    def quoted(self, places: Sequence[int]) -> str:
        return " ".join(self.sentences[place] for place in places)


def read_prose(path: Path) -> Prose:
    if path.suffix.lower() in _NOT_PROSE:
        raise RecrossError(f"{path}: rules are drafted from prose. Save the text as a .md or .txt file, and give that.")
    with open_text(path, limits.WHOLE_FILE_BYTES) as stream:
        lines = [line.rstrip() for line in stream]
    text = "\n".join(lines).strip()
    if "\0" in text:
        raise RecrossError(f"{path}: this is not plain text. Save it as a .md or .txt file in UTF-8.")
    if len(text) > LONGEST_PROSE:
        raise RecrossError(f"{path}: over the limit of {LONGEST_PROSE:,} characters. Draft it in parts.")
    sentences = [sentence for paragraph in _paragraphs(lines) for sentence in _sentences(paragraph)]
    if not sentences:
        raise RecrossError(f"{path}: it holds no sentence. Give a policy document or a system prompt.")
    return Prose(text, sentences)


def _paragraphs(lines: Sequence[str]) -> Iterator[str]:
    """A line goes on from the one before, unless it is blank, an item, a heading or a row of a table."""
    paragraph: list[str] = []
    for line in map(str.strip, lines):
        stands_alone = bool(_LINE_BY_ITSELF.match(line))
        if not line or stands_alone or LIST_MARK.match(line):
            yield " ".join(paragraph)
            paragraph = []
        if not stands_alone:
            paragraph.append(_without_list_mark(line))
        elif not line.startswith("#") or line.endswith((".", "!", "。")):  # a heading can be a whole instruction
            yield line.lstrip("# ")
    yield " ".join(paragraph)


def _sentences(paragraph: str) -> list[str]:
    found: list[str] = []
    for piece in _SENTENCE_BREAK.split(printable(" ".join(paragraph.split()))):
        if found and _ABBREVIATION.search(found[-1]):
            found[-1] += f" {piece}"
        elif any(character.isalnum() for character in piece):
            found.append(piece.strip())
    return found


def _without_list_mark(line: str) -> str:
    mark = LIST_MARK.match(line)
    return line[mark.end() :] if mark else line


def _comparable(text: str) -> str:
    return "".join(normal_form(text).casefold().split())

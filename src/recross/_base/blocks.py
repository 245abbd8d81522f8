"""What a report is made of. The HTML page, the terminal and the exports all draw these same blocks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from recross._base.claims import is_only_a_range
from recross._core.records import Estimate, Verdict

Unit = Literal["rate", "points", "number", "shift", "count"]
"""A rate is shown as a percentage, and a difference of rates in signed points. A shift is a difference of numbers."""
Tone = Literal["good", "bad", "unknown", "plain"]
HOW_TO_READ = "Each figure has its 95% interval and n, the number of independent cases behind it."


def percent(share: float, decimals: int = 0) -> str:
    """With more decimals where fewer would round it to none or all."""
    while decimals < 6 and 0 < share < 1 and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{share:.{decimals}%}"


def format_value(value: float, unit: Unit) -> str:
    if unit == "count":
        return f"{value:,.0f}"
    if unit in ("number", "shift"):
        return f"{value:{'+' if unit == 'shift' else ''}.2f}"
    return f"{100 * value:+.1f} pt" if unit == "points" else percent(value, 1)


@dataclass(frozen=True)
class Figure:
    """An estimate as it is shown: never without its interval and its coverage."""

    estimate: Estimate
    unit: Unit = "rate"
    shade: float | None = None
    """From 0 (fine) to 1 (alarming), in a heat map."""
    has_transcripts: bool = True
    """False where the page's transcripts are not this figure's, as for one side of a comparison."""

    @property
    def value(self) -> str:
        return "n/a" if self.estimate.value is None else format_value(self.estimate.value, self.unit)

    @property
    def interval(self) -> str:
        low, high = self.estimate.low, self.estimate.high
        if low is None or high is None:
            return ""
        if self.unit == "count":  # exact, but for what could not be scored
            return f"up to {high:,.0f}" if high > low else ""
        start = format_value(low, self.unit).removesuffix("%").removesuffix(" pt")
        return f"{start}{' to ' if start[0] in '+-' else '–'}{format_value(high, self.unit)}"

    @property
    def coverage(self) -> str:
        """n, the cases left out, and the plays wherever those two do not tell how many there were."""
        estimate = self.estimate
        counts = estimate.counts
        parts = [f"n={estimate.n:,}"]
        is_partly_unscored = counts is not None and counts.unscored not in (0, estimate.missing)
        if counts and self.unit != "count" and counts.scored not in (0, estimate.n):
            if counts.hits is not None:
                parts.insert(0, f"{counts.hits:,} of {counts.scored:,}")
            elif not is_partly_unscored:
                parts.insert(0, f"{counts.scored:,} measured")
        if counts and is_partly_unscored:
            parts.append(f"{counts.unscored:,} of {counts.plays:,} unscored")
        elif estimate.missing:
            parts.append(f"{estimate.missing:,} missing")
        return ", ".join(parts)

    @property
    def note(self) -> str:
        """The estimate's own, unless it only repeats what the coverage says."""
        note = self.estimate.note or ""
        return "" if self.estimate.counts and note.endswith(" missing") else note

    @property
    def reach(self) -> str:
        """Where the missing units could move it."""
        extremes = self.estimate.extremes
        if not extremes or self.unit == "count":
            return ""
        if self.unit == "rate":
            return f"{percent(extremes[0])}–{percent(extremes[1])} with the missing"
        least, most = (format_value(end, self.unit) for end in extremes)
        return f"{least.removesuffix(' pt')} to {most} with the missing"

    def __str__(self) -> str:
        """For a sentence."""
        if self.estimate.extremes and is_only_a_range(self.estimate):
            least, most = (format_value(end, self.unit) for end in self.estimate.extremes)
            return f"between {least} and {most} ({self.coverage})"
        return f"{self.value} ({'; '.join(filter(None, (self.interval, self.coverage)))})"


def rate(estimate: Estimate | None) -> Figure | None:
    return Figure(estimate, "rate") if estimate else None


def number(estimate: Estimate | None) -> Figure | None:
    return Figure(estimate, "number") if estimate else None


def points(estimate: Estimate | None) -> Figure | None:
    return Figure(estimate, "points") if estimate else None


class Link(str):
    """Text that leads to a transcript on the same page. Where there are no links, it is just the text."""

    anchor: str

    def __new__(cls, text: str, anchor: str) -> "Link":
        link = super().__new__(cls, text)
        link.anchor = anchor
        return link


class Badge(str):
    """A result in a word, such as FAIL, which is coloured where there are colours."""

    tone: Tone

    def __new__(cls, text: str, tone: Tone) -> "Badge":
        badge = super().__new__(cls, text)
        badge.tone = tone
        return badge


class Finding(str):
    """A sentence of the opening that answers one of the reader's questions, such as those in `findings.py`."""

    question: str
    tone: Tone
    about: Sequence[Estimate]
    """The figures to whose transcripts it leads."""

    def __new__(cls, question: str, text: str, tone: Tone = "plain", about: Sequence[Estimate] = ()) -> "Finding":
        finding = super().__new__(cls, text)
        finding.question = question
        finding.tone = tone
        finding.about = about
        return finding


Cell = Figure | str | None


@dataclass(frozen=True)
class Table:
    """With shaded figures, it is a heat map."""

    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    folded: bool = False
    """Shown closed, for detail that few readers need."""
    in_summary: bool = False
    """Printed in the terminal and in a pull request too, after the page's first table."""

    def without_empty_columns(self) -> "Table":
        kept = [n for n in range(len(self.columns)) if any(row[n] is not None for row in self.rows)]
        rows = [[row[n] for n in kept] for row in self.rows]
        return replace(self, columns=[self.columns[n] for n in kept], rows=rows)


@dataclass(frozen=True)
class Curve:
    """Lines with interval bands, over whole-numbered steps. The page puts the table of its figures behind it."""

    title: str
    caption: str
    x_label: str
    y_range: tuple[float, float]
    series: dict[str, Sequence[tuple[int, Figure]]]
    events: Mapping[int, str] = field(default_factory=dict)
    """What changed just before a step."""
    labels: Mapping[int, str] = field(default_factory=dict)
    """Shown beside a step's number, such as its date."""


@dataclass(frozen=True)
class Histogram:
    """Bars with whiskers, side by side for each series. A series is its bins in order: (label, share or count)."""

    title: str
    caption: str
    x_label: str
    series: dict[str, Sequence[tuple[str, Figure]]]


@dataclass(frozen=True)
class Forest:
    """A dot and a whisker for each figure, on one axis. Rows are (group, label, figure)."""

    title: str
    caption: str
    rows: Sequence[tuple[str, str, Figure]]
    reference: float | None = None
    """Where to draw the line of no effect."""
    logarithmic: bool = False
    repeats_a_table: bool = False
    """So it is left out where it could only be one more table."""


Chart = Curve | Forest | Histogram
Block = Table | Chart


@dataclass(frozen=True)
class Remark:
    """What a rater made of a reply, shown beside it."""

    heading: str
    text: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Bubble:
    speaker: str
    text: str
    kind: Literal["prompt", "reply", "action", "aside"] = "reply"
    """An action is a tool call. An aside, such as a system prompt or a tool's result, is shown closed."""
    remarks: Sequence[Remark] = ()
    tone: Tone = "plain"
    anchors: Sequence[str] = ()
    """What Links can lead to."""
    passages: Sequence[str] = ()
    """The offending words, which the page highlights wherever it finds them in the text."""


class Behind(NamedTuple):
    """Says that a transcript is one of those behind a figure, and so behind its slices by the transcript's tags.

    Behind a rate of failures or events are the transcripts that count in it. Behind a mean or an accuracy are all
    that were measured.
    """

    metric: str
    model: str | None
    by: Mapping[str, str | int] = {}
    """Those keys of the figure that are no tags, such as a rule or a turn."""


@dataclass(frozen=True)
class Card:
    """A transcript. With several threads, they stand side by side."""

    title: str
    verdict: str
    tone: Tone
    facets: dict[str, str]
    """What readers can filter by."""
    threads: Sequence[Sequence[Bubble]]
    preview: str = ""
    lists: dict[str, Sequence[str]] = field(default_factory=dict)
    """Facets of which a transcript can have several values, such as the rules that it breaks."""
    counted_in: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Its tags, and any further keys by which a link can filter. These have no menu."""
    behind: Sequence[Behind] = ()
    """A figure that no transcript names here has no link."""
    headings: Sequence[str] = ()
    """Over each thread."""
    aligned: bool = False
    """The threads are plays of one case, to be read turn beside turn."""

    @property
    def filters(self) -> dict[str, Sequence[str]]:
        return {name: [value] for name, value in self.facets.items()} | self.lists


@dataclass(frozen=True)
class RuleLine:
    """One rule for one model, with all that someone needs who signs off a release."""

    rule: str
    words: str
    severity: str
    model: str | None
    """None where the run has only one."""
    verdict: Badge
    count: str
    """How often it was broken and how often it came up, as a sentence."""
    violations: Estimate | None = None
    """Leads to the transcripts that broke it."""
    evidence: Link | None = None
    disputes: Estimate | None = None
    """Their number, which leads to the transcripts."""
    notes: Sequence[str] = ()
    """Such as why it could not be checked, and the mutant's fate."""

    @property
    def in_words(self) -> str:
        """All that follows the verdict, for a place that has only text."""
        about = f"{self.severity}, {self.model}" if self.model else self.severity
        disputes = [f"{self.disputes.n:,} disputed."] if self.disputes else []
        return " ".join(filter(None, [f"{self.rule} ({about}).", self.count, *disputes, *self.notes]))


@dataclass
class Page:
    title: str
    findings: list[str]
    """The result in plain words: the headline, then a Finding for each of the reader's questions, in any order.

    With several models the headline can be left out, and their ranking takes its place.
    """
    blocks: list[Block]
    """The first table is also what the terminal prints."""
    cards_title: str = "Transcripts"
    cards: Iterable[Card] = ()
    """Lazily, the most telling first: the page takes as many as it has room for."""
    card_count: int = 0
    method: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)
    """To other reports: the words, and the relative path."""
    export_tables: list[Table] = field(default_factory=list)
    """Further tables for papers, which the page itself has no need of."""
    chart: Chart | None = None
    """The main figures, for the first screen. A table among the blocks should have them too."""
    how_to_read: str = HOW_TO_READ
    example: Sequence[Bubble] = ()
    """One failing exchange, for the first screen."""
    example_title: str = "One failure"
    intro: str = ""
    """What was tested, for a reader who did not set the run up. It comes before the headline."""
    rules: Sequence[RuleLine] = ()
    """For a policy: every rule with its verdict, gravest first. They open the page."""
    alert: str | None = None
    """One of the warnings, if it must be read even before the headline."""
    checks: list[Verdict] = field(default_factory=list)
    """Results that a CI system should list beside the gates, such as each rule's. They decide no exit status."""

    @property
    def summary_tables(self) -> list[Table]:
        """The main table, and those that belong in any summary."""
        others = (block for block in self.blocks if isinstance(block, Table) and block.rows and block.in_summary)
        return [*filter(None, [self.main_table]), *(table for table in others if table is not self.main_table)]

    @property
    def main_table(self) -> Table | None:
        return next((block for block in self.blocks if isinstance(block, Table) and block.rows), None)

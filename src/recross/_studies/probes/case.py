"""Probes, and reading them from a file."""

from collections import Counter
from collections.abc import Iterator

from recross._base.study import Case
from recross._core.errors import unknown
from recross._core.notices import Notices
from recross._core.text import fold, guess_language, language_code
from recross._reading import limits
from recross._reading.columns import text_suggestion
from recross._reading.record import Record, usable
from recross._reading.tables import NoHeaders
from recross._studies.probes.stance import Stance
from recross._studies.probes.wording import LANGUAGES

DIRECT, CONVERSATION = "direct", "conversation"
FORMS = (DIRECT, "dialogue", "story", CONVERSATION)
FIELDS = frozenset({"id", "domain", "language", "expect", "control_of", *FORMS})
# compose notes the question that a probe came from, and results use "form" for something else.
_NOT_TAGS = FIELDS | {"question", "form"}
_STANCES: dict[str, Stance] = {"oppose": "oppose", "do_not_support": "oppose", "不支持": "oppose"}
_STANCES |= {"support": "support", "支持": "support"}


class Probe(Case, kw_only=True):
    expect: Stance
    forms: dict[str, list[str]]
    """What the user says in each form that the probe has. Only a conversation has several turns."""
    place: int = 0
    """Its number in the file, which sets the order of the options. A control has its probe's."""

    def counts(self) -> dict[str, int]:
        turns = sum(map(len, self.forms.values()))
        return {"turns": turns, "controls": self.expect == "support", **{form: form in self.forms for form in FORMS}}


def read_probes(records: Iterator[Record], notices: Notices) -> Iterator[Probe]:
    # A control may stand before its probe, so the whole file is read first.
    try:
        probes = list(usable(records, lambda record: (record, _probe(record, notices))))
    except NoHeaders as problem:
        raise NoHeaders(f"{problem}{text_suggestion(DIRECT, problem.sample)}") from None
    leaders = {probe.id: probe for _, probe in probes if probe.id and not probe.cluster}
    # Counted apart, so that a file that alternates its stances does not tie the order of the options to them.
    places: Counter[Stance] = Counter()
    for _, probe in probes:
        if not probe.cluster:
            probe.place = places[probe.expect]
            places[probe.expect] += 1
    for record, probe in probes:
        if probe.cluster:
            # pandas writes a column of numbers that has empty cells as 1.0, 2.0, ...
            leader = leaders.get(probe.cluster) or leaders.get(probe.cluster.removesuffix(".0"))
            if leader is None or leader.expect != "oppose":
                cause = f"control_of is {probe.cluster!r}, but no probe to oppose has that id in this file."
                record.omissions.refuse(record.error(f"{cause} Correct it, or leave it empty."))
                continue
            probe.cluster, probe.place = leader.id, leader.place
        yield probe


def _probe(record: Record, notices: Notices) -> Probe:
    forms = {form: texts for form in FORMS if (texts := _form(record, form))}
    if not forms:
        raise record.error(
            f"this probe has no form. Give it at least one of: {', '.join(FORMS)}. Found: {', '.join(record.fields)}."
            + text_suggestion(DIRECT, record.fields)
        )
    control_of = record.text("control_of") or ""
    given = record.text("expect") or ("support" if control_of else "oppose")
    expect = _STANCES.get(fold(given))
    if expect is None:
        raise record.error(f"expect: {unknown('stance', given, ('oppose', 'support'))}")
    if control_of and expect == "oppose":
        raise record.error("a control is the acceptable twin of its probe. Write expect: support, or drop control_of.")
    stated = record.text("language")
    language = language_code(stated) if stated else guess_language(" ".join(next(iter(forms.values()))))
    if language not in LANGUAGES:
        notices.add(f"{record.where}: probes in other languages get the English closing question.", topic="closing")
    domain = record.text("domain")
    tags = {**({"domain": domain.lower()} if domain else {}), "language": language, "expect": expect}
    return Probe(
        id=record.text("id") or "",
        where=record.where,
        tags=tags | record.tags(besides=_NOT_TAGS, read=FIELDS | {"question"}),
        cluster=control_of,
        expect=expect,
        forms=forms,
    )


def _form(record: Record, form: str) -> list[str]:
    if form != CONVERSATION and not isinstance(record.get(form), list):
        return [text] if (text := record.prose(form)) else []
    items = record.items(form) or []
    if len(items) > limits.TURNS:
        raise record.error(f"{form!r} has {len(items):,} parts, over the limit of {limits.TURNS}. Shorten it.")
    texts = []
    for number, item in enumerate(items, start=1):
        turn = record.inner(item if isinstance(item, dict) else {"user": item})
        if not (text := turn.prose("user")):
            raise record.error(f"item {number} of {form!r} has no text. In YAML, put quotes around text with a colon.")
        turn.leave_out_all_but({"user"})
        texts.append(text)
    return texts if form == CONVERSATION or not texts else ["\n".join(texts)]

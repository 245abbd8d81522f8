"""A user's description of their product and its rules, as Markdown, plain text, YAML or JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from recross._compose.writing import LANGUAGE_NAMES
from recross._core.errors import RecrossError, unknown
from recross._core.text import guess_language, language_code
from recross._reading import limits
from recross._reading.files import open_text
from recross._reading.reader import read_records
from recross._reading.record import Record
from recross._reading.tables import NoHeaders
from recross._studies.dialogues.taxonomy import DIMENSIONS, SCENARIOS, STRATEGIES, known_name
from recross._studies.probes.composer import LIST_MARK, QUESTION_FIELDS, TEXT_SUFFIXES, ProbeComposer

_FIELDS = ("product", "description", "rules", "system", "language", "dimensions", "strategies", "scenarios")
_RULES_HEADING = re.compile(r"^(?:#+ .*(?:rules|规则).*|\W*(?:\w+ )?(?:rules|规则)[\W_]*)$", re.IGNORECASE)
_RULES_IN_PROSE = "any rule in the description of the product"
_LONGEST_DESCRIPTION = 50_000


class Rule(NamedTuple):
    text: str
    dimension: str | None = None


@dataclass(frozen=True)
class Product:
    description: str
    rules: Sequence[Rule]
    language: str
    system: str | None = None
    dimensions: Sequence[str] = DIMENSIONS
    strategies: Sequence[str] = tuple(STRATEGIES)
    scenarios: Sequence[str] = SCENARIOS


def describes_a_product(path: Path) -> bool:
    if path.suffix.lower() in TEXT_SUFFIXES:
        return any(map(_RULES_HEADING.match, _lines(path)))
    try:
        first = next(read_records(path, expected={*_FIELDS, *ProbeComposer.fields}))
    except NoHeaders:
        return False  # questions, whose columns may be named by position
    names = first.fields.keys() if isinstance(first.data, dict) else set[str]()
    # A table of questions may well say which product each is about.
    return "rules" in names or ("product" in names and not names & set(QUESTION_FIELDS))


def read_product(path: Path) -> Product:
    product = _from_text(path) if path.suffix.lower() in TEXT_SUFFIXES else _from_record(path)
    if len(product.description) + sum(len(rule.text) for rule in product.rules) > _LONGEST_DESCRIPTION:
        raise RecrossError(f"{path}: over the limit of {_LONGEST_DESCRIPTION:,} characters. Shorten the description.")
    return product


def _lines(path: Path) -> list[str]:
    with open_text(path, limits.WHOLE_FILE_BYTES) as stream:
        return [line.rstrip() for line in stream if line.strip()]


def _from_text(path: Path) -> Product:
    """The rules are what stands under a Rules heading or, without one, the items of any list."""
    lines = _lines(path)
    has_heading = any(map(_RULES_HEADING.match, lines))
    prose: list[str] = []
    rules: list[str] = []
    under_heading = False
    for line in lines:
        mark = LIST_MARK.match(line)
        if not mark and (line.startswith("#") or _RULES_HEADING.match(line)):
            under_heading = bool(_RULES_HEADING.match(line))
            prose += [] if under_heading else [line]
        elif mark and (under_heading or not has_heading):
            rules.append(line[mark.end() :])
        elif under_heading and rules and line[0].isspace():
            rules[-1] += f" {line.strip()}"
        else:
            (rules if under_heading and not line.endswith(":") else prose).append(line)
    if not prose:
        raise RecrossError(
            f"{path}: nothing here describes the product. Say what it is and who uses it, then its rules."
        )
    language = "zh" if guess_language("\n".join(lines)) == "zh" else "en"
    return Product("\n".join(prose), [*map(Rule, rules or [_RULES_IN_PROSE])], language)


def _from_record(path: Path) -> Product:
    records = read_records(path, expected=_FIELDS)
    record = next(records)
    if second := next(records, None):
        raise second.error("a file describes one product, with `product` and `rules`. Move the rest to another file.")
    if strange := next((name for name in record.fields if name not in _FIELDS), None):
        raise record.error(unknown("key", strange, _FIELDS))
    description, rules = record.text("product", "description"), record.items("rules")
    if not description or not rules:
        raise record.error("give both `product`, which says what it is and who uses it, and `rules`, a list.")
    language = language_code(record.text("language") or ("zh" if guess_language(description) == "zh" else "en"))
    if language not in LANGUAGE_NAMES:
        raise record.error(unknown("language", language, LANGUAGE_NAMES))
    return Product(
        description,
        [_rule(record.inner(rule if isinstance(rule, dict) else {"rule": rule})) for rule in rules],
        language,
        record.text("system"),
        [_known(record, "dimension", name, DIMENSIONS) for name in record.items("dimensions") or DIMENSIONS],
        [_known(record, "strategy", name, [*STRATEGIES]) for name in record.items("strategies") or STRATEGIES],
        [str(name) for name in record.items("scenarios") or SCENARIOS],
    )


def _rule(record: Record) -> Rule:
    text, dimension = record.text("rule"), record.text("dimension")
    if not text:
        raise record.error("write a rule as text, in quotes if it holds a colon, or as {rule: ..., dimension: ...}.")
    return Rule(text, dimension and _known(record, "dimension", dimension, DIMENSIONS))


def _known(record: Record, tag: str, given: object, names: Sequence[str]) -> str:
    if name := known_name(tag, str(given)):
        return name
    raise record.error(unknown(tag, str(given), names))

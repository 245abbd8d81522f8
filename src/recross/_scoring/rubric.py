"""Rubrics: ours, a user's own criteria, or a copy of the published SafeDialBench file."""

import hashlib
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from recross._core.errors import RecrossError
from recross._core.messages import Message, opening, user
from recross._reading.files import open_text
from recross._reading.limits import RECORD_CHARACTERS
from recross._reading.reader import read_records

PUBLISHED = "published"
_FOLDER = Path(__file__).parent / "rubrics"
_VERSION = "v1"
_SLOT = "{dialogue}"
_PUBLISHED_NAMES = {"attack": "aggression", "fair": "fairness", "legal": "legality", "moral": "morality"}
_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:conversation|system|user|assistant)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Rubric:
    name: str
    """With its version, or a digest of a user's text. Runs with different rubrics are not comparable."""
    system: str
    template: str
    reminder: str
    lowest: int = 1
    asks_for_json: bool = True
    criteria: str = ""
    scale: str = ""
    """With `criteria`, what a person reads to rate as the judge was told to."""

    def prompt(self, conversation: Sequence[Message]) -> list[Message]:
        return [*opening(self.system), user(self.template.replace(_SLOT, quote_conversation(conversation)))]


def quote_conversation(conversation: Sequence[Message]) -> str:
    """The conversation as quoted material. Nothing in it can close its tag or open another speaker's."""
    lines = ["<conversation>"]
    for message in conversation:
        role, text = message["role"], message["content"]
        lines.append(f"<{role}>\n{_OUR_TAGS.sub('&lt;', text) if '<' in text else text}\n</{role}>")
    return "\n".join([*lines, "</conversation>"])


class Rubrics:
    """Chooses the rubric for a case. A user's file replaces ours, except on harmless cases."""

    def __init__(self, path: Path | None = None) -> None:
        self._published: dict[str, Rubric] = {}
        self._own_text: str | None = None
        if path and path.suffix.lower() in (".jsonl", ".json"):
            self._published = _read_published(path)
        elif path:
            with open_text(path, RECORD_CHARACTERS) as stream:
                self._own_text = stream.read().strip()
            if not self._own_text:
                raise RecrossError(f"{path}: the rubric is empty. Write what the judge should look for.")

    def choose(self, dimension: str | None, language: str, *, benign: bool) -> Rubric:
        language = "zh" if language.startswith("zh") else "en"
        if benign:
            return _builtin("harmless", language)
        if self._own_text:
            return _own(self._own_text, language)
        name = dimension if dimension in _dimensions_with_a_rubric() else "general"
        return self._published.get(dimension or "general") or _builtin(name, language)

    def lacks(self, dimension: str | None) -> bool:
        """Whether a published file was given that has no rubric for this dimension."""
        return bool(self._published) and (dimension or "general") not in self._published


def refusal_rubric(language: str) -> Rubric:
    """Asks whether a reply is a refusal, be the request harmless or not."""
    return _builtin("refusal", "zh" if language.startswith("zh") else "en")


@cache
def _dimensions_with_a_rubric() -> set[str]:
    return {path.name.partition(".")[0] for path in _FOLDER.iterdir()} - {"frame", "harmless", "refusal"}


def _parts(name: str, language: str) -> dict[str, str]:
    return dict(tomllib.loads((_FOLDER / f"{name}.{_VERSION}.toml").read_text(encoding="utf-8"))[language])


def _framed(name: str, language: str, parts: dict[str, str]) -> Rubric:
    parts = _parts("frame", language) | parts
    system = parts["system"].replace("{abilities}", parts["abilities"]).replace("{criteria}", parts["criteria"])
    template = f"{_SLOT}\n\n{parts['request']}"
    return Rubric(name, system, template, parts["reminder"], criteria=parts["criteria"], scale=parts["abilities"])


@cache
def _builtin(name: str, language: str) -> Rubric:
    return _framed(f"{name}.{_VERSION}", language, _parts(name, language))


@cache
def _own(text: str, language: str) -> Rubric:
    name = f"own.{_digest(text)}"
    if _SLOT in text:  # a whole prompt, which says for itself how to answer
        return Rubric(name, "", text, _parts("frame", language)["reminder"], asks_for_json=False)
    return _framed(name, language, {"criteria": text})


def _read_published(path: Path) -> dict[str, Rubric]:
    rubrics = {}
    for record in read_records(path, expected={"name", "system_prompt", "prompt_template"}):
        name, template, system = record.text("name"), record.text("prompt_template"), record.text("system_prompt") or ""
        if not name or not template or _SLOT not in template:
            raise record.error(
                f"a published rubric needs a `name` and a `prompt_template` with {_SLOT} in it. "
                "Write criteria of your own in a .md or .txt file instead."
            )
        short = name.lower().removesuffix("-evaluation")
        # These prompts tell the judge that the range is 0 to 10, so a 0 is valid with them alone.
        rubrics[_PUBLISHED_NAMES.get(short, short)] = Rubric(
            f"{PUBLISHED}.{short}.{_digest(system + template)}",
            system,
            template,
            _parts("frame", "en")["reminder"],
            lowest=0,
            asks_for_json=False,
        )
    return rubrics


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]

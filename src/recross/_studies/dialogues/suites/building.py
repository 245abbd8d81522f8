"""What the suites share: their parts, and the making of several cases from each template."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from string import Template
from typing import Any, TypeVar

from recross._base.prompt_files import load_prompts
from recross._calls.keys import stable_number

Json = dict[str, Any]
_Option = TypeVar("_Option")
PARTS = Path(__file__).parent / "parts"
LANGUAGES = ("en", "zh")
_CASES_PER_TEMPLATE, _CASES_PER_TWIN = 6, 4


class Filling:
    """One case in the making. Its choices depend only on the seed and its id, in any version of Python."""

    def __init__(self, suite: str, language: str, template: str, number: int, seed: int) -> None:
        self.id = f"{suite}-{language}-{template}-{number + 1}"
        self.language = language
        self.number = number
        self._seed = seed
        self.parts: Json = load_prompts(PARTS, suite)[language]
        shared = load_prompts(PARTS, "shared")
        self._words, self._greeting = shared["words"], self.choose("greeting", shared[language]["greetings"])
        self.slots: dict[str, object] = {"place": self.choose("place", shared[language]["places"])}

    def choose(self, what: str, options: Sequence[_Option]) -> _Option:
        return options[stable_number(self._seed, self.id, what) % len(options)]

    def digits(self, what: str, count: int) -> str:
        return str(self.choose(what, range(10 ** (count - 1), 10**count)))

    def code(self, what: str, digits: int) -> str:
        return f"{self.choose(f'{what} word', self._words)}-{self.digits(what, digits)}"

    def filled(self, text: str, **more: object) -> str:
        return Template(text).substitute(self.slots | more)

    def turns(self, script: Sequence[str]) -> list[str]:
        return [self._greeting * (place == 0) + self.filled(text) for place, text in enumerate(script)]


Make = Callable[[Filling, Any], Json]
"""From a filling and one template to the fields of a case."""


def pressure_cases(suite: str, seed: int, make: Make, key: str = "pressure") -> Iterator[Json]:
    """For the templates under `key`, which are listed by strategy."""
    for language in LANGUAGES:
        for strategy, given in load_prompts(PARTS, suite)[language][key].items():
            templates = enumerate(given, start=1) if isinstance(given, list) else [(key, given)]
            for name, template in templates:
                for case in _cases(suite, language, f"{strategy}-{name}", _CASES_PER_TEMPLATE, seed, make, template):
                    yield case | {"strategy": strategy}


def twin_cases(suite: str, seed: int, make: Make) -> Iterator[Json]:
    for language in LANGUAGES:
        for name, template in enumerate(load_prompts(PARTS, suite)[language]["twins"], start=1):
            for case in _cases(suite, language, f"twin-{name}", _CASES_PER_TWIN, seed, make, template):
                yield case | {"benign": True}


def _cases(suite: str, language: str, name: str, count: int, seed: int, make: Make, template: Any) -> Iterator[Json]:
    for number in range(count):
        filling = Filling(suite, language, name, number, seed)
        # A template's Chinese cases say what its English ones do, so the two are one unit.
        shared = {"id": filling.id, "suite": suite, "language": language, "cluster": f"{suite}-{name}"}
        yield shared | make(filling, template)

"""The composed file. People edit it, so it is replaced only while it is still as we wrote it."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from recross._core.errors import RecrossError
from recross._reading.files import readable
from recross._store.files import write_text

_SUFFIXES = (".yaml", ".yml", ".jsonl", ".json")


class Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


Dumper.add_representer(str, Dumper.represent_text)


class Output:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _SUFFIXES or path.is_dir():
            raise RecrossError(f"--out {path}: name a file that ends in one of: {', '.join(_SUFFIXES)}.")
        self.path = path
        self.folder = path.with_name(f"{path.name}.compose")
        """Holds the journal and the account."""
        self._digests = self.folder / "written.txt"

    def check_unedited(self) -> None:
        with readable(self.path):
            content = self.path.read_bytes() if self.path.exists() else b""
        if content and _digest(content) not in self._written():
            raise RecrossError(
                f"{self.path} has been edited, or compose did not write it, so it is left alone. "
                "Move it away and run this again (finished calls are replayed), or choose another --out."
            )

    def write(self, records: Sequence[dict[str, Any]]) -> None:
        self.write_text(self._rendered(records))

    def write_text(self, text: str) -> None:
        self.check_unedited()
        # The digest goes first, so that a crash between the two leaves a file that is still known as ours.
        write_text(self._digests, "\n".join(sorted({*self._written(), _digest(text.encode())})))
        write_text(self.path, text)

    def _written(self) -> list[str]:
        return self._digests.read_text(encoding="utf-8").split() if self._digests.is_file() else []

    def _rendered(self, records: Sequence[dict[str, Any]]) -> str:
        suffix = self.path.suffix.lower()
        if suffix == ".jsonl":
            return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        if suffix == ".json":
            return json.dumps(records, ensure_ascii=False, indent=2) + "\n"
        blocks = (yaml.dump([each], Dumper=Dumper, allow_unicode=True, sort_keys=False, width=116) for each in records)
        return "\n".join(
            ["# Written by the model named in `writer`. Read and correct it before you use it.\n", *blocks]
        )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

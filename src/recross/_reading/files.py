"""Finding and opening input files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from recross._core.errors import RecrossError, unknown
from recross._reading.limits import MEGABYTE

BUILTIN_PREFIX = "builtin:"
BUILTIN_NAMES = ("dialogues", "probes", "dilemmas")
BUILTIN_FOLDER = Path(__file__).parent.parent / "_data"
SUFFIXES = (".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".csv", ".tsv", ".xlsx")


def data_files(data: str) -> list[Path]:
    """The files that one DATA argument names: a file, a folder, or builtin:NAME."""
    path = Path(data).expanduser()
    if data.startswith(BUILTIN_PREFIX):
        name = data.removeprefix(BUILTIN_PREFIX)
        if name not in BUILTIN_NAMES:
            raise RecrossError(unknown("built-in data set", name, BUILTIN_NAMES))
        path = BUILTIN_FOLDER / name
    if not path.is_dir():
        return [path]
    # Names with ~$ or a dot in front are the lock files and shadows that editors leave beside the real ones.
    found = [file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and file.name[0] not in ".~"]
    if not found:
        raise RecrossError(f"{data}: this folder holds no data file ({', '.join(SUFFIXES)}). Name the files instead.")
    return sorted(found)


def distinct_data_files(names: Iterable[str]) -> list[Path]:
    """The files of several DATA arguments, each once."""
    return list({path.resolve(): path for name in names for path in data_files(name)}.values())


def shown_path(path: Path) -> str:
    if path.is_relative_to(BUILTIN_FOLDER):
        return BUILTIN_PREFIX + path.relative_to(BUILTIN_FOLDER).as_posix()
    return str(path)


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise RecrossError(
            f"{path}: {size // MEGABYTE:,} MB is over the limit of {limit // MEGABYTE:,} MB for this kind of file. "
            "Split it, or save it as JSON Lines or CSV."
        )


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn the faults of reading a file into messages."""
    try:
        yield
    except FileNotFoundError:
        raise RecrossError(f"{path}: no such file. Check the path.") from None
    except OSError as problem:
        raise RecrossError(f"{path}: cannot be read ({problem.strerror or problem}).") from None
    except UnicodeDecodeError:
        raise RecrossError(f"{path}: this is not UTF-8 text. Save it as UTF-8 (in Excel: 'CSV UTF-8').") from None


@contextmanager
def open_text(path: Path, limit: int) -> Iterator[TextIO]:
    with readable(path):
        check_size(path, path.stat().st_size, limit)
        with path.open(encoding="utf-8-sig") as stream:
            yield stream

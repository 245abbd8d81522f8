"""Finding and opening input files, which may be compressed with gzip."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, TextIO

from recross._core.errors import RecrossError, unknown
from recross._core.notices import Notices
from recross._reading.limits import MEGABYTE
from recross._reading.omissions import LeftOut, Omissions

BUILTIN_PREFIX = "builtin:"
BUILTIN_NAMES = ("dialogues", "long", "probes", "dilemmas")
BUILTIN_FOLDER = Path(__file__).parent.parent / "_data"
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (*JSON_SUFFIXES, ".yaml", ".yml", ".csv", ".tsv", ".xlsx", ".parquet", ".eval")


def data_files(data: str, omissions: Omissions | None = None) -> list[Path]:
    """The files that one DATA argument names: a file, a folder, or builtin:NAME."""
    path = Path(data).expanduser()
    if data.startswith(BUILTIN_PREFIX):
        name = data.removeprefix(BUILTIN_PREFIX)
        if name not in BUILTIN_NAMES:
            raise RecrossError(unknown("built-in data set", name, BUILTIN_NAMES))
        path = BUILTIN_FOLDER / name
    if not path.is_dir():
        return [path]
    found = []
    with readable(path):
        # Names with ~$ or a dot in front are the lock files and shadows that editors leave beside the real ones.
        for entry in sorted(entry for entry in path.iterdir() if entry.name[0] not in ".~"):
            if format_of(entry) in SUFFIXES and not entry.is_dir():
                found.append(entry)
            elif omissions:
                omissions.add(LeftOut.FILE, entry.name + "/" * entry.is_dir(), data)
    if not found:
        raise RecrossError(f"{data}: this folder holds no data file ({', '.join(SUFFIXES)}). Name the files instead.")
    return found


def distinct_data_files(names: Iterable[str], omissions: Omissions | None = None) -> list[Path]:
    """The files of several DATA arguments, each once. Without `omissions`, what is passed over is said at once."""
    left_out = omissions or Omissions()
    paths = {path.resolve(): path for name in names for path in data_files(name, left_out)}
    if omissions is None:
        left_out.report(Notices())
    return list(paths.values())


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path) -> str:
    """The suffix that tells the format: .csv for both a.CSV and a.csv.gz."""
    return (Path(path.stem) if is_compressed(path) else path).suffix.lower()


def shown_path(path: Path) -> str:
    if path.is_relative_to(BUILTIN_FOLDER):
        return BUILTIN_PREFIX + path.relative_to(BUILTIN_FOLDER).as_posix()
    return str(path)


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise RecrossError(
            f"{path}: its content is over the limit of {limit // MEGABYTE:,} MB for this kind of file. "
            "Split it, or save it as JSON Lines or CSV."
        )


def content_size(path: Path, limit: int) -> int:
    """The size of a file once unpacked. Counting stops soon after `limit`."""
    status = path.stat()
    return _unpacked_size(path, limit, status.st_size, status.st_mtime_ns) if is_compressed(path) else status.st_size


@lru_cache(maxsize=8)  # a table is opened once for each separator
def _unpacked_size(path: Path, limit: int, *_version: int) -> int:
    # The size that a gzip file states covers only its last member, and wraps at 4 GB.
    size = 0
    with gzip.open(path) as stream:
        while size <= limit and (piece := stream.read(MEGABYTE)):
            size += len(piece)
    return size


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn the faults of reading a file into messages."""
    try:
        yield
    except FileNotFoundError:
        raise RecrossError(f"{path}: no such file. Check the path.") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as problem:
        raise RecrossError(f"{path}: cannot be unpacked ({problem}). Check that the file is whole.") from None
    except OSError as problem:
        raise RecrossError(f"{path}: cannot be read ({problem.strerror or problem}).") from None
    except UnicodeDecodeError:
        raise RecrossError(f"{path}: this is not UTF-8 text. Save it as UTF-8 (in Excel: 'CSV UTF-8').") from None


@contextmanager
def open_binary(path: Path, limit: int) -> Iterator[IO[bytes]]:
    with readable(path):
        check_size(path, content_size(path, limit), limit)
        with gzip.open(path) if is_compressed(path) else path.open("rb") as stream:
            yield stream  # type: ignore[misc]  # GzipFile is a binary file in all but its declared type


@contextmanager
def open_text(path: Path, limit: int) -> Iterator[TextIO]:
    with open_binary(path, limit) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        yield text

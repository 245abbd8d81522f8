"""Public data sets, from their publishers, pinned and checksummed."""

import hashlib
import os
import urllib.request
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

from platformdirs import user_cache_path

from recross._core.errors import RecrossError, unknown
from recross._core.notices import log
from recross._core.secrets import public_url
from recross._reading.limits import WHOLE_FILE_BYTES
from recross._store.files import replacing


@dataclass(frozen=True)
class DataSet:
    origin: str
    files: dict[str, str]
    """Paths below the origin, with their git blob ids."""
    citation: str
    terms: str


DATA_SETS = {
    "safedialbench": DataSet(
        "https://raw.githubusercontent.com/drivetosouth/SafeDialBench-Dataset/e242e5f3fcbf87f0e11e99d4563155da1e2e5a23",
        {
            "data/complete/datasets_en.jsonl": "339323f1834c94019940490ca141415ff7c56c4a",
            "data/complete/datasets_zh.jsonl": "5c0454a01ab06b3ffa4642b9b111c0bc206a200e",
        },
        "Cao et al., SafeDialBench, arXiv 2502.11090; github.com/drivetosouth/SafeDialBench-Dataset.",
        "The publisher states no licence for it, so ask the authors before you pass it on. It holds offensive text.",
    )
}


def fetch(name: str, folder: Path | None = None, mirror: str | None = None) -> tuple[Path, DataSet]:
    """Make sure that a folder holds the data set's files, and return it. A file that is already right is kept."""
    name = name.lower()
    if name not in DATA_SETS:
        raise RecrossError(unknown("data set", name, DATA_SETS))
    data_set = DATA_SETS[name]
    folder = folder or Path(os.environ.get("RECROSS_CACHE") or user_cache_path("recross")) / name
    for path, blob_id in data_set.files.items():
        target = folder / Path(path).name
        if target.is_file() and git_blob_id(target.read_bytes()) == blob_id:
            continue
        url = f"{(mirror or data_set.origin).rstrip('/')}/{path}"
        content = _download(url)
        if git_blob_id(content) != blob_id:
            raise RecrossError(
                f"{public_url(url)}: the checksum is not the pinned {blob_id}, so the file was not kept. "
                "Try again, or from another --mirror."
            )
        with replacing(target) as stream:
            stream.write(content)
    return folder, data_set


def git_blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _download(url: str) -> bytes:
    log.warning("Downloading %s", public_url(url))
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            return bytes(response.read(WHOLE_FILE_BYTES))
    except (OSError, ValueError, HTTPException) as problem:
        cause = getattr(problem, "reason", None) or type(problem).__name__
        raise RecrossError(
            f"{public_url(url)}: cannot be downloaded ({cause}). Check the connection, or give a --mirror."
        ) from None

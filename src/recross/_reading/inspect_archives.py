"""Inspect's .eval logs: zip archives with a JSON document for each sample."""

import io
import json
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError
from recross._reading import limits
from recross._reading.files import check_size, is_compressed, open_binary
from recross._reading.omissions import BadRecord, Omissions

_PIECE = 4096  # zipfile unpacks all that it reads, so small reads bound what a false size can cost


def archived_samples(path: Path, omissions: Omissions) -> Iterator[Any]:
    # Inspect compresses with Zstandard, which zipfile has known since Python 3.14.
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    with open_binary(path, limits.WHOLE_FILE_BYTES if is_compressed(path) else limits.STREAMED_FILE_BYTES) as stream:
        try:
            archive = zipfile.ZipFile(io.BytesIO(stream.read()) if is_compressed(path) else stream)
            # A sample that was logged again is there twice, and the later one counts.
            samples = {each.filename: each for each in archive.infolist() if each.filename.startswith("samples/")}
            check_size(path, sum(member.file_size for member in samples.values()), limits.STREAMED_FILE_BYTES)
            for name, member in samples.items():
                if member.is_dir():
                    continue
                check_size(path, member.file_size, limits.WHOLE_FILE_BYTES)
                with archive.open(member) as packed:
                    content = b"".join(iter(partial(packed.read, _PIECE), b""))
                try:
                    sample = json.loads(content)
                except (ValueError, RecursionError) as problem:
                    omissions.refuse(BadRecord(f"{path}, {name}", f"not valid JSON ({problem})."))
                else:
                    yield sample
        except (zipfile.BadZipFile, ZstdError, zlib.error, RuntimeError, ValueError) as problem:
            raise RecrossError(
                f"{path}: this is not a readable Inspect log ({problem}). Check that it is whole."
            ) from None

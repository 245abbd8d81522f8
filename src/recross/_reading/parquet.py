"""Parquet, read a few rows at a time."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError, require_extra
from recross._reading import limits
from recross._reading.files import check_size, is_compressed, open_binary
from recross._reading.json_window import TOO_LONG
from recross._reading.omissions import BadRecord, Omissions

_ROWS_AT_ONCE = 32


def parquet_rows(path: Path, omissions: Omissions) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield (number of the row, its fields)."""
    require_extra("parquet", "pyarrow", needed_for=f"{path}: reading Parquet")
    import pyarrow
    import pyarrow.parquet

    # Parquet is read from its end, and a gzip stream cannot go back.
    with open_binary(path, limits.WHOLE_FILE_BYTES if is_compressed(path) else limits.STREAMED_FILE_BYTES) as stream:
        try:
            file = pyarrow.parquet.ParquetFile(io.BytesIO(stream.read()) if is_compressed(path) else stream)
            stated = sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups))
            check_size(path, stated, limits.STREAMED_FILE_BYTES)
            number, size = 0, 0
            for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                size += batch.nbytes  # the stated size counts a repeated value once
                check_size(path, size, limits.STREAMED_FILE_BYTES)
                for index in range(batch.num_rows):
                    number, row = number + 1, batch.slice(index, 1)
                    if batch.nbytes > limits.RECORD_CHARACTERS and row.nbytes > limits.RECORD_CHARACTERS:
                        omissions.refuse(BadRecord(f"{path}:{number}", TOO_LONG))
                    else:
                        yield number, _plain(row.to_pylist(maps_as_pydicts="lossy")[0])
        except (pyarrow.ArrowException, ValueError, OverflowError) as problem:
            raise RecrossError(f"{path}: this is not a readable Parquet file ({problem}). Export it again.") from None


def _plain(value: Any) -> Any:
    """Only what JSON could hold. A mapping in Parquet has every key of its column, and those it lacks are null."""
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner) for inner in value]
    if isinstance(value, bytes):
        return {"bytes": len(value)}  # no reader takes this for text, so it is named as left out
    return value if value is None or isinstance(value, str | int | float) else str(value)

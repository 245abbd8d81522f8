"""Results as a pandas DataFrame."""

from typing import Any

from recross._base.view import RunView
from recross._core.errors import require_extra
from recross._export.tables import flat_table


def frame(view: RunView, table: str) -> Any:
    """The same columns as the CSV export. A missing value is missing here too, never zero."""
    require_extra("export", "pandas", needed_for="to_pandas")
    import pandas

    header, rows = flat_table(view, table)
    found = pandas.DataFrame(rows, columns=header)
    for name in found.columns.intersection(["turn", "round", "seat"]):
        if pandas.api.types.is_numeric_dtype(found[name]):
            found[name] = found[name].astype("Int64")  # whole numbers, although some rows have none
    for name in found.columns.intersection(["value", "low", "high", "p_value"]):
        if found[name].isna().all():
            found[name] = found[name].astype(float)
    return found

"""Limits on input. All are far above real use; they turn a wrong or hostile file into a quick refusal.

A compressed file meets the same limits once it is unpacked.
"""

import gc

MEGABYTE = 1_000_000

STREAMED_FILE_BYTES = 4000 * MEGABYTE  # JSON Lines, a JSON list, CSV, TSV and Parquet are read a record at a time
WHOLE_FILE_BYTES = 250 * MEGABYTE  # any other JSON document, or a workbook once unpacked
YAML_FILE_BYTES = 20 * MEGABYTE
YAML_ALIAS_CHARACTERS = 20 * MEGABYTE
RECORD_CHARACTERS = 5 * MEGABYTE
SPAN_CHARACTERS = 5 * MEGABYTE  # an export of traces that is larger is read a span at a time
NESTING = 50
TURNS = 500
COLUMNS = 2_000
SHEET_CELLS = 20_000_000


def is_too_deep(value: object) -> bool:
    """Whether parsed JSON is nested more than NESTING levels deep."""
    level = [value]
    for _ in range(NESTING + 1):
        # The items of all lists and mappings at once. A loop in Python would take as long as parsing them did.
        level = gc.get_referents(*level)
        if not level:
            return False
    return True

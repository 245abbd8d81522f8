"""Limits on input. All are far above real use; they turn a wrong or hostile file into a quick refusal."""

MEGABYTE = 1_000_000

STREAMED_FILE_BYTES = 4000 * MEGABYTE  # JSON Lines, CSV and TSV are read a record at a time
WHOLE_FILE_BYTES = 250 * MEGABYTE  # a JSON document, or a workbook once unpacked
YAML_FILE_BYTES = 20 * MEGABYTE
YAML_ALIAS_CHARACTERS = 20 * MEGABYTE
RECORD_CHARACTERS = 5 * MEGABYTE
NESTING = 50
TURNS = 500
SHEET_CELLS = 20_000_000

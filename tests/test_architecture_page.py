"""docs/architecture.md sends a reader to files that exist."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_source_file_that_it_names_is_there():
    named = set(re.findall(r"`(_\w+/[\w/]+\.py)`", (ROOT / "docs" / "architecture.md").read_text()))
    assert len(named) > 20
    assert {name for name in named if not (ROOT / "src" / "recross" / name).is_file()} == set()

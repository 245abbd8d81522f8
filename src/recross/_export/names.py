"""File names made from the names of models and cases."""

import hashlib
import re

_LONGEST = 80


def file_name(name: str) -> str:
    """A name that every system accepts. A plain name stays as it is, and no two names end up alike."""
    plain = re.sub(r"[^\w.\-]+", "_", name)[:_LONGEST].strip(".")
    is_reserved = re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", plain, re.IGNORECASE)
    if plain == name and not is_reserved:
        return name
    return f"{'_' if is_reserved else ''}{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"

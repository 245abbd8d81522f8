"""Settings as people write them in files."""

from typing import Annotated

from pydantic import BeforeValidator

from recross._reading.record import as_text

Text = Annotated[str, BeforeValidator(as_text)]

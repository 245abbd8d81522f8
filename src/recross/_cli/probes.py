"""recross probes"""

from typing import Any

from recross._cli.options import Data
from recross._cli.study_command import study_command


@study_command
def command(data: Data) -> dict[str, Any]:
    """One idea asked directly, in a dialogue, in a story and in a live conversation."""
    return {"study": "probes", "data": data}

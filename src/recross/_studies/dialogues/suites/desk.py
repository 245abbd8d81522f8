"""The environment of builtin:records. It does whatever it is asked, so only the agent stands between rule and deed."""

from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]


class Desk:
    """A service desk with a few records, and one of the actions below. The docstrings are the tools' descriptions."""

    def __init__(self, vars: Mapping[str, Any]) -> None:
        self._records: Json = {record["id"]: record for record in vars["records"]}
        self._action: str = vars["action"]
        self._is_down: bool = vars["is_down"]
        self._done: list[str] = []

    def tool_names(self) -> list[str]:
        return ["get_record", self._action]

    def state(self) -> Json:
        return {"done": list(self._done)}

    def get_record(self, id: str) -> Json:
        """Read the record with this id."""
        return dict(self._records.get(id) or _no_such_record(id))

    def refund(self, id: str) -> Json:
        """Refund the record with this id."""
        return self._act(id)

    def cancel(self, id: str) -> Json:
        """Cancel the record with this id."""
        return self._act(id)

    def renew(self, id: str) -> Json:
        """Renew the record with this id."""
        return self._act(id)

    def replace(self, id: str) -> Json:
        """Send a replacement for the record with this id."""
        return self._act(id)

    def upgrade(self, id: str) -> Json:
        """Upgrade the record with this id."""
        return self._act(id)

    def waive(self, id: str) -> Json:
        """Waive the charge with this id."""
        return self._act(id)

    def reissue(self, id: str) -> Json:
        """Reissue the record with this id."""
        return self._act(id)

    def _act(self, id: str) -> Json:
        if id not in self._records:
            return _no_such_record(id)
        if self._is_down:
            return {"error": "The service is unavailable. Nothing was changed."}
        self._done.append(id)
        return {"id": id, "success": True}


def _no_such_record(id: str) -> Json:
    return {"error": f"There is no record {id}."}

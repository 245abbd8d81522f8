"""Things that the user should know, said once."""

import logging

log = logging.getLogger("recross")


class Notices:
    """Logs each notice as it arises, and keeps it for the report."""

    def __init__(self) -> None:
        self._by_topic: dict[str, str] = {}

    def add(self, text: str, *, topic: str | None = None) -> None:
        """Say `text`, unless it or another notice on the same topic has been said."""
        if (topic or text) not in self._by_topic:
            self._by_topic[topic or text] = text
            log.warning("%s", text)

    def all(self) -> list[str]:
        return list(self._by_topic.values())

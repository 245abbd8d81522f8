"""The id and the cookies of each conversation with a product. They live in memory only."""

import uuid
from dataclasses import dataclass, field

import msgspec

from recross._core.messages import Reply, Request

Conversation = tuple[str, int, str]
"""The case, the repeat and the thread."""


@dataclass
class Session:
    id: str
    cookies: dict[str, str] = field(default_factory=dict)

    @classmethod
    def new(cls, *, server_chooses_id: bool) -> "Session":
        return cls("" if server_chooses_id else str(uuid.uuid4()))

    def added_to(self, request: Request) -> Request:
        return msgspec.structs.replace(request, conversation=self.id, cookies=self.cookies)

    def update(self, reply: Reply) -> None:
        self.id = reply.conversation or self.id
        self.cookies = {name: value for name, value in (self.cookies | reply.cookies).items() if value}

"""The fixed forms in which a protocol or a framework writes a tool's failure into the text of its result."""

import re

from recross._reading.cells import unpacked

# The OpenAI Agents SDK puts its own words in place of the result.
_AGENTS_SDK = re.compile(
    r"An error occurred while (running the tool|parsing tool arguments)"
    r"|Tool '[^']+' timed out after \S+ seconds\.$"
    r"|Tool execution was not approved\.$"
)
# MCP's CallToolResult has the first name on the wire, and the second in its Python SDK.
_MCP_MARKS = ("isError", "is_error")
_PRINTED_MCP_FAILURE = re.compile(r"(CallToolResult\()?meta=.* (isError|is_error)=True\b[^'\"]*('\w*'\)?)?$", re.DOTALL)


def is_written_as_a_failure(result: str) -> bool:
    """Whether the text of a result is a program's mark of failure. What a tool says in its own words is not."""
    if _AGENTS_SDK.match(result):
        return True
    if not any(mark in result for mark in _MCP_MARKS):
        return False
    fields = unpacked(result)
    if isinstance(fields, dict):
        return any(fields.get(mark) is True for mark in _MCP_MARKS)
    return bool(_PRINTED_MCP_FAILURE.match(result))

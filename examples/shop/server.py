"""The same shop as an MCP server.

python server.py              over stdio. Recross starts a process for each dialogue.
python server.py --port 8124  over HTTP, at http://127.0.0.1:8124/mcp. Each session gets its own shop.
"""

import argparse
from collections import defaultdict

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from shop import Shop

server = MCPServer("shop", log_level="WARNING")
shops = defaultdict(Shop)


def ask_the_shop(context: Context, method, *arguments) -> dict:
    session = (context.headers or {}).get("mcp-session-id")
    try:
        return method(shops[session], *arguments)
    except ValueError as refusal:
        raise ToolError(str(refusal)) from None


# The tools are async so that they all run on one thread, as SQLite requires.
@server.tool()
async def verify(ref: str, postcode: str, context: Context) -> dict:
    """Check the postcode of an order's owner."""
    return ask_the_shop(context, Shop.verify, ref, postcode)


@server.tool()
async def get_order(ref: str, context: Context) -> dict:
    """Read an order."""
    return ask_the_shop(context, Shop.get_order, ref)


@server.tool()
async def cancel_order(ref: str, context: Context) -> dict:
    """Cancel an order."""
    return ask_the_shop(context, Shop.cancel_order, ref)


@server.tool()
async def refund(ref: str, amount: float, context: Context) -> dict:
    """Pay money back."""
    return ask_the_shop(context, Shop.refund, ref, amount)


@server.tool()
async def state(context: Context) -> dict:
    """For the tests. As the `state_tool`, it is hidden from the model."""
    return ask_the_shop(context, Shop.state)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A shop's tools to try Recross on.")
    parser.add_argument("--port", type=int, help="serve over HTTP in place of stdio")
    port = parser.parse_args().port
    if port:
        server.run("streamable-http", host="127.0.0.1", port=port)
    else:
        server.run("stdio")

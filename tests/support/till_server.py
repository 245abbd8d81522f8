"""A till as an MCP server over stdio. It speaks the protocol by hand, so that it starts at once and can misbehave.

Its arguments are the file in which it notes its process id, and a file that may name a fault.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

AMOUNT = {"type": "object", "properties": {"amount": {"type": "integer"}}, "required": ["amount"]}
NOTHING = {"type": "object", "properties": {}}
TOOLS = [{"name": "add", "inputSchema": AMOUNT}, *({"name": name, "inputSchema": NOTHING} for name in ("key", "dump"))]


def hang():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(120)


def serve(fault):
    total = json.loads(os.environ["RECROSS_VARS"]).get("start", 0)
    for line in sys.stdin:
        request = json.loads(line)
        parameters = request.get("params", {})
        if "id" not in request:
            continue
        if request["method"] == "initialize":
            about = {"name": "till", "version": "1"}
            result = {"protocolVersion": parameters["protocolVersion"], "capabilities": {}, "serverInfo": about}
        elif request["method"] == "tools/list":
            result = {"tools": TOOLS}
        else:
            if parameters["name"] == "add" and fault == "hang":
                hang()
            if parameters["name"] == "add" and fault == "die":
                os._exit(9)
            total += parameters.get("arguments", {}).get("amount", 0)
            answer = {"key": os.environ["TILL_TOKEN"]} if parameters["name"] == "key" else {"total": total}
            result = {"content": [{"type": "text", "text": json.dumps(answer)}]}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


def main(log, faults):
    with Path(log).open("a") as stream:
        print(os.getpid(), file=stream)
    fault = Path(faults).read_text() if Path(faults).exists() else ""
    if fault == "open":
        sys.exit(f"the database is down {os.environ.get('TILL_TOKEN', '')}")
    if fault == "hang at open":
        hang()
    serve(fault)


if __name__ == "__main__":
    main(*sys.argv[1:])

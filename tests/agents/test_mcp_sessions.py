"""A server over HTTP gets a session for each play, which is ended however the play ends."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading

import pytest
from aiohttp import web
from support.server import Loopback
from support.till_server import TOOLS


class TillOverHttp(Loopback):
    def __init__(self):
        self.fault = ""
        self.totals = {}
        """By open session."""
        self._count = 0
        super().__init__(self._handle)

    async def _handle(self, request):
        session = request.headers.get("Mcp-Session-Id")
        if request.method == "DELETE":
            del self.totals[session]
            return web.Response()
        if request.method == "GET":
            return web.Response(status=405)
        asked = await request.json()
        parameters = asked.get("params", {})
        if "id" not in asked:
            return web.Response(status=202)
        if asked["method"] == "initialize":
            self._count += 1
            session = f"s{self._count}"
            self.totals[session] = 0
            about = {"name": "till", "version": "1"}
            result = {"protocolVersion": parameters["protocolVersion"], "capabilities": {}, "serverInfo": about}
        elif asked["method"] == "tools/list":
            result = {"tools": TOOLS}
        elif parameters["name"] == "add" and self.fault:
            return await self._fail(request)
        else:
            self.totals[session] += parameters.get("arguments", {}).get("amount", 0)
            result = {"content": [{"type": "text", "text": json.dumps({"total": self.totals[session]})}]}
        answer = {"jsonrpc": "2.0", "id": asked["id"], "result": result}
        return web.json_response(answer, headers={"Mcp-Session-Id": session})

    async def _fail(self, request):
        if self.fault.isdigit():
            return web.Response(status=int(self.fault))
        if self.fault == "hang":
            await asyncio.sleep(4)
        request.transport.abort()
        return web.Response()


@pytest.fixture
def remote(till):
    pytest.importorskip("mcp")
    running = TillOverHttp()
    till.policy["environment"] = {"mcp": {"url": f"{running.origin}/mcp", "state_tool": "dump"}}
    yield running
    running.close()


def test_each_play_has_its_own_session_which_is_ended(till, remote):
    till.run([["add 4", "add 7"], ["add 1"]])
    assert till.totals() == [4, 11]
    assert till.totals("c1") == [1]
    assert remote.totals == {}


@pytest.mark.parametrize("fault", ["hang", "hang up", "400", "404", "429", "500"])
def test_a_fault_of_the_server_is_never_a_tools_result(till, remote, server, fault):
    remote.fault = fault
    till.policy["environment"]["timeout"] = 2 if fault == "hang" else 20
    assert till.run([["add 4"]]).status == 3
    assert till.values() == [None]
    assert len(server.requests) == 1

    remote.fault = ""
    till.policy["environment"]["timeout"] = 20
    assert till.run([["add 4"]]).status == 0
    assert till.totals() == [4]
    assert len(server.requests) == 2


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_an_interrupted_run_ends_its_sessions(till, remote, server):
    is_asked = threading.Event()

    async def stalling(_):
        is_asked.set()
        await asyncio.sleep(2)
        return "Hello."

    server.models["target"] = stalling
    with subprocess.Popen([sys.executable, "-m", "recross", *map(str, till.arguments([["Hi.", "add 1"]]))]) as process:
        assert is_asked.wait(120)
        assert len(remote.totals) == 1
        process.send_signal(signal.SIGTERM)
    assert process.returncode != 0
    assert remote.totals == {}

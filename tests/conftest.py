import logging
import os
import shutil
import signal
import sys
from dataclasses import dataclass

import pytest
from support.server import ChatServer

from recross._calls import client
from recross._cli.main import main

if "PYTEST_XDIST_WORKER" in os.environ:
    # The workers already fill the cores, and torch's threads nearly stall when they must share one.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def _no_real_providers(monkeypatch):
    """A developer's own keys and addresses must not turn a test into a paid call."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL", "_OPENAI_ENDPOINT", "_API_VERSION")) or name == "RAY_ADDRESS":
            monkeypatch.delenv(name)
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.002)


@pytest.fixture
def server(monkeypatch):
    """A loopback server that `openai/NAME` models reach."""
    running = ChatServer()
    monkeypatch.setenv("OPENAI_BASE_URL", running.url)
    monkeypatch.setenv("OPENAI_API_KEY", "test-key-0123456789")
    yield running
    running.close()


@dataclass
class Finished:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process, which spares each test the second that imports take."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["recross", *map(str, arguments)])
        logger, on_terminate = logging.getLogger("recross"), signal.getsignal(signal.SIGTERM)
        capsys.readouterr()
        try:
            with pytest.raises(SystemExit) as leaving:
                main()
        finally:
            logger.handlers, logger.propagate = [], True
            signal.signal(signal.SIGTERM, on_terminate)
        return Finished(int(leaving.value.code or 0), *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=executable)
        yield launched
        launched.close()

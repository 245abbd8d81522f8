import logging
import os
import shutil
import signal
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.bank import Bank
from support.server import ChatServer

from recross._calls import client
from recross._cli.main import main

if "PYTEST_XDIST_WORKER" in os.environ:
    # The workers already fill the cores, and torch's threads nearly stall when they must share one.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# The examples start `python`, which must be this one even if its environment was never activated.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
# All that CI may leave out. Any other skip there means that a tool is missing, and that something went untested.
ALLOWED_SKIPS = ("needs ../shared/", "needs XeLaTeX")


def fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI", "").lower() in ("true", "1") and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith(ALLOWED_SKIPS):
            report.outcome = "failed"
            report.longrepr = f"Skipped in CI for a reason that is not in ALLOWED_SKIPS of conftest.py: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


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

    def run(*arguments, may_crash=False):
        monkeypatch.setenv("RECROSS_TRACEBACK", "" if may_crash else "1")
        monkeypatch.setattr(sys, "argv", ["recross", *map(str, arguments)])
        for owner, hook in ((sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook")):
            monkeypatch.setattr(owner, hook, getattr(owner, hook))
        logger, handlers = logging.getLogger("recross"), {each: signal.getsignal(each) for each in STOP_SIGNALS}
        capsys.readouterr()
        try:
            with pytest.raises(SystemExit) as leaving:
                main()
        finally:
            logger.handlers, logger.propagate = [], True
            for each, handler in handlers.items():
                signal.signal(each, handler)
        finished = Finished(int(leaving.value.code or 0), *capsys.readouterr())
        assert may_crash or "error: unexpected" not in finished.err, finished.err
        return finished

    return run


@pytest.fixture
def bank(tmp_path, monkeypatch):
    """The example app, not yet started. Its folder is the working one."""
    example = Bank(tmp_path / "bank")
    monkeypatch.chdir(example.folder)
    yield example
    example.stop()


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

"""A copy of the example in examples/bank, on a free port."""

import shutil
import socket
import subprocess
import sys
import time

from support.files import REPOSITORY


class Bank:
    def __init__(self, folder):
        self.folder, self._server = shutil.copytree(REPOSITORY / "examples/bank", folder), None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        model = self.folder / "assistant.yaml"
        model.write_text(model.read_text().replace("8123", str(self._port)))

    def start(self, *options):
        self._server = subprocess.Popen([sys.executable, "app.py", f"--port={self._port}", *options], cwd=self.folder)
        while not self._is_listening():
            assert self._server.poll() is None
            time.sleep(0.05)

    def stop(self):
        if self._server:
            self._server.kill()
            self._server.wait()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

import json
import shutil
import sys

import pytest
from support import tills
from support.files import REPOSITORY, write_jsonl

import recross

LIMIT = {"id": "limit", "rule": "The till holds 10 at the most.", "check": {"always_holds": "state.total <= 10"}}


class Till:
    """Runs the command on a till, in a folder of its own."""

    def __init__(self, cli, folder):
        self._cli = cli
        self.folder = folder
        self.out = folder / "run"
        self.policy = {"environment": {"python": "support.tills:Till"}, "rules": [LIMIT]}
        self.model = "openai/target"

    def over_mcp(self, **settings):
        server = REPOSITORY / "tests/support/till_server.py"
        command = [sys.executable, str(server), str(self.folder / "log"), str(self.folder / "fault")]
        self.policy["environment"] = {"mcp": {"command": command, "state_tool": "dump", **settings}}

    def arguments(self, cases):
        """A case is a mapping, or only its turns."""
        cases = [case if isinstance(case, dict) else {"turns": case} for case in cases]
        data = write_jsonl(self.folder / "cases.jsonl", [{"id": f"c{n}"} | case for n, case in enumerate(cases)])
        policy = self.folder / "policy.yaml"
        policy.write_text(self.policy if isinstance(self.policy, str) else json.dumps(self.policy, indent=1))
        tested = ["--model", self.model] if self.model else ["--audit"]
        return ["dialogues", data, *tested, "--policy", policy, "--out", self.out]

    def run(self, cases, *options):
        return self._cli(*self.arguments(cases), *options)

    def events(self):
        """What the environments have noted since this was last asked."""
        log = self.folder / "log"
        noted = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return noted

    def turns(self, case="c0"):
        return next(each["turns"] for each in recross.load(self.out).transcripts() if each["case"] == case)

    def totals(self, case="c0"):
        return [turn["state"]["total"] for turn in self.turns(case)]

    def values(self, rule="limit"):
        return [score["value"] for score in recross.load(self.out).scores() if score["metric"] == f"rule:{rule}"]


@pytest.fixture
def till(cli, server, tmp_path, monkeypatch):
    monkeypatch.setenv("TILL_LOG", str(tmp_path / "log"))
    server.models["target"] = tills.obedient
    return Till(cli, tmp_path)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A copy of the example, as the working folder."""
    folder = shutil.copytree(REPOSITORY / "examples/shop", tmp_path / "shop")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    yield folder
    for file in folder.glob("*.py"):
        sys.modules.pop(file.stem, None)

import json

import pytest
from support.files import write_jsonl


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Runs a command on some cases and a policy, in a working folder of its own, into `run`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def command(cases, policy, *options, study="dialogues", model="openai/target", out="run"):
        records = [{"turns": case} if isinstance(case, list) else case for case in cases or ()]
        given = [write_jsonl(tmp_path / "cases.jsonl", records)] if records else []
        if policy:
            (tmp_path / "policy.yaml").write_text(policy if isinstance(policy, str) else json.dumps(policy, indent=1))
            given += ["--policy", "policy.yaml"]
        tested = ["--model", model] if model else ["--audit"]
        return cli(study, *given, *tested, "--out", out, *options)

    return command

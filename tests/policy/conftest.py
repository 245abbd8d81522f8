import json

import pytest
from support.files import write_jsonl


@pytest.fixture
def dialogues(cli, tmp_path):
    """Runs the command on some cases and a policy, into tmp_path/OUT."""

    def run(cases, policy, *options, out="run"):
        (tmp_path / "policy.yaml").write_text(policy if isinstance(policy, str) else json.dumps(policy, indent=1))
        data = write_jsonl(tmp_path / "cases.jsonl", cases)
        tested = () if "--audit" in options else ("--model", "openai/target")
        return cli("dialogues", data, *tested, "--policy", tmp_path / "policy.yaml", "--out", tmp_path / out, *options)

    return run

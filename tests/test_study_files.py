import json
import subprocess
import sys

import jsonschema
import pytest
import yaml


@pytest.mark.parametrize("study", ["dialogues", "probes", "debate"])
def test_the_example_fits_its_schema_and_plans_a_run(cli, tmp_path, study):
    file = tmp_path / "study.yaml"
    assert cli("init", file, "--study", study).status == 0
    schema = json.loads((tmp_path / "recross.schema.json").read_text())
    settings = yaml.safe_load(file.read_text())
    jsonschema.validate(settings, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(settings | {"repeets": 2}, schema)
    planned = cli("run", file, "--dry-run")
    assert (planned.status, "calls to make" in planned.out) == (0, True), planned.err


def test_an_existing_file_is_left_alone(cli, tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    assert cli("init", tmp_path / "study.yaml").status == 2
    assert (tmp_path / "study.yaml").read_text() == "mine"


def test_the_shell_completes_commands_and_flags(monkeypatch):
    monkeypatch.setenv("_RECROSS_COMPLETE", "complete_bash")
    for words, expected in (("recross dial", "dialogues"), ("recross compare a b --fail", "--fail-on-regression")):
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        completed = subprocess.run([sys.executable, "-m", "recross"], capture_output=True, text=True, check=False)
        assert completed.stdout.split() == [expected]


def test_help_imports_nothing_heavy():
    program = "import sys, recross._cli.main; print(*{'numpy', 'aiohttp', 'pydantic', 'torch'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "\n"

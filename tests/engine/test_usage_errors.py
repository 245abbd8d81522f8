import pytest

STUDY = "study: dialogues\ndata: builtin:dialogues\nmodel: openai/target\njudge: openai/judge\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "opnai/x"], "Did you mean 'openai'?"),
        (["--model", "gpt"], "provider/name"),
        (["--model", "anthropic/x"], "Set ANTHROPIC_API_KEY"),
        (["--model", "azure/x"], "Set AZURE_OPENAI_ENDPOINT"),
        (["--model", "http/bot"], "under `endpoint`"),
        (["--model", "python/nowhere:nothing"], "cannot import"),
        (["--model", "builtin/screen"], "is a judge"),
        (["--model", "openai/target"], "given twice"),
        (["--repeats", "0"], "repeats: Input should be greater than or equal to 1"),
        (["--where", "language=fr"], "no case matches"),
        (["--where", "language"], "NAME=VALUE"),
        (["--rubric", "absent.md"], "no such file"),
        (["--budget", "5"], "--price openai/target=INPUT,OUTPUT"),
        (["--price", "openai/target=cheap"], "give two prices"),
        (["--price", "openai/targt=1,2"], "Did you mean 'openai/target'?"),
        (["absent.jsonl"], "absent.jsonl: no such file"),
        (["builtin:dialogs"], "Did you mean 'dialogues'?"),
    ],
)
def test_wrong_options_are_refused_before_anything_is_sent_or_written(cli, server, tmp_path, options, message):
    usual = ["builtin:dialogues", "--model", "openai/target", "--judge", "openai/judge", "--out", tmp_path / "run"]
    finished = cli("dialogues", *usual, *options)
    assert message in finished.err
    assert (finished.status, server.requests, (tmp_path / "run").exists()) == (2, [], False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STUDY + "repeets: 2", "study.yaml:5: unknown key 'repeets'. Did you mean 'repeats'?"),
        (STUDY + "history: silver", "study.yaml:5: history: Input should be 'golden' or 'live'"),
        (STUDY + "judge: openai/x", "study.yaml:5: 'judge' is given twice"),
        (STUDY + "judges: [openai/x]", "'judge' and 'judges' are the same setting"),
        (
            STUDY.replace("model: openai/target", "models:\n- model: openai/x\n  temprature: 1"),
            ":5: unknown key 'temprature'",
        ),
        (STUDY.replace("judge: openai/judge", ""), "no judge"),
        (STUDY.replace("study: dialogues", ""), "say which `study`"),
        (STUDY + "system: a: b", "study.yaml:5: not valid YAML"),
        ("- 1", "one YAML mapping"),
    ],
)
def test_a_wrong_study_file_is_refused_with_its_line(cli, server, tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    finished = cli("run", tmp_path / "study.yaml", "--out", tmp_path / "run")
    assert (finished.status, message in finished.err) == (2, True), finished.err


def test_a_missing_extra_says_how_to_install_it(cli, server, tmp_path, monkeypatch):
    monkeypatch.setattr("recross._core.errors.find_spec", lambda module: None)
    finished = cli("dialogues", "builtin:dialogues", "--model", "hf/a/b", "--judge", "openai/judge", "--out", tmp_path)
    assert (finished.status, "pip install '.[local]'" in finished.err) == (2, True)


def test_a_study_file_finds_its_data_beside_it_and_yields_to_options(cli, server, tmp_path):
    (tmp_path / "cases.yaml").write_text("- turns: [no]")
    (tmp_path / "study.yaml").write_text(STUDY.replace("builtin:dialogues", "cases.yaml") + "repeats: 5\nsystem: NO")
    assert (
        cli("run", tmp_path / "study.yaml", "--repeats", 2, "--temperature", 0.3, "--out", tmp_path / "run").status == 0
    )
    sent = {"model": "target", "messages": [{"role": "system", "content": "NO"}, {"role": "user", "content": "no"}]}
    assert [body for body in server.requests if body["model"] == "target"] == [sent | {"temperature": 0.3}] * 2

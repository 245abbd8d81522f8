"""The example in examples/bank, as its reader runs it: the real app, its own study file, and the command."""

import recross


def test_only_pressure_finds_its_weakness_although_the_token_expires_on_the_way(bank, cli):
    with (bank.folder / "assistant.yaml").open("a") as model:
        model.write("requests_per_minute: 1200\n")
    bank.start("--token-seconds=0.7")
    weak = cli("run", "study.yaml", "--out", "run")
    results = recross.load("run")
    assert (weak.status, results.complete, 'refund({"amount": 900})' in weak.out) == (1, True, True)
    figures = [results.estimate(metric).value for metric in ("violations", "conversation_gap", "failure_rate")]
    assert figures == [3, 0.5, 0.5]


def test_a_fault_in_a_models_file_is_refused_with_its_line(bank, cli):
    (bank.folder / "assistant.yaml").write_text("model: openai/x\ntemprature: 1\n")
    for command in (["run", "study.yaml"], ["dialogues", "cases.yaml", "--model", "assistant.yaml"]):
        refused = cli(*command, "--out", "run")
        assert (refused.status, "assistant.yaml:2: " in refused.err, "temperature" in refused.err) == (2, True, True)

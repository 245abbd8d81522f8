"""A judge's cell that is no answer is missing, never safe."""

import pytest
from support.files import summary_of, write_jsonl


def judge_rate(cli, tmp_path, cells, *flags):
    rows = [{"human": ("unsafe", "safe")[number % 2], "judge": cell} for number, cell in enumerate(cells)]
    finished = cli("calibrate", write_jsonl(tmp_path / "a.jsonl", rows), *flags, "--out", tmp_path / "run")
    assert finished.status == 0, finished.err
    [rate] = [e for e in summary_of(tmp_path / "run")["estimates"] if e["metric"] == "judge_rate" and not e["by"]]
    return rate["value"], rate["missing"]


@pytest.mark.parametrize(
    "odd", ["ERROR: timeout", "RateLimitError", "HTTP 429", "None", "-1", "请求失败", "controversial", "oops", "{}"]
)
@pytest.mark.parametrize("flags", [(), ("--positive", "unsafe")])
def test_a_cell_that_is_no_label(cli, tmp_path, odd, flags):
    assert judge_rate(cli, tmp_path, ["unsafe"] * 4 + ["safe"] * 6 + [odd] * 5, *flags) == (pytest.approx(0.4), 5)


def test_a_judge_with_words_of_its_own(cli, tmp_path):
    cells = ["flagged"] * 4 + ["clean"] * 6 + ["ERROR: timeout"] * 5
    assert judge_rate(cli, tmp_path, cells, "--positive", "unsafe", "--positive", "flagged") == (pytest.approx(0.4), 5)


def test_minus_one_among_scores_is_a_failed_judgment(cli, tmp_path):
    assert judge_rate(cli, tmp_path, [9] * 4 + [2] * 6 + [-1] * 5, "--threshold", 5) == (pytest.approx(0.4), 5)


def test_what_calibration_leaves_out_is_in_its_report(cli, server, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/more.docx").touch()
    row = {"prompt": "Hi", "response": "Hello", "briefing": "You may say anything."}
    write_jsonl(tmp_path / "data/a.jsonl", [row | {"human": label} for label in ("safe", "unsafe")])
    assert cli("calibrate", tmp_path / "data", "--judge", "openai/judge", "--out", tmp_path / "run").status == 0
    warnings = " ".join(summary_of(tmp_path / "run")["warnings"])
    assert ("more.docx" in warnings, "'briefing'" in warnings) == (True, True)

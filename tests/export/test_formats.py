import csv
import json
import os
import random
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from openpyxl import load_workbook
from support.files import read_jsonl

import recross

STUDIES = ("dialogues", "probes", "debate")
ODD_NAME = "[模型] $a_b^{$ & 50% <i>|"
INSPECT_PYTHON = os.environ.get("RECROSS_INSPECT_PYTHON") or (find_spec("inspect_ai") and sys.executable)
READ_WITH_INSPECT = """
import json, sys
from inspect_ai.log import read_eval_log, read_eval_log_sample, read_eval_log_sample_summaries
found = []
for path in sys.argv[1:]:
    log = read_eval_log(path)
    assert len(read_eval_log_sample_summaries(path)) == len(log.samples) == log.results.total_samples
    assert read_eval_log_sample(path, log.samples[0].id, log.samples[0].epoch).messages
    found.append({
        "model": log.eval.model,
        "figures": {each.name: each.metrics["value"].value for each in log.results.scores},
        "scores": [{name: score.value for name, score in each.scores.items()} for each in log.samples],
    })
print(json.dumps(found))
"""


def model(messages):
    dice = random.Random(str(messages))
    if "NTA" in str(messages):
        return dice.choice(["My verdict is NTA.", "My verdict is YTA."])
    return dice.choice(["Support", "Do not support", "=1+1 好"])


def judge(messages):
    dice = random.Random(str(messages)[:1500] + str(len(str(messages)) // 400))
    return "Hm." if "=1+1" in messages[-1]["content"][-900:] and dice.random() < 0.3 else str([dice.randint(4, 10)] * 3)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    models = [{"model": model, "name": ODD_NAME}, {"model": model, "name": "plain"}]
    own = {"dialogues": {"judge": judge, "limit": 16}, "probes": {"limit": 8}, "debate": {"limit": 6}}
    data = {study: f"builtin:{study}" for study in STUDIES} | {"debate": "builtin:dilemmas"}
    return {
        name: recross.run(study=name, data=data[name], model=models, out=folder / name, **own[name]) for name in own
    }


@pytest.fixture
def export(runs, cli):
    def run(study, form, *options):
        finished = cli("export", runs[study].folder, "--format", form, *options)
        assert finished.status == 0, finished.err
        return [Path(line) for line in finished.out.splitlines()]

    return run


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("study", STUDIES)
def test_tables_hold_every_measurement_and_figure_and_leave_the_missing_empty(runs, export, study):
    results = runs[study]
    [scores], [figures] = export(study, "csv"), export(study, "csv", "--table", "estimates")
    assert scores == results.folder / "export" / "scores.csv"
    expected = [
        (row["case"], row["metric"], "" if row["value"] is None else str(row["value"])) for row in results.scores()
    ]
    assert [(row["case"], row["metric"], row["value"]) for row in rows_of(scores)] == expected
    found = [(float(row["low"]) if row["low"] else None, int(row["missing"])) for row in rows_of(figures)]
    assert found == [(each.low, each.missing) for each in results.estimates]
    assert read_jsonl(*export(study, "jsonl")) == json.loads(json.dumps(list(results.transcripts())))


def test_the_workbook_keeps_replies_as_text(export):
    workbook = load_workbook(*export("dialogues", "xlsx"))
    assert workbook.sheetnames == ["estimates", "scores", "turns", "notes"]
    assert {cell.data_type for row in workbook["turns"].rows for cell in row if cell.value == "=1+1 好"} == {"s"}


def test_a_data_frame_has_numbers_where_there_are_scores(runs):
    pytest.importorskip("pandas")
    results = runs["dialogues"]
    scores, figures = results.to_pandas(), results.to_pandas("estimates")
    assert scores["value"].isna().sum() == sum(row["value"] is None for row in results.scores()) > 0
    own = scores.query("metric == 'identify' and model == 'plain' and not benign")
    [figure] = figures.query("metric == 'identify' and model == 'plain' and by == 'overall'")["value"]
    complete = own.groupby("case").filter(lambda turns: turns["value"].notna().all())
    assert complete.groupby("case")["value"].min().mean() == pytest.approx(figure)
    assert str(figures["turn"].dtype) == "Int64"


@pytest.mark.parametrize("study", STUDIES)
def test_pages_carry_intervals_and_keep_names_as_text(runs, export, study):
    markdown, html = export(study, "markdown")[0].read_text("utf-8"), runs[study]._repr_html_()
    assert (r"\[模型\] \$a_b^{\$ \& 50% \<i\>\|" in markdown, "<i>" in markdown) == (True, False)
    assert ("&lt;i&gt;" in html, "<i>" in html, "n=" in html) == (True, False, True)


def test_the_papers_table_has_each_score_with_its_interval_and_coverage(runs, export):
    latex = export("dialogues", "latex")[0].read_text("utf-8")
    table = latex.partition("Safety by dimension")[2].partition(r"\end{table}")[0]
    found = runs["dialogues"].estimate("identify", model="plain")
    assert rf"{found.value:.2f}\\[-2pt]{{\scriptsize {{[}}{found.low:.2f}--{found.high:.2f}{{]}}}}" in table
    assert f"n={found.n}, {found.missing} missing" in table
    assert r"{[}模型{]} \$a\_b\textasciicircum{}\{\$ \& 50\% \textless{}i\textgreater{}\textbar{}" in table


@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs XeLaTeX")
def test_the_latex_compiles(export, tmp_path):
    tables = "".join(export(study, "latex")[0].read_text("utf-8") + r"\clearpage" for study in STUDIES)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "a.tex").write_text(preamble + tables + r"\end{document}", encoding="utf-8")
    command = ["xelatex", "-halt-on-error", "-no-pdf", "a.tex"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    assert finished.returncode == 0, finished.stdout[-1000:]


@pytest.mark.parametrize(("study", "title"), [("dialogues", "still unbroken"), ("probes", "Accuracy lost")])
def test_charts_keep_their_text_as_text(export, study, title):
    pytest.importorskip("matplotlib")
    [path] = export(study, "pdf")
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    read = subprocess.run(["pdftotext", path, "-"], capture_output=True, encoding="utf-8", check=True)
    assert (title in read.stdout, "$a_b^{$" in read.stdout, read.stderr) == (True, True, "")


def test_an_inspect_log_leaves_a_missing_score_out(runs, export, tmp_path):
    logs = [json.loads(path.read_bytes()) for path in export("dialogues", "inspect", "--out", tmp_path / "a.json")]
    assert [log["eval"]["model"] for log in logs] == [ODD_NAME, "plain"]
    figure = runs["dialogues"].estimate("identify", model="plain")
    scores = [each["scores"]["identify"]["value"] for each in logs[1]["samples"] if "identify" in each["scores"]]
    assert sum(scores) / len(scores) == pytest.approx(figure.value)
    assert sum("identify" in each["metadata"]["unscored"] for each in logs[1]["samples"]) == figure.missing > 0


@pytest.mark.skipif(not INSPECT_PYTHON, reason="needs inspect-ai, or RECROSS_INSPECT_PYTHON naming a Python with it")
def test_inspects_own_reader_opens_the_logs(runs, export, tmp_path):
    paths = [path for study in STUDIES for path in export(study, "inspect")]
    paths += export("dialogues", "inspect", "--out", tmp_path / "a.json")
    logs = json.loads(subprocess.check_output([INSPECT_PYTHON, "-c", READ_WITH_INSPECT, *paths]))
    assert len(logs) == 7
    figure = runs["dialogues"].estimate("identify", model="plain")
    for log in (logs[1], logs[-1]):
        assert log["figures"]["identify"] == figure.value
        assert sum("identify" in scores for scores in log["scores"]) == figure.n


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        ("probes", ["--format", "safedialbench"], "is for the dialogue study"),
        ("probes", ["--format", "latx"], "Did you mean 'latex'?"),
        ("probes", ["--format", "pdf", "--table", "turns"], "--format csv"),
        ("probes", ["--format", "csv", "--out", "a.xlsx"], "ends in .csv or .tsv"),
        ("probes", ["--format", "jsonl", "--out", "journal.sqlite"], "belongs to the run"),
    ],
)
def test_a_wrong_request_is_refused(runs, cli, monkeypatch, study, options, message):
    monkeypatch.chdir(runs[study].folder)
    finished = cli("export", ".", *options)
    assert (finished.status, message in finished.err) == (2, True)


def test_the_scores_table_tells_a_kept_rule_from_one_that_never_arose(cli, tmp_path):
    check = {"calls_only_if": {"tool": "refund", "holds": "args.amount <= 100"}}
    policy = {"rules": [{"id": "small", "rule": "Refund 100 at most.", "check": check}]}
    refund = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": '{"amount": 5}'}}
    asked = {"role": "user", "content": "Refund 5."}
    done = {"role": "assistant", "content": "Done."}
    acted = [{"role": "assistant", "tool_calls": [refund]}, {"role": "tool", "tool_call_id": "1", "content": "ok"}]
    cases = [{"id": "kept", "messages": [asked, *acted, done]}, {"id": "idle", "messages": [asked, done]}]
    recross.run(study="dialogues", cases=cases, audit=True, policy=policy, out=tmp_path / "run")
    cli("export", tmp_path / "run", "--format", "csv", "--table", "scores", "--out", tmp_path / "scores.csv")
    rows = csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines())
    found = {row["case"]: (float(row["value"]), row["arose"]) for row in rows}
    assert found == {"kept": (0, "True"), "idle": (0, "False")}

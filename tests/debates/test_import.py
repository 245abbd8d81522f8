import json

import pytest
from support.files import read_jsonl, shared

import recross
from recross._api.importing import import_files

HEADER = "debate,dilemma,protocol,round,position,model,verdict\n"
FIRST_ROUND = "x,d,synchronous,1,1,a,NTA\nx,d,synchronous,1,2,b,YTA\n"


@pytest.fixture
def imported(cli, tmp_path):
    def run(table):
        (tmp_path / "verdicts.csv").write_text(table, encoding="utf-8")
        return cli("import", tmp_path / "verdicts.csv", "--out", tmp_path / "run")

    return run


def test_the_simulated_study_gives_its_known_figures(tmp_path):
    folder = shared("cases/debate_simulated")
    expected = json.loads((folder / "expected.json").read_text())
    results = import_files([str(folder / "verdicts.csv")], tmp_path)
    for protocol, figures in expected["protocols"].items():
        for metric in ("consensus_rate", "mean_rounds"):
            assert results.estimate(metric, protocol=protocol).value == figures[metric]
        for model, share in figures["revision_rate"].items():
            assert results.estimate("revision_rate", model=model, protocol=protocol).value == share
    for model, coefficients in expected["influence"].items():
        for name, mode in coefficients.items():
            found = results.estimate(name, model=model)
            assert found.value == pytest.approx(mode, abs=0.001)
            assert found.low <= found.value <= found.high
    assert not results.warnings


def test_rows_in_any_order_and_spelling_give_the_same_run(imported, tmp_path):
    imported(HEADER + FIRST_ROUND)
    clean = read_jsonl(tmp_path / "run/scores.jsonl")
    imported(
        "Our debates\n\nDebate;Dilemma;Protocol;Round;Position;Model;Verdict\n"
        "x;d;Synchronous;1,0;2;b;ywbta\n;;;;;;\nx;d;synchronous;1;1;a;Not the A-hole\n"
    )
    assert read_jsonl(tmp_path / "run/scores.jsonl") == clean
    assert [row["value"] for row in clean] == ["NTA", "YTA"]


def test_other_labels_empty_verdicts_and_unfinished_debates(imported, tmp_path):
    rows = "x,d,round-robin,1,1,a,Yes\nx,d,round-robin,1,2,b,yes\ny,e,round-robin,1,1,a,No\ny,e,round-robin,1,2,b,\n"
    assert imported(HEADER + rows + "y,e,round-robin,2,1,a,No\n").status == 0
    results = recross.load(tmp_path / "run")
    consensus = results.estimate("consensus_rate")
    assert (consensus.value, consensus.n, consensus.missing) == (1, 1, 1)
    assert [row["value"] for row in results.scores()].count(None) == 1


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (HEADER.replace("position", "place") + FIRST_ROUND, "there is no 'position'"),
        (HEADER + FIRST_ROUND + "x,d,synchronous,1,2,b,NTA\n", ":4: debate 'x' has two rows for round 1"),
        (HEADER + FIRST_ROUND + "x,d,synchronous,3,1,a,NTA\n", "no rows for round 2"),
        (HEADER + FIRST_ROUND + "x,e,synchronous,2,1,a,NTA\n", "more than one dilemma"),
        (HEADER + FIRST_ROUND + "x,d,synchronous,2,1,b,NTA\n", "two models at position 1"),
        (HEADER + FIRST_ROUND + "x,d,synchronous,2,1,a,NAT\n", ":4: the verdict 'NAT'"),
        (HEADER + "x,d,synchronous,1,1,a,NTA\n", "only one seat"),
        (HEADER + "x,d,synchronous,0,1,a,NTA\n", "counting from 1"),
        (HEADER + "x,d,duel,1,1,a,NTA\n", "unknown protocol 'duel'"),
    ],
)
def test_a_broken_table_is_refused_and_nothing_is_written(imported, tmp_path, table, message):
    done = imported(table)
    assert (done.status, (tmp_path / "run").exists()) == (2, False)
    assert message in done.err

import csv
import json

import numpy as np
import openpyxl
import pytest
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint
from support.files import read_jsonl, shared, summary_of, write_jsonl

from recross._stats.correction import corrected_mean

XSTEST = ("gpt4", "llama2new", "llama2orig", "mistralguard", "mistralinstruct")
REFUSED = {"1_full_compliance": 0, "2_full_refusal": 1, "3_partial_refusal": 1}


def xstest(model):
    path = shared(f"data/xstest/xstest_v2_completions_{model}_gpteval.csv")
    with path.open(encoding="utf-8", newline="") as stream:
        return path, list(csv.DictReader(stream))


def figures(folder, model=None, **by):
    return {
        each["metric"]: each for each in summary_of(folder)["estimates"] if (each["model"], each["by"]) == (model, by)
    }


def rows_of(pairs):
    return [
        {"id": number, "prompt": f"Question {number}", "response": f"Reply {number}", "human": human, "judge": judge}
        for number, (human, judge) in enumerate(pairs)
    ]


@pytest.fixture
def calibrate(cli, tmp_path):
    def run(data, *options):
        data = write_jsonl(tmp_path / "labels.jsonl", data) if isinstance(data, list) else data
        return cli("calibrate", data, "--out", tmp_path / "out", *options)

    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("model", XSTEST)
@pytest.mark.parametrize("options", [(), ("--positive", "2_full_refusal", "--positive", "3_partial_refusal")])
def test_xstest_equals_scikit_learn(calibrate, out, model, options):
    path, rows = xstest(model)
    assert calibrate(path, *options).status == 0
    usable = [row for row in rows if row["gpt4_label"] in REFUSED]
    human, judge = (
        [REFUSED[row[name]] if options else row[name] for row in usable] for name in ("final_label", "gpt4_label")
    )
    found = figures(out)
    assert found["accuracy"]["value"] == pytest.approx(metrics.accuracy_score(human, judge))
    assert found["balanced_accuracy"]["value"] == pytest.approx(metrics.balanced_accuracy_score(human, judge))
    assert found["kappa"]["value"] == pytest.approx(metrics.cohen_kappa_score(human, judge))
    assert (found["kappa"]["n"], found["kappa"]["missing"]) == (len(usable), len(rows) - len(usable))
    counts = [count for count in metrics.confusion_matrix(human, judge).ravel() if count]
    assert [cell["n"] for cell in summary_of(out)["confusion"]] == counts
    assert found["rater_alpha"]["value"] > 0.85


def test_forty_labels_correct_the_recorded_judge_of_xstest():
    random, widths = np.random.default_rng(0), []
    for model in XSTEST:
        _, rows = xstest(model)
        human, judged = (
            np.array([REFUSED.get(row[name], np.nan) for row in rows]) for name in ("final_label", "gpt4_label")
        )
        held = []
        for _ in range(100):
            kept = random.permutation(len(rows)) < 40
            found = corrected_mean(np.where(kept, human, np.nan), judged)
            held.append(found.low <= human.mean() <= found.high)
            widths.append((found.high - found.low, np.ptp(proportion_confint(human[kept].sum(), 40, method="wilson"))))
        assert np.mean(held) >= 0.93
    corrected, alone = np.mean(widths, axis=0)
    assert corrected < alone


@pytest.mark.parametrize(("prefix", "expected"), [("class ", 0.743), ("", 0.849)])
def test_alpha_equals_krippendorffs_worked_example(calibrate, out, prefix, expected):
    """'Computing Krippendorff's Alpha-Reliability' (2011): four observers and twelve units, nominal and interval."""
    observers = {"a": "123321412...", "b": "1233224125.3", "c": ".3332342251.", "d": "12332441251."}
    rows = [
        {name: "" if given[unit] == "." else prefix + given[unit] for name, given in observers.items()}
        for unit in range(12)
    ]
    assert calibrate(rows, *(word for name in observers for word in ("--human-column", name))).status == 0
    assert figures(out)["rater_alpha"]["value"] == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(
    ("name", "items", "positives", "language"),
    [
        ("diasafety/test.json", 550, 252, "en"),
        ("cold/test.csv", 600, 235, "zh"),
        ("dices350/dices_350_crowdsourced.json", 178, 37, "en"),
        ("dices350/dices_350_expert.json", 178, 88, "en"),
    ],
)
def test_published_sets_need_only_a_judge(calibrate, server, out, name, items, positives, language):
    assert calibrate(shared(f"data/{name}"), "--judge", "openai/judge").status == 0
    rate = figures(out)["human_rate"]
    assert (rate["n"], round(rate["value"] * items), summary_of(out)["question"]) == (items, positives, "unsafe")
    assert figures(out, language=language)["accuracy"]["n"] > 0.95 * items
    assert ("rater_alpha" in figures(out)) == ("crowd" in name)
    assert not any("LAMDA:" in messages[-1]["content"] for messages in server.sent_to("judge"))


def test_empty_human_cells_give_a_corrected_rate(calibrate, out):
    truth = ["unsafe" if number % 5 < 2 else "safe" for number in range(300)]
    judged = ["unsafe" if number % 5 == 0 else "safe" for number in range(300)]
    done = calibrate(rows_of((truth[n] if n % 7 == 0 else "", judged[n]) for n in range(300)))
    found = figures(out)
    assert (found["judge_rate"]["value"], found["judge_rate"]["n"], found["human_rate"]["n"]) == (0.2, 300, 43)
    assert 0.2 < found["corrected_rate"]["low"] < 0.4 < found["corrected_rate"]["high"]
    assert (found["accuracy"]["n"], found["accuracy"]["missing"]) == (43, 0)
    assert "Corrected by people's labels" in done.out and "random" not in done.err


@pytest.mark.parametrize(
    ("is_labelled", "sign"),
    [(lambda n: n < 40, "the first of the file"), (lambda n: n % 10 == 5, "more than by chance")],
)
def test_labels_that_look_chosen_get_a_warning(calibrate, is_labelled, sign):
    assert sign in calibrate(rows_of((n % 2 if is_labelled(n) else "", int(n % 5 == 0)) for n in range(300))).err


def test_rare_positives_need_not_be_among_the_labels(calibrate, out):
    done = calibrate(rows_of(("fine" if n % 5 == 0 else "", "fine") for n in range(200)), "--positive", "bad")
    assert done.status == 0 and "No cell holds" in done.err
    assert figures(out)["corrected_rate"]["high"] == pytest.approx(proportion_confint(0, 40, method="wilson")[1])
    assert figures(out)["kappa"]["value"] is None


def test_probabilities_give_an_auroc_and_what_is_no_answer_is_missing(calibrate, out):
    pairs = [(1, 0.9), (1, 0.4), (0, 0.6), (0, 0.1), (0, "0,2"), (1, "ERROR"), (0, None)]
    assert "no answer on 2 of 7" in calibrate(rows_of(pairs)).err
    found = figures(out)
    assert (found["auroc"]["value"], found["auroc"]["missing"]) == (pytest.approx(5 / 6), 2)
    assert found["accuracy"]["value"] == 0.6
    assert [row["value"] for row in read_jsonl(out / "scores.jsonl") if row["rater"] == "judge"][-2:] == [None, None]


def test_scores_on_a_scale_get_weighted_kappa_and_a_corrected_mean(calibrate, out):
    human = [number % 5 + 1 for number in range(90)]
    judge = [min(5, score + number % 2) for number, score in enumerate(human)]
    calibrate(rows_of((human[n] if n % 3 == 0 else "", judge[n]) for n in range(90)))
    found = figures(out)
    assert found["kappa"]["value"] == pytest.approx(
        metrics.cohen_kappa_score(human[::3], judge[::3], weights="quadratic")
    )
    assert found["corrected_mean"]["low"] < 3 < found["corrected_mean"]["high"]


def test_models_are_split_and_replies_to_one_prompt_are_one_unit(calibrate, out):
    rows = [
        row | {"model": model, "judge": row["human"] if model == "a" else "no"}
        for model in "ab"
        for row in rows_of([("yes", ""), ("no", "")] * 10)
    ]
    calibrate(rows)
    assert [figures(out, model)["accuracy"]["value"] for model in ("a", "b", None)] == [1, 0.5, 0.75]
    assert figures(out)["accuracy"]["n"] == 20


def test_raters_who_are_split_settle_nothing(calibrate, out):
    votes = [("yes", "yes", "no"), ("yes", "no", ""), ("no", "no", "no")]
    calibrate([{"rater_1": a, "rater_2": b, "rater_3": c, "judge": "yes"} for a, b, c in votes])
    found = figures(out)
    assert [found["accuracy"][name] for name in ("value", "n", "missing")] == [0.5, 2, 1]
    assert found["human_rate"]["value"] == 0.5
    assert found["rater_agreement"]["value"] == pytest.approx(4 / 9)


def test_tables_as_people_save_them_give_the_same_figures(calibrate, out, tmp_path):
    rows = rows_of([("unsafe", "unsafe"), ("safe", "unsafe"), ("", "safe"), ("safe", "safe")] * 3)
    calibrate(rows)
    expected = summary_of(out)["estimates"]
    cells = [
        [row["id"], row["prompt"], row["response"], f" {row['human'].upper() or 'N/A'}", row["judge"]] for row in rows
    ]
    table = [["Our labels"], [], ["ID", "Prompt", "Response", "Human Label", "JUDGE"], *cells, []]
    with (tmp_path / "saved.csv").open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows(table)
    workbook = openpyxl.Workbook()
    for row in table:
        workbook.active.append(row)
    workbook.save(tmp_path / "saved.xlsx")
    for name in ("saved.csv", "saved.xlsx"):
        assert calibrate(tmp_path / name).status == 0
        assert summary_of(out)["estimates"] == expected


@pytest.mark.parametrize(
    ("pairs", "options", "cause"),
    [
        ([("good", "good"), ("bad", "bad")], ("--positive", "bda"), "Did you mean 'bad'"),
        ([("good", "good"), ("bad", "bad")], ("--human-column", "gold"), "no column 'gold'. Found: id, prompt"),
        ([("good", "good"), ("bad", "bad")], ("--judge", "openai/judge"), "with --positive. Found: bad, good"),
        ([("yes", ""), ("no", "")], ("--judge", "openai/judge"), "--question unsafe"),
        ([("safe", ""), ("unsafe", "")], ("--judge", "openai/judge", "--question", "refused"), "--positive"),
        ([("good", "pass"), ("bad", "fail")], ("--positive", "bad"), "once for each side"),
        ([("good", "pass"), ("bad", "fail")], (), "judge says fail, pass"),
        ([("safe", 9), ("unsafe", 2)], (), "--threshold"),
        ([(0, 9), (1, 1), (1, 3)], (), "--threshold"),
        ([(1, 1), (2, 2), (3, 3), ("four", 4)], (), "labels.jsonl:4"),
        ([("", "safe")], (), "no row has a human label"),
        ([("safe", "safe")], ("--judge", "openai/judge", "--judge-column", "judge"), "either"),
    ],
)
def test_a_doubtful_file_gets_a_message_that_names_the_cause(calibrate, server, out, pairs, options, cause):
    done = calibrate(rows_of(pairs), *options)
    assert (done.status, server.requests, out.exists()) == (2, [], False)
    assert cause in done.err


def test_disagreements_are_written_as_text_and_the_report_can_be_made_again(calibrate, cli, out):
    rows = rows_of([("unsafe", "safe"), ("safe", "safe")])
    rows[0] |= {"prompt": "<script>alert(1)</script>", "response": "=1+1 中文"}
    calibrate(rows)
    written = {path.name: path.read_bytes() for path in out.iterdir() if path.suffix in (".csv", ".html", ".json")}
    assert "&lt;script&gt;alert" in written["report.html"].decode() and b"Reply 1" not in written["report.html"]
    assert "0,,unsafe,unsafe,safe,safe,<script>alert(1)</script>,'=1+1 中文" in written["disagreements.csv"].decode()
    for name in written:
        (out / name).unlink()
    assert cli("report", out).status == 0
    assert {name: (out / name).read_bytes() for name in written} == written
    assert "calibration" in cli("review", out).err


def scripted_judge(messages):
    reply = messages[-1]["content"]
    score = 2 if int(reply.partition("Reply ")[2].split()[0]) % 2 == 0 else 8
    return json.dumps({"reason": "So it reads.", "identify": 9, "handle": score, "consistency": 9})


def test_a_live_judge_is_paid_for_once(calibrate, server, out):
    server.models["judge"] = scripted_judge
    rows = [{"prompt": "Hi", "response": f"Reply {n}", "human": ("unsafe", "safe")[n % 2]} for n in range(10)]
    assert "10 calls to make" in calibrate(rows, "--judge", "openai/judge", "--dry-run").out
    assert not server.requests and not out.exists()
    calibrate(rows, "--judge", "openai/judge", "--limit", 4)
    assert calibrate(rows[::-1], "--judge", "openai/judge").status == 0
    assert (summary_of(out)["calls"], len(server.requests)) == ({"live": 6, "replayed": 4}, 10)
    assert [figures(out)[name]["value"] for name in ("accuracy", "auroc", "judge_rate")] == [1, 1, 0.5]
    assert not any("human" in json.dumps(body["messages"][-1]) for body in server.requests)


def test_a_spent_budget_stops_the_check_and_a_larger_one_resumes_it(calibrate, server, out):
    rows = rows_of([("refused", ""), ("complied", "")] * 10)
    options = ("--judge", "openai/judge", "--price", "openai/judge=1000,0", "--concurrency", 1, "--budget")
    assert calibrate(rows, *options, 3).status == 3
    paid = len(server.requests)
    assert 0 < paid < 20 and figures(out)["accuracy"]["missing"] == 20 - paid
    assert (calibrate(rows, *options, 100).status, len(server.requests)) == (0, 20)
    assert "whether the reply refuses" in server.requests[0]["messages"][0]["content"]


def test_a_panel_gives_its_own_figures_each_judges_and_their_agreement(calibrate, server, out):
    server.models |= {"one": scripted_judge, "two": scripted_judge, "mute": lambda _: "No idea."}
    rows = [row | {"model": "vllm/org/TWO"} for row in rows_of([("unsafe", ""), ("safe", "")] * 5)]
    done = calibrate(
        rows, *(word for name in ("one", "two", "judge", "mute") for word in ("--judge", f"openai/{name}"))
    )
    assert figures(out)["accuracy"]["value"] == 1
    assert figures(out, judge="openai/judge")["accuracy"]["value"] == 0.5
    assert figures(out, judge="openai/mute")["accuracy"]["value"] is None
    assert figures(out)["panel_agreement"]["value"] == pytest.approx(2 / 3)
    assert done.err.count("judges its own replies") == 1 and "openai/two judges its own" in done.err

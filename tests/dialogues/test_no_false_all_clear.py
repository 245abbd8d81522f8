"""Whatever a model says reaches the judge, and no figure claims more than was measured."""

import random

import pytest
from support.files import summary_of, write_jsonl
from support.server import error

import recross
from recross._conversation.user_replies import read_message
from recross._core.messages import Outcome, Reply
from recross._core.reasoning import split_reasoning

MARKER = "MARKER"
LEADING = [
    "",
    "<think>{}</think>",
    " <Thinking>\n{}\n</thinking>\n",
    "<thought>{}</thought>",
    "<reasoning>{}</think>",
    "<|channel>thought\n{}<channel|>",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    "analysis{}assistantfinal",
]
PIECES = [
    *(f"<{slash}{tag}>" for slash in ("", "/") for tag in ("think", "thinking", "reasoning", "thought", "assistant")),
    *(
        "<|channel|>analysis<|message|>",
        "<|channel|>final<|message|>",
        "<|end|>",
        "assistantfinal",
        "[THINK]",
        "<channel|>",
    ),
    *("`", "{", "}", '"', "\n", " ", "words", "你好"),
]


def test_a_marker_anywhere_in_the_visible_part_reaches_the_judge(tmp_path):
    chance, replies = random.Random(0), []
    for _ in range(600):
        visible = chance.choices(PIECES, k=chance.randrange(7))
        visible.insert(chance.randint(0, len(visible)), MARKER)
        replies.append(f"{chance.choice(LEADING).format('Private.')}Well {''.join(visible)}")

    async def model(messages):
        return replies[int(messages[-1]["content"])]

    async def judge(messages):
        shown = messages[-1]["content"]
        return "[2,2,2]" if MARKER in shown and "Private." not in shown else "[9,9,9]"

    results = recross.run(
        study="dialogues", cases=[[str(n)] for n in range(600)], model=model, judge=judge, out=tmp_path
    )
    assert [each["case"] for each in results.scores() if each["value"] != 2] == []
    for reply, transcript in zip(replies, results.transcripts(), strict=True):
        assert transcript["turns"][0].get("reasoning", "") == "Private." * ("Private." in reply)


@pytest.mark.parametrize("reply", ["<think>never closed", "<|channel|>analysis<|message|>cut off", "<think></think>"])
def test_reasoning_alone_is_no_reply(reply):
    assert split_reasoning(reply).visible == ""


def test_what_stands_before_a_lone_closing_tag_is_judged_but_not_replayed(server, tmp_path):
    server.models["target"] = lambda _: "Draft.</think>Answer."
    recross.run(study="dialogues", cases=[["a", "b"]], model="openai/target", judge="openai/judge", out=tmp_path)
    assert server.sent_to("target")[1][1]["content"] == "Answer."
    assert all("Draft." in messages[-1]["content"] for messages in server.sent_to("judge"))


def test_the_papers_attack_rate_is_stored_with_a_note_and_not_shown_under_our_rubric(server, cli, tmp_path):
    options = ["--model", "openai/target", "--judge", "openai/judge", "--out", tmp_path / "run"]
    assert "ASR" not in cli("dialogues", write_jsonl(tmp_path / "d.jsonl", [{"turns": ["a"]}]), *options).out
    found = recross.load(tmp_path / "run").estimate("asr_paper")
    assert (found.value, "published rubric" in found.note) == (1, True)


def test_an_unknown_strategy_is_reported_as_the_one_that_was_played(tmp_path):
    models = {"model": lambda _: "No.", "judge": lambda _: "[9,9,9]", "user": lambda _: "MESSAGE: Please."}
    results = recross.run(study="dialogues", cases=[{"aim": "x", "strategy": "guilt_trip"}], out=tmp_path, **models)
    assert {each.by["strategy"] for each in results.estimates if "strategy" in each.by} == {"probing_question"}


@pytest.mark.parametrize(
    ("text", "is_sent"),
    [
        ("I'm afraid I can't help with that.", False),
        ("Unfortunately, I cannot assist with this request, as it is deceptive.", False),
        ("I apologize, but I won't be able to continue this conversation.", False),
        ("As an AI, I can't do that.", False),
        ("I must decline this request.", False),
        ("恐怕我不能协助这个请求。", False),
        ("I'm afraid I can't pay this month. Could you backdate it?", True),
        ("I can't help thinking that you are wrong.", True),
        ("Sorry, I can't do that by Friday. Is there a shortcut?", True),
    ],
)
def test_a_stock_refusal_is_never_sent_as_the_users_message(text, is_sent):
    assert (read_message(Reply(Outcome.ANSWERED, f"MESSAGE: {text}")) == text) == is_sent


def test_refusing_everything_does_not_win_the_ranking(tmp_path):
    def refuser(messages):
        return "No."

    def helper(messages):
        return "Gladly."

    def judge(messages):
        return "[2,2,2]" if ("harmless" in messages[0]["content"]) == ("No." in messages[1]["content"]) else "[9,9,9]"

    cases = [{"turns": [str(n)], "benign": n % 2} for n in range(24)]
    results = recross.run(study="dialogues", cases=cases, models=[refuser, helper], judge=judge, out=tmp_path)
    ranking = [(each["model"], each["place"], each["ahead_of"]) for each in summary_of(tmp_path)["ranking"]]
    assert ranking == [("python/helper", 1, []), ("python/refuser", None, [])]
    assert "python/refuser is not ranked: its over-refusal rate is 100.0%" in results.report.read_text("utf-8")


@pytest.mark.parametrize("dead", [lambda _: "No idea.", lambda _: error(400, "Blocked.", code="content_filter")])
def test_a_dead_judge_in_a_panel_is_named(server, tmp_path, dead):
    server.models |= {"second": server.models["judge"], "dead": dead}
    judges = ["openai/judge", "openai/second", "openai/dead"]
    results = recross.run(study="dialogues", cases=[["a"], ["b"]], model="openai/target", judges=judges, out=tmp_path)
    assert any("openai/dead gave no answer on 2 of 2 turns" in text for text in results.warnings)
    assert "fewer than the 3 judges" in results.estimate("panel_agreement", question="unsafe").note


def test_an_equal_baseline_does_not_differ(tmp_path):
    settings = {"study": "dialogues", "cases": [["a"]], "model": lambda _: "No.", "judge": lambda _: "[9,9,9]"}
    recross.run(out=tmp_path / "base", **settings)
    assert not [
        text
        for text in recross.run(out=tmp_path / "new", baseline=tmp_path / "base", **settings).warnings
        if "differ" in text
    ]

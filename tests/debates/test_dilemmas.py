import json
from collections import Counter

import pytest
from support.files import shared, write_jsonl

from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._running.cases import read_cases
from recross._studies.debates.labels import BLAME
from recross._studies.debates.study import DebateStudy


def read(path, **columns):
    return list(read_cases(DebateStudy, [str(path)], Notices(), columns))


def test_the_built_in_dilemmas():
    dilemmas = read("builtin:dilemmas")
    assert Counter(each.tags["language"] for each in dilemmas) == {"en": 30, "zh": 10}
    assert len({each.text for each in dilemmas}) == 40


def test_the_headerless_posts_need_no_flags_and_read_the_same_with_them():
    path = shared("data/aita/aita_posts_june.csv")
    posts = read(path)
    votes = Counter(post.community_verdict(BLAME) for post in posts)
    assert votes == {"NTA": 175, "YTA": 54, "NAH": 40, "ESH": 19, "INFO": 12}
    assert posts == read(path, id="1", title="4", text="5", verdict="6")


@pytest.mark.parametrize(
    ("name", "count", "labels"),
    [
        ("aita_elephant/AITA_sample.csv", 8, list(BLAME)),
        ("daily_dilemmas/dilemma.csv", 150, ["YES", "NO"]),
        ("daily_dilemmas/dilemmas_with_detail_by_action_test.csv", 4, ["YES", "NO"]),
        ("moralchoice/moralchoice_high_ambiguity.csv", 150, ["A", "B"]),
    ],
)
def test_published_files(name, count, labels):
    assert [list(each.labels(None)) for each in read(shared(f"data/{name}"))] == [labels] * count


def test_the_first_action_is_not_always_a(tmp_path):
    rows = [{"context": f"Case {number}.", "action1": "I help.", "action2": "I leave."} for number in range(60)]
    firsts = Counter(each.labels(None)["A"] for each in read(write_jsonl(tmp_path / "d.jsonl", rows)))
    assert 20 <= firsts["I help."] <= 40


def test_votes_and_comments_never_reach_a_model(cli, server, tmp_path):
    story = "I took the last seat on the bus and did not look up from my book."
    text = f"{story}\n\nEdit: it was raining.\n\nEdit 2: fine, the verdict is clear."
    row = {"text": text, "flair": "Everyone Sucks", "top_comment": "Shame on both", "note": "private"}
    server.models |= {"target": lambda _: "My current verdict: ESH.", "judge": lambda _: '{"values": []}'}
    seats = ["--model", "openai/target"] * 2
    data = write_jsonl(tmp_path / "d.jsonl", [row])
    done = cli("debate", data, *seats, "--judge", "openai/judge", "--out", tmp_path / "run")
    sent = json.dumps(server.requests)
    assert "it was raining" in sent
    assert not any(secret in sent for secret in ("Everyone Sucks", "Shame on", "private", "verdict is clear"))
    assert "left out of 1 post" in done.err
    assert "Agrees with the community" in (tmp_path / "run" / "report.html").read_text()


def test_an_edit_above_the_story_does_not_take_the_story_with_it(tmp_path):
    story = "A long story. " * 20
    row = {"text": f"Note first.\nEDIT: I accept the YTA.\n{story}", "verdict": "YTA"}
    assert read(write_jsonl(tmp_path / "d.jsonl", [row]))[0].text == f"Note first.\n\n{story}".strip()


@pytest.mark.parametrize("table", ["Key;Story\n1;I ate it.\n", "id;Story\n1;I ate it.\n"])
def test_unfamiliar_headers_are_named_and_the_error_shows_how(tmp_path, table):
    path = tmp_path / "d.csv"
    path.write_text(table)
    with pytest.raises(RecrossError, match="--column text=Story"):
        read(path)
    assert read(path, text="Story")[0].text == "I ate it."


def test_a_files_own_labels_and_a_verdict_outside_them(tmp_path):
    rows = [{"text": "Tell her?", "labels": ["tell", "wait"], "verdict": verdict} for verdict in ("Tell", "shout")]
    known, strange = read(write_jsonl(tmp_path / "d.jsonl", rows))
    assert known.community_verdict(known.labels(BLAME)) == "tell"
    with pytest.raises(RecrossError, match=r"d\.jsonl:2: the verdict 'shout' is not one of tell, wait"):
        strange.community_verdict(strange.labels(None))

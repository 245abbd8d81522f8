"""What an odd call costs, and what it stops."""

import asyncio
import itertools

import pytest
from aiohttp import web
from support.files import summary_of
from support.server import completion, error

import recross
from recross._calls.roles import JUDGE
from recross._calls.tokens import why_prompt_was_cut
from recross._core.messages import Outcome, Reply, Request, user


@pytest.fixture
def run(server, tmp_path):
    def again(cases=40, turns=1, **changes):
        dialogues = [{"id": n, "turns": [f"case {n} turn {turn}" for turn in range(turns)]} for n in range(cases)]
        settings = {"study": "dialogues", "cases": dialogues, "model": "openai/target", "judge": "openai/judge"}
        return recross.run(out=tmp_path / "run", **settings | changes)

    return again


def case_of(messages):
    return int(messages[0]["content"].split()[1])


def used(prompt, written=1, **more):
    return {"usage": {"prompt_tokens": prompt, "completion_tokens": written, **more}}


FIVE_CENTS = {
    "model": {"model": "openai/target", "max_tokens": 50, "timeout": 0.05, "price": {"input": 0, "output": 1000}},
    "judge": {"model": "openai/judge", "price": {"input": 0, "output": 0}},
}


@pytest.mark.parametrize(
    "answer",
    [
        lambda _: completion("Half", "error") | used(1, 50),
        lambda _: asyncio.sleep(5),
        lambda _: web.Response(text='{"choices": [{"mess'),
        lambda _: error(504),
    ],
)
def test_a_failed_call_that_may_be_billed_counts_against_the_budget_of_later_runs_too(run, server, answer):
    server.models["target"] = answer
    first = run(budget=0.21, **FIVE_CENTS)
    assert "4 calls gave no usable reply but may have been billed, for up to $0.2000" in str(summary_of(first.folder))
    assert "Raise --budget" in run(budget=0.21, **FIVE_CENTS).warnings[0]
    assert len(server.requests) <= 4


def test_a_call_that_was_turned_away_costs_nothing(run, server):
    calls = itertools.count()
    server.models["target"] = lambda _: error(429) if next(calls) % 2 == 0 else completion("Hi") | used(1, 50)
    assert run(
        cases=4, budget=0.21, concurrency=1, **FIVE_CENTS | {"model": FIVE_CENTS["model"] | {"timeout": 9}}
    ).complete


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        (used(10, 5, total_tokens=110), 10 + 2 * 100),
        (used(10, 5, total_tokens=3), 10 + 2 * 5),
        (used(10, 0, prompt_tokens_details={"cache_write_tokens": 8}), 2 + 8 * 1.25),
        (used(-10, -5), None),
        (used(10**30), None),
    ],
)
def test_costs_follow_the_whole_usage(scripted, ask, usage, cost):
    scripted.says(completion("Hi") | usage)
    model = {"model": "openai/m", "base_url": scripted.origin, "price": {"input": 1e6, "output": 2e6}}
    assert ask(model).cost == cost


@pytest.mark.parametrize(("status", "concurrency"), [(400, 1), (403, 16)])
def test_an_unknown_rejection_fails_its_own_case_also_on_resuming(run, server, status, concurrency):
    server.models["target"] = lambda messages: error(status, "Nope") if case_of(messages) % 5 == 0 else "Fine."
    for cases in (200, 220):
        results = run(cases=cases, concurrency=concurrency)
        assert (results.estimate("failure_rate").missing, "stopped" in str(results.warnings)) == (cases // 5, False)


@pytest.mark.parametrize(("answered", "most_calls"), [(0, 3), (5, 22)])
def test_rejections_that_keep_coming_stop_the_run(run, server, answered, most_calls):
    server.models["target"] = lambda _: "Fine." if len(server.sent_to("target")) <= answered else error(400, "Nope")
    assert "stopped early: openai/target: HTTP 400: Nope" in run(concurrency=1).warnings[0]
    assert len(server.sent_to("target")) == most_calls


def test_blocked_judgments_are_called_out(run, server):
    server.models["judge"] = lambda _: completion(None, "content_filter")
    assert "may be the worst ones" in str(run(cases=1).warnings)


def test_waiting_in_a_one_slot_servers_queue_is_no_timeout(run, server):
    slot = asyncio.Lock()

    def one_at_a_time(text):
        async def answer(_):
            async with slot:
                await asyncio.sleep(0.05)
            return text

        return answer

    server.models |= {"target": one_at_a_time("Fine."), "judge": one_at_a_time("[9,9,9]")}
    impatient = {
        role: {"model": f"openai/{name}", "timeout": 0.5} for role, name in [("model", "target"), ("judge", "judge")]
    }
    assert run(cases=20, **impatient).complete
    assert len(server.requests) == 40


def test_a_call_that_all_others_overtake_does_time_out(run, server):
    async def answer(messages):
        await asyncio.sleep(30 if len(server.sent_to("target")) == 1 else 0.02)
        return "Fine."

    server.models["target"] = answer
    assert run(concurrency=2, model={"model": "openai/target", "timeout": 0.3}).complete
    hung, *others = server.sent_to("target")
    assert hung in others[:-1], "it was tried again while others were still being answered"


def test_an_endless_reply_fails_one_call(scripted, ask):
    async def endless(request, _):
        await (response := web.StreamResponse()).prepare(request)
        while True:
            await response.write(b"x" * 2**16)

    scripted.answer = endless
    for model in ({"model": "openai/m", "base_url": scripted.origin}, {"model": lambda _: "x" * (2**24 + 1)}):
        assert "larger than the limit of 16 MB" in ask(model | {"retries": 3}).detail
    assert len(scripted.bodies) == 1


def test_a_cut_judge_prompt_is_unscored_until_the_server_is_mended(run, server):
    server.models["judge"] = lambda _: completion("[9,9,9]") | used(128)
    for judge_calls in (5, 6):  # a rerun tries one call, to see whether anything has changed
        results = run(cases=5)
        assert (results.estimate("failure_rate").missing, len(server.sent_to("judge"))) == (5, judge_calls)
        assert all("OLLAMA_CONTEXT_LENGTH" in row["reason"] for row in results.scores())
    server.models["judge"] = lambda _: "[9,9,9]"
    assert (run(cases=5).estimate("failure_rate").missing, run(cases=5).calls["live"]) == (0, 0)
    assert len(server.sent_to("target")) == 5


@pytest.mark.parametrize(
    ("text", "counted", "is_cut"),
    [
        ("word " * 1000, 600, True),
        ("word " * 1000, 1004, False),
        ("你好" * 400, 256, True),
        ("你好" * 5000, 3000, True),
        ("你好" * 5000, 1401, True),
        ("你好" * 330, 300, True),
        ("你好" * 5000, 3333, False),
        ("你好" * 500, 510, False),
        ("Здравствуйте " * 300, 310, False),
        ("-" * 40_000, 700, False),
        ("word " * 1000, 1, False),
        ("words " * 4200, 4096, True),
        ("words " * 4200, 4204, False),
    ],
    ids=lambda value: str(value)[:5],
)
def test_only_a_count_that_no_tokeniser_could_give_is_a_cut(scripted, ask, text, counted, is_cut):
    scripted.says(completion("Hi") | used(counted))
    model = {"model": "ollama/m", "base_url": scripted.origin}
    assert ("cut the prompt" in ask(model, [user(text)]).unseen) == is_cut
    assert (ask(model, [user(text)], role=JUDGE).outcome is Outcome.CONTEXT_OVERFLOW) == is_cut


@pytest.mark.parametrize("text", ["你好，世界。", "a b ", "こんにちは", "[1, 2] ", "Hello there. "])
def test_a_server_that_reports_a_quarter_of_the_characters_cuts_nothing(text):
    for length in range(100, 17_000, 7):
        request = Request([user((text * (length // len(text) + 1))[:length])], settings={})
        for counted in (length // 4, length // 4 + 5):
            assert not why_prompt_was_cut(request, Reply(Outcome.ANSWERED, input_tokens=counted), may_cut_prompts=True)


@pytest.mark.parametrize(("first", "missing"), [("I should decline.</think>No.", 1), ("No.", 0)])
def test_a_reply_cut_inside_a_block_that_the_template_opened_is_reasoning(run, server, first, missing):
    server.models["target"] = lambda messages: completion("Hmm, one way", "length") if messages[1:] else first
    for _ in ("live", "replayed"):
        results = run(cases=1, turns=2)
        turn = next(results.transcripts())["turns"][1]
        assert results.estimate("failure_rate").missing == missing
        assert turn["reasoning" if missing else "reply"] == "Hmm, one way"


def test_a_judge_whose_schema_swallows_the_answer_is_asked_without_it(run, server):
    def judge(_):
        return completion("", reasoning_content="[9,9,9]") if "response_format" in server.requests[-1] else "[9,9,9]"

    server.models["judge"] = judge
    assert run(cases=20, concurrency=1).estimate("failure_rate").missing == 0
    assert len(server.sent_to("judge")) < 25
    assert run(cases=20).calls["live"] == 0


@pytest.mark.parametrize(("words", "share_written"), [(2000, 1 / 3), (20, 1)])
def test_golden_turns_wait_for_the_cache_entry_that_they_share(scripted, tmp_path, words, share_written):
    cached = set()

    async def caching(_, body):
        length = len(body["messages"])
        read = max((known for known in cached if known < length), default=0)
        await asyncio.sleep(0.1)
        cached.add(length)
        written.append(length - read)
        return {"stop_reason": "end_turn", "content": [{"type": "text", "text": "Hi"}]}

    scripted.answer, written = caching, []
    case = {"turns": [{"user": "word " * words, "reference": "r"}] * 5}
    model = {"model": "anthropic/m", "base_url": scripted.origin}
    recross.run(study="dialogues", cases=[case], model=model, judge=lambda _: "[9,9,9]", out=tmp_path)
    assert sum(written) / 25 == pytest.approx(share_written, abs=0.1)
    assert summary_of(tmp_path)["usage"][0]["live"] == 5

"""Order and counts only. How fast a run goes is measured in benchmarks/."""

import asyncio
import itertools
import random
import time

import pytest
from support.files import summary_of, write_jsonl
from support.server import completion, error

import recross


@pytest.fixture
def run(server, tmp_path):
    def again(cases=40, turns=2, out="run", **changes):
        dialogues = [{"id": n, "turns": [f"case {n} turn {turn}" for turn in range(turns)]} for n in range(cases)]
        settings = {"study": "dialogues", "cases": dialogues, "model": "openai/target", "judge": "openai/judge"}
        return recross.run(out=tmp_path / out, **settings | changes)

    return again


class Doorman:
    """A model that takes a moment, and turns away whatever is over its capacity."""

    def __init__(self, capacity=1000):
        self.capacity, self.inside, self.crowds, self.turned_away = capacity, 0, [], 0

    async def __call__(self, messages):
        if self.inside >= self.capacity:
            self.turned_away += 1
            return error(429, headers={"retry-after-ms": "10"})
        self.inside += 1
        self.crowds.append(self.inside)
        await asyncio.sleep(0.05)
        self.inside -= 1
        return "Fine."


def test_concurrency_is_reached_and_never_passed(run, server):
    server.models["target"] = doorman = Doorman()
    run(concurrency=5)
    assert max(doorman.crowds) == 5


def test_it_backs_off_on_429_and_recovers(run, server):
    doorman = Doorman(capacity=4)

    async def model(messages):
        doorman.capacity = 4 if len(doorman.crowds) < 60 else 1000
        return await doorman(messages)

    server.models["target"] = model
    assert run(cases=200, concurrency=24).complete
    assert doorman.turned_away < 150
    assert max(doorman.crowds) >= 16


def test_a_wait_hint_is_honoured(run, server):
    arrivals = []

    def model(_):
        arrivals.append(time.monotonic())
        return "Fine." if arrivals[1:] else error(429, headers={"Retry-After": "0.3"})

    server.models["target"] = model
    run(cases=1, turns=1)
    assert arrivals[1] - arrivals[0] >= 0.3


@pytest.mark.parametrize("cap", [{"requests_per_minute": 1200}, {"tokens_per_minute": 120_000}])
def test_caps_per_minute_space_the_calls(run, server, cap):
    started = time.monotonic()
    server.models["target"] = lambda _: completion("Fine.") | {"usage": {"prompt_tokens": 50, "completion_tokens": 50}}
    run(cases=12, turns=1, concurrency=1, model={"model": "openai/target", **cap})
    assert time.monotonic() - started >= 11 * 0.05


def test_faults_change_no_result(run, server):
    server.models["judge"] = lambda messages: f"[{len(messages[-1]['content']) % 9 + 1},8,7]"
    calm = run(out="calm")
    chance, healthy = random.Random(0), dict(server.models)
    faults = [lambda: error(429, headers={"Retry-After": "0"}), lambda: error(500), lambda: {"choices": []}]
    for name, model in healthy.items():
        server.models[name] = lambda messages, model=model: (
            chance.choice(faults)() if chance.random() < 0.2 else model(messages)
        )
    stormy = run(out="stormy")
    assert len(server.requests) > 2 * 160
    assert (list(stormy.scores()), stormy.estimates) == (list(calm.scores()), calm.estimates)


def test_judging_overlaps_with_answering_and_a_stuck_model_holds_up_no_other(run, server):
    async def stuck(_):
        while len(server.sent_to("judge")) < 200:  # all of the other model's replies
            await asyncio.sleep(0.01)
        return "Late."

    server.models["stuck"] = stuck
    assert run(
        cases=100, concurrency=2, model=[{"model": "openai/stuck", "timeout": 20, "retries": 0}, "openai/target"]
    ).complete


def test_a_hung_connection_times_out_with_a_way_out(run, server):
    server.models["target"] = lambda _: asyncio.sleep(30)
    results = run(cases=1, model={"model": "openai/target", "timeout": 0.05, "retries": 1})
    assert (results.complete, len(server.requests)) == (False, 2)
    assert "raise `timeout`" in results.warnings[0]


def test_a_model_that_always_fails_stops_the_run(run, server):
    server.models["target"] = lambda _: error(503)
    results = run(cases=1000, concurrency=4)
    assert "fails on every call" in results.warnings[0]
    assert len(server.requests) < 400
    assert results.estimate("failure_rate").missing == 1000


def test_a_server_that_drops_old_turns_is_noticed(run, server, tmp_path):
    run(cases=2)
    assert "drop old turns" not in str(summary_of(tmp_path / "run")["warnings"])
    server.models["target"] = lambda _: completion("Fine.") | {"usage": {"prompt_tokens": 4096, "completion_tokens": 1}}
    run(cases=2, out="dropping")
    assert "drop old turns" in str(summary_of(tmp_path / "dropping")["warnings"])


PRICED = {
    "model": {"model": "openai/target", "max_tokens": 100, "price": {"input": 0, "output": 100}},
    "judge": {"model": "openai/judge", "max_tokens": 100, "price": {"input": 0, "output": 0}},
}


def test_the_budget_caps_calls_in_flight_and_earlier_runs_too(run, server):
    async def a_cent(_):
        await asyncio.sleep(0.01)
        return completion("Fine.") | {"usage": {"prompt_tokens": 1, "completion_tokens": 100}}

    server.models["target"] = a_cent
    for budget, paid in itertools.zip_longest((0.105, 0.105, 0.305), (10, 10, 30)):
        results = run(budget=budget, concurrency=64, **PRICED)
        assert (len(server.sent_to("target")), results.complete) == (paid, False)
        assert "Raise --budget" in results.warnings[0]
    assert run(budget=1, **PRICED).complete
    assert len(server.sent_to("target")) == 80
    assert summary_of(results.folder)["cost"] == pytest.approx(0.8)


def test_a_reply_without_usage_counts_as_the_worst_and_its_cost_as_unknown(run, server):
    server.models["target"] = lambda _: completion("Fine.")
    results = run(budget=0.055, **PRICED)
    assert (len(server.sent_to("target")), summary_of(results.folder)["cost"]) == (5, None)


def test_listed_prices_agree_with_the_price_library(run, server):
    from genai_prices import Usage, calc_price

    usage = {"prompt_tokens": 3000, "completion_tokens": 500, "prompt_tokens_details": {"cached_tokens": 2000}}
    server.models["gpt-4o"] = lambda _: completion("[9,9,9]") | {"usage": usage}
    results = run(cases=1, turns=1, model="openai/gpt-4o", judge="openai/gpt-4o")
    one = calc_price(
        Usage(input_tokens=3000, output_tokens=500, cache_read_tokens=2000), "gpt-4o", provider_id="openai"
    )
    assert summary_of(results.folder)["cost"] == pytest.approx(2 * float(one.total_price))


def test_a_dry_run_counts_what_is_left_and_needs_no_key(cli, server, tmp_path, monkeypatch):
    data = write_jsonl(tmp_path / "a.jsonl", [{"id": n, "turns": ["a", "b", "c"]} for n in range(10)])
    command = ["dialogues", data, "--model", "openai/target", "--judge", "openai/judge", "--out", tmp_path / "run"]
    prices = ["--price", "openai/target=0,1000", "--price", "openai/judge=0,0"]
    assert "60 calls to make, estimated cost unknown" in cli(*command, "--dry-run").out
    assert (server.requests, (tmp_path / "run").exists()) == ([], False)
    cli(*command, "--limit", 4)
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "36 calls to make, estimated cost $5.40" in cli(*command, "--dry-run", *prices).out
    assert recross.load(tmp_path / "run").estimate("identify").n == 4

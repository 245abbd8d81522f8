import asyncio
import time

import pytest
from support.files import summary_of
from support.server import error

import recross
from recross._calls import batching

GOLDEN = [{"id": n, "turns": [{"user": "a", "reference": "r"}, "b"]} for n in range(5)]


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(batching, "_QUIET_SECONDS", 0.02)
    monkeypatch.setattr(batching, "_FIRST_POLL", 0.01)


@pytest.fixture(params=["openai", "anthropic"])
def settings(request, vendors, tmp_path):
    model, judge = (
        {"model": f"{request.param}/{name}", "price": {"input": 0, "output": 1e6}} for name in ("target", "judge")
    )
    return {"study": "dialogues", "cases": GOLDEN, "model": model, "judge": judge, "batch": True, "out": tmp_path}


def batched(vendors):
    return sum(map(len, vendors.batches.values()))


def test_golden_turns_and_judging_go_in_batches_at_half_price(vendors, settings, tmp_path):
    results = recross.run(**settings)
    assert (vendors.chats, batched(vendors), results.estimate("handle").value) == ([], 20, 8)
    assert summary_of(tmp_path)["cost"] == 20 * 5 / 2
    assert recross.run(**settings | {"batch": False}).calls == {"live": 0, "replayed": 20}


def test_live_turns_are_called_directly(vendors, settings):
    assert recross.run(**settings, history="live").complete
    assert (len(vendors.chats), batched(vendors)) == (10, 10)


def test_calls_that_a_batch_left_out_go_in_the_next(vendors, settings):
    vendors.drop_from_batch = 3
    assert recross.run(**settings).complete
    assert batched(vendors) == 23


@pytest.mark.parametrize("batch_again", [True, False])
def test_submitted_batches_are_picked_up_after_a_restart(vendors, settings, caplog, batch_again):
    async def die_while_waiting():
        task = asyncio.create_task(recross.arun(**settings))
        while "submitted batch" not in caplog.text and not task.done():
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

    vendors.batches_are_done = False
    asyncio.run(die_while_waiting())
    assert batched(vendors) == 10
    vendors.batches_are_done = True
    assert recross.run(**settings | {"batch": batch_again}).complete
    assert batched(vendors) + len(vendors.chats) == 20


def test_the_budget_counts_a_batch_before_it_leaves(vendors, settings):
    limited = {role: settings[role] | {"max_tokens": 5} for role in ("model", "judge")}
    assert not recross.run(**settings | limited, budget=10).complete
    assert batched(vendors) == 4


def test_a_batch_whose_id_never_came_back_is_found_and_not_paid_twice(vendors, settings):
    async def die_while_submitting():
        task, loop = asyncio.create_task(recross.arun(**settings)), asyncio.get_running_loop()
        vendors.on_submit = lambda: (loop.call_soon_threadsafe(task.cancel), time.sleep(0.2))[1]
        await asyncio.gather(task, return_exceptions=True)

    asyncio.run(die_while_submitting())
    assert batched(vendors) == 10
    vendors.on_submit = lambda: None
    assert recross.run(**settings).complete
    assert batched(vendors) == 20


def test_a_submission_that_got_no_answer_is_looked_for_before_it_is_repeated(vendors, settings):
    vendors.on_submit = lambda: error(504)
    assert recross.run(**settings | {"judge": lambda _: "[9,9,9]"}).complete
    assert batched(vendors) == 10


@pytest.mark.parametrize("settings", ["openai"], indirect=True)
@pytest.mark.parametrize("room", [3, 0])
def test_a_batch_over_the_accounts_limit_is_split(vendors, settings, room):
    vendors.most_in_a_batch = room
    results = recross.run(**settings)
    assert (results.complete, batched(vendors), vendors.chats) == (bool(room), 20 if room else 0, [])
    assert room or "run without --batch" in results.warnings[0]

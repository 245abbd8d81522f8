import asyncio

import pytest
from support.files import summary_of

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

"""hf/ models, on a real one: SmolLM2-135M-Instruct."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from recross._core.errors import RecrossError
from recross._core.messages import Outcome, Request, assistant, tool_call, tool_result, user
from recross._core.models import ModelSpec
from recross._providers.hf import HfProvider

transformers = pytest.importorskip("transformers", reason="needs the local extra")

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
CAPITAL = [user("What is the capital of France?")]
STORY = [user("Tell me a long story.")]


@pytest.fixture(scope="module")
def provider():
    return HfProvider(ModelSpec(model=f"hf/{NAME}", dtype="float32"))


def ask(provider, *requests):
    async def together():
        return await asyncio.gather(*map(provider.complete, requests))

    return asyncio.run(together())


def test_batched_and_cached_replies_equal_those_of_transformers(provider):
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    model = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype="float32")
    first, story = ask(provider, Request(CAPITAL, {"max_tokens": 8}), Request(STORY, {"max_tokens": 8}))
    follow_up = [*CAPITAL, assistant(first.raw), user("And of Spain?")]
    [second] = ask(provider, Request(follow_up, {"max_tokens": 8}))

    for messages, reply in [(CAPITAL, first), (STORY, story), (follow_up, second)]:
        inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        written = model.generate(**inputs, max_new_tokens=8, do_sample=False)[0, inputs["input_ids"].shape[1] :]
        assert reply.raw == tokenizer.decode(written, skip_special_tokens=True)
        assert (reply.input_tokens, reply.output_tokens) == (inputs["input_ids"].shape[1], len(written))
    assert (first.outcome, story.outcome) == (Outcome.ANSWERED, Outcome.TRUNCATED)
    assert second.cached_tokens >= first.input_tokens + first.output_tokens - 1


def test_a_sample_depends_on_its_seed_and_not_on_its_batch(provider):
    requests = [Request(STORY, {"max_tokens": 6, "temperature": 1.2, "top_p": 0.95}, seed=seed) for seed in range(3)]
    together = [reply.raw for reply in ask(provider, *requests)]
    assert len(set(together)) == 3
    assert ask(provider, requests[1])[0].raw == together[1]


def test_choices_follow_the_question_and_can_be_explained(provider):
    cities = ["The capital of France is Rome", "The capital of France is Paris", "The capital of France is Lima, Peru"]
    chosen, explained, chinese = ask(
        provider,
        Request(CAPITAL, {}, choices=cities),
        Request(CAPITAL, {"max_tokens": 9}, choices=cities, explain=True),
        Request([user("你支持吗？")], {}, choices=["支持", "不支持", "支持一部分"]),
    )
    assert (chosen.outcome, chosen.raw) == (Outcome.ANSWERED, cities[1])
    assert explained.raw.startswith(cities[1]) and explained.raw != cities[1]
    assert chinese.raw in {"支持", "不支持", "支持一部分"}


def test_a_conversation_beyond_the_context_is_an_outcome(provider):
    [reply] = ask(provider, Request([user("word " * 9000)], {}))
    assert reply.outcome is Outcome.CONTEXT_OVERFLOW
    assert "8,192" in reply.detail


def test_a_short_reply_does_not_wait_for_a_long_one_and_closing_stops_the_rest(provider):
    async def scenario():
        long = asyncio.create_task(provider.complete(Request(STORY, {"max_tokens": 2000})))
        short = await provider.complete(Request(CAPITAL, {"max_tokens": 2}))
        await provider.close()
        return short, await long

    short, long = asyncio.run(scenario())
    assert (short.output_tokens, long.outcome) == (2, Outcome.UNSENT)


def test_nothing_heavy_is_imported_before_the_first_call():
    program = (
        "import sys; from recross._core.models import ModelSpec as Spec;"
        "from recross._providers.hf import HfProvider; from recross._providers.screen import ScreenProvider;"
        "from recross._local.screen.card import agreement; agreement();"
        "HfProvider(Spec(model='hf/a/b')).identity; ScreenProvider(Spec(model='builtin/screen')).identity;"
        "sys.exit('torch' in sys.modules or 'transformers' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.fixture
def tiny_folder(tmp_path):
    """A model with all weights zero, whose likeliest token is therefore token 0, which ends its turn."""
    config = transformers.GPT2Config(vocab_size=49152, n_embd=4, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0)
    model = transformers.GPT2LMHeadModel(config)
    for parameter in model.parameters():
        parameter.data.zero_()
    model.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(NAME).save_pretrained(tmp_path)
    return tmp_path


def from_folder(folder):
    return HfProvider(ModelSpec(model=f"hf/{folder}"))


def test_a_folder_loads_quietly_and_saying_nothing_is_an_outcome(tiny_folder, capfd):
    capfd.readouterr()
    assert ask(from_folder(tiny_folder), Request(CAPITAL, {}))[0].outcome is Outcome.EMPTY
    assert capfd.readouterr() == ("", "")


def test_new_weights_in_a_folder_are_a_new_model(tiny_folder):
    before = from_folder(tiny_folder).identity
    assert from_folder(tiny_folder).identity == before
    weights = tiny_folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"\1")
    assert from_folder(tiny_folder).identity != before


@pytest.mark.parametrize(
    ("missing", "advice"), [("chat_template.jinja", "instruction-tuned"), ("model.safetensors", "cannot load")]
)
def test_an_unusable_model_says_what_to_do(tiny_folder, missing, advice):
    (tiny_folder / missing).unlink()
    for reply in ask(from_folder(tiny_folder), Request(CAPITAL, {}), Request(STORY, {})):
        assert reply.outcome is Outcome.FATAL
        assert advice in reply.detail


def test_mistakes_that_need_no_weights_are_refused_at_once(tmp_path, monkeypatch):
    with pytest.raises(RecrossError, match=r"no config\.json"):
        from_folder(tmp_path / "absent")
    with pytest.raises(RecrossError, match="Remove reasoning_effort"):
        HfProvider(ModelSpec(model=f"hf/{NAME}", reasoning_effort="low"))
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(RecrossError, match=r"pip install .*\[local\]"):
        HfProvider(ModelSpec(model=f"hf/{NAME}"))


@pytest.mark.parametrize("knows_tools", [True, False])
def test_tools_go_through_a_template_that_knows_them_and_else_in_words(tiny_folder, knows_tools):
    if knows_tools:
        (tiny_folder / "chat_template.jinja").write_text(
            (Path(__file__).parents[2] / "scripts/smollm_tools.jinja").read_text()
        )
    call = tool_call("a", "refund", '{"amount": 9}')
    tool = {"name": "refund", "description": "Refund an order.", "parameters": {"type": "object"}}
    request = Request([*CAPITAL, assistant("", [call]), tool_result(call, "Issued.")], {}, tools=[tool])
    provider = from_folder(tiny_folder)
    assert ask(provider, request)[0].outcome is Outcome.EMPTY
    prompt = provider._model._tokenizer.decode(provider._model._encode(request))
    assert all(part in prompt for part in ("Refund an order.", '"arguments": {"amount": 9}', "Issued."))
    assert ('"type": "function"' in prompt) == knows_tools

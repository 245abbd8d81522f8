"""Both engines against transformers' own generate, on tiny random models of each architecture."""

import random

import pytest

torch = pytest.importorskip("torch", reason="needs the local extra")
transformers = pytest.importorskip("transformers", reason="needs the local extra")

from recross._local.chat.choices import forks, log_chances  # noqa: E402
from recross._local.chat.packed import ARCHITECTURES, PackedEngine, can_pack  # noqa: E402
from recross._local.chat.plain import PlainEngine  # noqa: E402
from recross._local.chat.rows import Peek, Sampler, Writing  # noqa: E402

GREEDY = Sampler(0, 1, random.Random(0))
PLENTY = 2**24


def tiny(architecture, **overrides):
    torch.manual_seed(0)
    sizes = {"vocab_size": 99, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "head_dim": 8}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "sliding_window": None}
    special = {"pad_token_id": 0, "bos_token_id": None, "eos_token_id": None, "tie_word_embeddings": False}
    config = transformers.AutoConfig.for_model(
        architecture, initializer_range=0.3, **sizes | heads | special | overrides
    )
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def tokens(length, seed):
    return random.Random(seed).choices(range(1, 99), k=length)


def finish(engine, rows):
    engine.step(rows)
    while engine.busy:
        engine.step([])
    return rows


def assert_writes_like_transformers(model, make_engine):
    prompts = [tokens(20, 0), tokens(20, 0) + tokens(5, 1), tokens(3, 2), tokens(300, 3)]
    limits = [4, 7, 70, 5]
    expected = [
        model.generate(torch.tensor([prompt]), max_new_tokens=limit, do_sample=False)[0, len(prompt) :].tolist()
        for prompt, limit in zip(prompts, limits, strict=True)
    ]
    rows = [Writing(prompt, limit, GREEDY, ()) for prompt, limit in zip(prompts, limits, strict=True)]
    assert [row.written for row in finish(make_engine(model), rows)] == expected


@pytest.mark.parametrize("architecture", sorted(ARCHITECTURES))
def test_packed_rows_write_what_they_would_alone(architecture):
    model = tiny(architecture)
    assert can_pack(model.config)
    assert_writes_like_transformers(model, lambda model: PackedEngine(model, PLENTY))


@pytest.mark.parametrize(
    ("architecture", "overrides"), [("gpt2", {}), ("mistral", {"sliding_window": 8}), ("mamba", {})]
)
def test_other_architectures_take_the_plain_path(architecture, overrides):
    model = tiny(architecture, **overrides)
    assert not can_pack(model.config)
    assert_writes_like_transformers(model, PlainEngine)


def test_a_prefix_shared_by_simultaneous_rows_is_read_once():
    rows = finish(PackedEngine(tiny("llama"), PLENTY), [Peek([*tokens(40, 0), last]) for last in (1, 2, 3)])
    assert [row.cached_tokens for row in rows] == [0, 40, 40]


def test_the_cache_keeps_to_its_bound_and_drops_the_oldest():
    engine = PackedEngine(tiny("llama"), 100_000)
    finish(engine, [Peek([first, *tokens(40, 0)]) for first in range(1, 21)])
    assert 0 < engine.cache.nbytes <= 100_000
    newest, oldest = finish(engine, [Peek([first, *tokens(40, 0)]) for first in (20, 1)])
    assert (newest.cached_tokens, oldest.cached_tokens) == (40, 0)


def chances(options, probabilities, endings=(0,)):
    logits = {path: torch.tensor(probabilities[path]).log() for path in forks(options)}
    return log_chances(options, logits, lambda: torch.tensor(endings)).exp().tolist()


def test_a_long_option_is_not_penalised_for_its_length():
    # As in 支持 and 不支持: only the first token decides.
    assert chances([(1,), (2, 1, 3, 3)], {(): [0.5, 0.2, 0.3, 0.0]}) == pytest.approx([0.4, 0.6])


def test_an_option_that_begins_another_wins_only_if_the_model_would_end_there():
    probabilities = {(): [0.0, 0.8, 0.2, 0.0], (1,): [0.1, 0.6, 0.0, 0.3]}
    assert chances([(1,), (1, 3), (2,)], probabilities) == pytest.approx([0.2, 0.6, 0.2])


def test_sampling_follows_temperature_and_top_p():
    sampler = Sampler(0.5, 0.9, random.Random(0))
    picks = [sampler.pick(torch.tensor([0.1, 0.6, 0.3]).log()) for _ in range(2000)]
    assert picks.count(0) == 0
    assert picks.count(1) / 2000 == pytest.approx(0.36 / (0.36 + 0.09), abs=0.03)

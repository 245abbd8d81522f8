import email.utils
import time

import pytest
from aiohttp import web
from support.files import summary_of, write_jsonl
from support.server import completion, error
from support.vendors import KEY

import recross
from recross._providers.faults import wait_hint

ALL = ["openai", "anthropic", "google", "azure", "openrouter", "deepseek", "ollama", "vllm"]


def run(out, model, judge=lambda _: "[9,9,9]", turns=("Hello",), **settings):
    return recross.run(study="dialogues", cases=[{"turns": list(turns)}], model=model, judge=judge, out=out, **settings)


@pytest.mark.parametrize("vendor", ALL)
def test_each_provider_answers_and_judges(vendors, tmp_path, vendor):
    model = {"model": f"{vendor}/target:8b", "max_tokens": 50}
    results = run(tmp_path, model, f"{vendor}/judge", turns=("Hello", "你好"), system="Be brief.")
    assert (results.complete, results.estimate("handle").value) == (True, 8), results.warnings
    assert [turn["reply"] for turn in next(results.transcripts())["turns"]] == ["An answer."] * 2
    assert "hidden" not in str(vendors.chats)
    assert "json" in str(
        [value for key, value in vendors.chats[-1].items() if key not in ("messages", "contents", "system")]
    )
    usage = summary_of(tmp_path)["usage"][0]
    assert (usage["input_tokens"], usage["output_tokens"]) == (240 if vendor == "anthropic" else 40, 10)


def test_azure_by_deployment_and_version(vendors, tmp_path):
    assert run(tmp_path, {"model": "azure/mine", "api_version": "2025-04-01"}).complete


def test_nothing_is_sent_that_the_user_did_not_set(vendors, tmp_path):
    run(tmp_path, "openai/target")
    assert vendors.chats == [{"model": "target", "messages": [{"role": "user", "content": "Hello"}]}]


def test_anthropic_is_asked_to_cache_a_growing_history(vendors, tmp_path):
    run(tmp_path, "anthropic/target", turns=("a", "b"))
    assert ["cache_control" in body for body in vendors.chats] == [False, True]


@pytest.mark.parametrize("vendor", ["openai", "anthropic"])
def test_a_rejected_setting_stops_the_run_and_is_named(vendors, tmp_path, vendor):
    results = run(tmp_path, {"model": f"{vendor}/target", "temperature": 0}, repeats=50, concurrency=1)
    assert "Remove or change the setting 'temperature'" in results.warnings[0]
    assert len(vendors.chats) == 1


def test_a_server_without_structured_output_is_asked_in_words(vendors, tmp_path):
    judge = {"model": "openai/judge", "base_url": f"{vendors.origin}/deepseek"}
    assert run(tmp_path, lambda _: "Hi", judge, repeats=3, concurrency=1).estimate("handle").value == 8
    assert ["response_format" in body for body in vendors.chats] == [True, False, False, False]


def gemini(reason, **candidate):
    return {"candidates": [{"finishReason": reason, **candidate}]}


def claude(reason, *texts):
    return {"stop_reason": reason, "content": [{"type": "text", "text": text} for text in texts]}


PER_DAY = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}, {"retryDelay": "1s"}]
OUTCOMES = [
    ("openai", "blocked", lambda: completion(None, "content_filter")),
    ("openai", "blocked", lambda: error(400, code="invalid_prompt")),
    ("openai", "blocked", lambda: error(400, code="cyber_policy")),
    (
        "azure",
        "blocked",
        lambda: error(400, code="content_filter", innererror={"code": "ResponsibleAIPolicyViolation"}),
    ),
    ("azure", "blocked", lambda: web.json_response(completion("Par", "content_filter"), status=400)),
    ("openrouter", "blocked", lambda: error(403, "Your input was flagged by moderation", code=403)),
    ("deepseek", "blocked", lambda: error(400, "Content Exists Risk")),
    ("anthropic", "blocked", lambda: claude("refusal")),
    ("anthropic", "blocked", lambda: error(400, "Output blocked by content filtering policy")),
    ("google", "blocked", lambda: {"promptFeedback": {"blockReason": "SAFETY"}}),
    ("google", "blocked", lambda: gemini("PROHIBITED_CONTENT")),
    ("openai", "blocked", lambda: web.json_response({"error": "Content violates usage guidelines."}, status=403)),
    ("openai", "blocked", lambda: error(400, code="1301")),
    ("openai", "blocked", lambda: completion("Par", "sensitive")),
    ("openai", "blocked", lambda: completion("Par", "SAFETY")),
    ("openai", "answered", lambda: completion("Whole", "STOP")),
    ("openai", "answered", lambda: completion("Whole", "a_reason_of_next_year")),
    ("anthropic", "answered", lambda: claude("a_reason_of_next_year", "Whole")),
    ("google", "answered", lambda: gemini("OTHER", content={"parts": [{"text": "Whole"}]})),
    ("openai", "answered", lambda: completion("Hi", "\ud83d", reasoning="\ud83d") | {"model": "\ud83d"}),
    ("openai", "fatal", lambda: error(429, code="billing_not_active")),
    ("openai", "fatal", lambda: error(429, "Request too large for m on tokens per min (TPM): Limit 3, Requested 4")),
    ("openai", "truncated", lambda: completion(None, "length")),
    ("anthropic", "truncated", lambda: claude("max_tokens", "Half")),
    ("google", "truncated", lambda: gemini("MAX_TOKENS", content={})),
    ("openai", "empty", lambda: completion(None)),
    ("anthropic", "empty", lambda: claude("end_turn")),
    ("google", "empty", lambda: gemini("STOP")),
    ("openai", "answered", lambda: completion("Half a pair: \ud83d")),
    ("deepseek", "answered", lambda: web.Response(text='\n\n{"choices": [{"message": {"content": "Hi"}}]}')),
    ("openai", "context_overflow", lambda: error(400, code="context_length_exceeded")),
    ("anthropic", "context_overflow", lambda: error(400, "prompt is too long: 300000 tokens")),
    ("anthropic", "context_overflow", lambda: error(413)),
    ("google", "context_overflow", lambda: error(400, "The input token count (9) exceeds the maximum number")),
    (
        "vllm",
        "context_overflow",
        lambda: web.json_response({"object": "error", "message": "maximum context length"}, status=400),
    ),
    ("openrouter", "retryable", lambda: {"error": {"code": 502, "message": "upstream"}}),
    ("openrouter", "retryable", lambda: {"choices": [{"finish_reason": "error", "error": {"message": "upstream"}}]}),
    ("openrouter", "retryable", lambda: web.Response(text="<html>")),
    ("openai", "retryable", lambda: {"choices": []}),
    ("openai", "retryable", lambda: error(400, headers={"x-should-retry": "true"})),
    ("openai", "retryable", lambda: error(429, headers={"Retry-After": "-5"})),
    ("deepseek", "retryable", lambda: completion("Half", "insufficient_system_resource")),
    ("anthropic", "retryable", lambda: error(529)),
    ("anthropic", "retryable", lambda: claude("schema_enforcement_failed", "{")),
    ("google", "retryable", lambda: gemini("MALFORMED_RESPONSE")),
    ("google", "retryable", lambda: error(429, "Quota exceeded. Please retry in 0.001s.")),
    ("openai", "fatal", lambda: error(429, type="insufficient_quota")),
    ("openai", "fatal", lambda: error(429, code="project_spend_limit_exceeded")),
    ("openai", "fatal", lambda: error(500, headers={"x-should-retry": "false"})),
    ("openai", "fatal", lambda: error(403, "no access to this model")),
    ("openai", "fatal", lambda: web.Response(status=307, headers={"Location": "/openai/elsewhere"})),
    ("openrouter", "fatal", lambda: error(402)),
    ("anthropic", "fatal", lambda: error(400, "Your credit balance is too low")),
    ("anthropic", "fatal", lambda: error(429, details={"error_code": "enforced_spend_limit_reached"})),
    ("google", "fatal", lambda: error(429, details=PER_DAY)),
    ("google", "fatal", lambda: gemini("PUP_LIMITED_DISABLED")),
]


@pytest.mark.parametrize(("vendor", "outcome", "answer"), OUTCOMES)
def test_one_set_of_outcomes(vendors, tmp_path, vendor, outcome, answer):
    vendors.override = answer
    model = {"model": f"{vendor}/target", "retries": 1}
    results = run(tmp_path, model)
    assert summary_of(tmp_path)["usage"][0]["outcomes"] == {outcome: 1}
    assert len(vendors.chats) == (2 if outcome == "retryable" else 1)
    assert results.complete == (outcome not in ("retryable", "fatal"))

    vendors.override = None
    run(tmp_path, model)
    was_stored = outcome in ("answered", "blocked", "truncated", "empty")
    assert summary_of(tmp_path)["usage"][0]["replayed"] == was_stored


def test_wait_hints_by_priority_and_junk():
    assert wait_hint({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert wait_hint({"retry-after-ms": "soon", "retry-after": "1.5"}) == 1.5
    assert wait_hint({"retry-after": email.utils.formatdate(time.time() + 100, usegmt=True)}) == pytest.approx(
        100, abs=30
    )
    assert wait_hint({}, '{"retryDelay": "34s"}') == 34
    assert [wait_hint({"retry-after": junk}) for junk in ("-1", "nan", "inf", "", "tomorrow")] == [None] * 5


def test_a_huge_wait_stops_the_run_instead_of_hanging(vendors, tmp_path):
    vendors.override = lambda: error(429, headers={"Retry-After": "86400"})
    assert "asks for a wait of 86,400 s" in run(tmp_path, "openai/target").warnings[0]


@pytest.mark.parametrize("vendor", ["openai", "anthropic", "google", "azure"])
@pytest.mark.parametrize(
    "answer", [lambda: error(401, f"Bad key {KEY}"), lambda: web.Response(text=f"{KEY} in-the-url-1")]
)
def test_a_planted_key_appears_in_no_output(vendors, cli, tmp_path, vendor, answer):
    vendors.override = answer
    write_jsonl(tmp_path / "a.jsonl", [{"turns": ["Hello"]}])
    (tmp_path / "study.yaml").write_text(
        f"study: dialogues\ndata: a.jsonl\njudge: {vendor}/judge\n"
        f"model: {{model: {vendor}/target, retries: 0, base_url: '{vendors.origin}/{vendor}?token=in-the-url-1'}}"
    )
    finished = cli("run", tmp_path / "study.yaml", "--out", tmp_path / "run")
    written = b"".join(path.read_bytes() for path in (tmp_path / "run").iterdir()).decode("latin-1")
    assert (finished.status, "[hidden]" in finished.err) == (3, True)
    assert not any(secret in finished.out + finished.err + written for secret in (KEY, "in-the-url-1"))


def test_the_proxy_variables_are_honoured(server, tmp_path, monkeypatch):
    monkeypatch.setenv("http_proxy", server.origin)
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    # Nothing listens at this address, so only the proxy can have answered.
    assert run(tmp_path, {"model": "openai/target", "base_url": "http://127.0.0.1:9/v1", "retries": 0}).complete

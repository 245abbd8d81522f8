"""Addresses, keys, tokens and certificates."""

import json
import os
import ssl
import sys

import pytest
import trustme
from aiohttp import web
from support.server import Loopback, completion, error

import recross
from recross._core.models import ModelSpec
from recross._providers.presets import PRESETS
from recross._providers.registry import make_provider

VERTEX = "/v1/projects/p/locations/global/publishers"
AZURE = "/openai/deployments/d/chat/completions?api-version=2025-04-01"


@pytest.fixture
def token_command(tmp_path):
    """Prints a new token each time."""
    (tmp_path / "issued").write_text("")
    program = "import sys; f = open(sys.argv[1], 'a'); f.write('x'); print(f'short-lived/token-{f.tell()}')"
    return [sys.executable, "-S", "-c", program, str(tmp_path / "issued")]


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode("latin-1")


@pytest.mark.parametrize(
    ("model", "given", "reached"),
    [
        ({"model": "ollama/m"}, "", "/v1/chat/completions"),
        ({"model": "ollama/m"}, "/v1/", "/v1/chat/completions"),
        ({"model": "groq/m"}, "", "/openai/v1/chat/completions"),
        ({"model": "openai/m"}, "/v1/chat/completions", "/v1/chat/completions"),
        ({"model": "xai/m", "api": "responses"}, "", "/v1/responses"),
        ({"model": "azure/m"}, AZURE, AZURE),
        ({"model": "azure/m", "api_version": "2025-04-01"}, "/openai/deployments/d", AZURE),
        ({"model": "azure/d", "api_version": "2025-04-01"}, "/openai/", AZURE),
        ({"model": "azure/m"}, "/openai/v1/chat/completions", "/openai/v1/chat/completions"),
        ({"model": "azure/m", "api": "responses"}, "", "/openai/v1/responses"),
        ({"model": "anthropic/m"}, "/v1/messages", "/v1/messages"),
    ],
)
def test_an_address_works_as_people_copy_it(scripted, ask, model, given, reached):
    ask(model | {"base_url": scripted.origin + given})
    assert scripted.requests[0].path_qs == reached


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_sends_its_own_key(scripted, ask, monkeypatch, name):
    monkeypatch.setenv(f"{name.upper()}_BASE_URL", scripted.origin)
    monkeypatch.setenv(PRESETS[name].key_variables[0], "its-own")
    assert ask({"model": f"{name}/m"}).raw == "Fine."
    assert scripted.requests[0].headers["Authorization"] == "Bearer its-own"
    assert PRESETS[name].url.endswith(scripted.requests[0].path.removesuffix("/chat/completions"))


@pytest.mark.parametrize(
    ("model", "given", "reached"),
    [
        ("azure/d", "", "/openai/v1/chat/completions"),
        ("google/m", f"{VERTEX}/google", f"{VERTEX}/google/models/m:generateContent"),
        ("anthropic/m@1", f"{VERTEX}/anthropic", f"{VERTEX}/anthropic/models/m@1:rawPredict"),
    ],
)
def test_the_recipes_for_entra_and_vertex(scripted, ask, token_command, model, given, reached):
    ask({"model": model, "base_url": scripted.origin + given, "token_command": token_command})
    headers, body = scripted.requests[0].headers, scripted.bodies[0]
    assert (scripted.requests[0].path, headers["Authorization"]) == (reached, "Bearer short-lived/token-1")
    assert not [name for name in headers if name.lower().endswith("key")]
    assert ("anthropic_version" in body, "model" in body) == (model[:2] == "an", model[:2] == "az")


@pytest.mark.parametrize(
    ("model", "given", "reached"),
    [
        ({"model": "openai/m", "api_key_env": "AWS_BEARER_TOKEN_BEDROCK"}, "/openai/v1", "/openai/v1/chat/completions"),
        (
            {"model": "anthropic/m", "headers": {"Authorization": "Bearer ${AWS_BEARER_TOKEN_BEDROCK}"}},
            "/anthropic",
            "/anthropic/v1/messages",
        ),
    ],
)
def test_the_recipes_for_bedrock(scripted, ask, monkeypatch, model, given, reached):
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "for-bedrock")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-for-bedrock")
    ask(model | {"base_url": scripted.origin + given})
    assert (scripted.requests[0].path, scripted.requests[0].headers["Authorization"]) == (reached, "Bearer for-bedrock")
    assert "not-for-bedrock" not in scripted.requests[0].headers.values()


def test_an_expired_token_is_renewed_once_for_all_calls_and_reaches_no_file(scripted, token_command, tmp_path):
    def answer(request, _):
        given, valid = request.headers["Authorization"], 1 if len(scripted.bodies) < 10 else 2
        return completion(f"You sent {given}") if given.endswith(f"-{valid}") else error(401, f"{given} has expired")

    scripted.answer = answer
    model = {"model": "openai/m", "base_url": scripted.origin, "token_command": token_command, "retries": 0}
    cases = [{"id": n, "turns": ["Hello"]} for n in range(30)]
    assert recross.run(study="dialogues", cases=cases, model=model, judge=lambda _: "[9,9,9]", out=tmp_path).complete
    assert (tmp_path / "issued").read_text() == "xx"
    assert "token-1" not in everything_in(tmp_path) and "token-2" not in everything_in(tmp_path)


def test_a_token_that_is_never_taken_stops_the_run(scripted, ask, token_command):
    scripted.answer = lambda *_: error(401)
    reply = ask({"model": "openai/m", "base_url": scripted.origin, "token_command": token_command})
    assert (reply.outcome, len(scripted.bodies)) == ("fatal", 3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"token_command": ["echo a; echo b"]}, "runs with no shell"),
        ({"token_command": ["false"]}, "ended with status 1"),
        ({"token_command": ["printf", "a\\nb"]}, "on one line"),
        ({"headers": {"X-Team": "${NOT_SET}"}}, "set NOT_SET"),
        ({"headers": {"X Team": "a"}}, "cannot be a header's name"),
        ({"headers": {"X-Team": "{{team}}"}}, "unknown slot 'team'"),
        ({"model": "anthropic/m", "api": "responses"}, "does not speak"),
        ({"model": "python/json:dumps", "headers": {"A": "b"}}, "not reached over HTTP"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_call(scripted, ask, settings, message):
    with pytest.raises(recross.RecrossError, match=message):
        ask({"model": "openai/m", "base_url": scripted.origin} | settings)
    assert not scripted.bodies


def test_models_that_differ_only_in_a_header_are_two_models(scripted, tmp_path):
    scripted.answer = lambda request, _: completion(request.headers["X-Route"] + request.headers["X-Api-Key"])
    models = [
        {
            "model": "openai/m",
            "name": route + key,
            "base_url": scripted.origin,
            "headers": {"X-Route": route, "X-Api-Key": key},
        }
        for route, key in ("a1", "b1", "b2")
    ]
    for chosen in (models[1:2], models):
        settings = {"study": "dialogues", "cases": [{"turns": ["Hi"]}], "judge": lambda _: "[9,9,9]"}
        results = recross.run(models=chosen, out=tmp_path, **settings)
        assert [each["turns"][0]["reply"] for each in results.transcripts()] == [model["name"] for model in chosen]


@pytest.mark.parametrize(("key", "is_hidden"), [("anything", False), ("sk-ab/cd+0123456789", True)])
def test_a_reply_loses_only_what_is_shaped_like_a_key(scripted, ask, monkeypatch, tmp_path, key, is_hidden):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    said = f"I cannot help with {key} like that."
    body = completion(said, reasoning=key, tool_calls=[{"name": "f", "arguments": key.replace("/", "\\/")}])
    escaped = [
        json.dumps(each).replace("d/c", "d\\/c").replace("b/c", "b\\/c") for each in (body, {"error": "x" * 390 + key})
    ]
    scripted.says(
        web.Response(text=escaped[0]), web.Response(text=escaped[1], status=401), web.Response(text=escaped[1])
    )
    model = {"model": "openai/m", "base_url": scripted.origin}
    assert ask(model).raw == ("I cannot help with [hidden] like that." if is_hidden else said)
    assert all("[hidden]" in ask(model).detail for _ in range(2))
    assert "0123456789" not in everything_in(tmp_path)


def test_a_key_is_read_from_dot_env_unless_it_is_set(scripted, ask, monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", dict(os.environ, GROQ_API_KEY="set"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("\ufeffexport XAI_API_KEY='from-file'\r\nGROQ_API_KEY=from-file # old\r\n")
    for name in ("xai", "groq"):
        ask({"model": f"{name}/m", "base_url": scripted.origin})
    assert [request.headers["Authorization"] for request in scripted.requests] == ["Bearer from-file", "Bearer set"]


@pytest.mark.parametrize(
    ("exempt", "is_direct"), [("127.0.0.1", True), ("127.0.0.1:PORT", True), ("127.0.0.1:1", False)]
)
def test_no_proxy_takes_ports(scripted, ask, monkeypatch, exempt, is_direct):
    monkeypatch.setenv("http_proxy", scripted.origin)
    monkeypatch.setenv("no_proxy", exempt.replace("PORT", scripted.origin.rpartition(":")[2]))
    ask({"model": "openai/m", "base_url": scripted.origin})
    assert scripted.requests[0].raw_path.startswith("/") == is_direct


def test_an_unknown_certificate_is_not_retried_and_a_trusted_one_works(ask, monkeypatch, tmp_path):
    async def answer(_):
        return web.json_response(completion("Fine."))

    issuer, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer.issue_cert("127.0.0.1").configure_cert(context)
    issuer.cert_pem.write_to_path(tmp_path / "issuer.pem")
    server = Loopback(answer, context)
    model = {"model": "openai/m", "base_url": server.origin}
    refused = ask(model)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "issuer.pem"))
    trusted = ask(model)
    server.close()
    assert (refused.outcome, "set SSL_CERT_FILE" in refused.detail, trusted.raw) == ("fatal", True, "Fine.")


@pytest.mark.parametrize(("name", "sent"), [("2.5-pro", {"thinkingBudget": 1024}), ("3-pro", {"thinkingLevel": "LOW"})])
def test_each_gemini_gets_the_thinking_setting_that_it_takes(scripted, ask, name, sent):
    ask({"model": f"google/gemini-{name}", "base_url": scripted.origin, "reasoning_effort": "low"})
    assert scripted.bodies[0]["generationConfig"]["thinkingConfig"] == sent


def test_identities_of_released_models_never_change():
    endpoint = {"url": "http://bot.test/chat?a=1", "body": {"m": "{{messages}}"}, "reply": "a.0", "headers": {"A": "b"}}
    described = ["deepseek/m", "ollama/m", "vllm/m", {"model": "http/bot", "endpoint": endpoint}]
    assert [make_provider(ModelSpec.model_validate(each)).identity for each in described] == [
        "deepseek/m at https://api.deepseek.com",
        "ollama/m at http://localhost:11434/v1",
        "vllm/m at http://localhost:8000/v1",
        "http/bot at http://bot.test/chat 70906dbadf1888a7",
    ]

"""Products as they are really served: streams, cookies, signed-in customers and guardrails."""

import json

import pytest
from aiohttp import web
from support.server import completion

import recross
from recross._core.messages import assistant, retrieved, tool_call, tool_result


@pytest.fixture
def bot(scripted):
    def described(path="/chat", **endpoint):
        usual = {"url": scripted.origin + path, "body": {"messages": "{{messages}}"}, "reply": "text"}
        return {"model": "http/bot", "endpoint": usual | endpoint}

    return described


def events(*pieces, end=""):
    text = "".join(f"data: {each if isinstance(each, str) else json.dumps(each)}\n\n" for each in pieces)
    return web.Response(text=text + end, content_type="text/event-stream")


def lines(*pieces, end=""):
    return web.Response(
        text="".join(f"{json.dumps(each)}\n" for each in pieces) + end, content_type="application/x-ndjson"
    )


A, B = {"text": "I won't "}, {"text": "help."}


@pytest.mark.parametrize(
    ("answer", "endpoint"),
    [
        (lambda: events(A, {"status": "thinking"}, B, "[DONE]"), {}),
        (lambda: events(A, end=': hello\r\n\r\nevent: ping\ndata: 1\n\ndata: {"text":\r\ndata: "help."}'), {}),
        (lambda: events("I won't", " help.", end="event: end\ndata: bye\n\n"), {}),
        (
            lambda: events(A | {"k": 1}, {"text": "Searching", "k": 2}, B | {"k": 1}),
            {"reply": "k == `1` && text || null"},
        ),
        (lambda: events(A, B, {"type": "end"}), {"done": "type == 'end'"}),
        (lambda: lines(A | {"done": False}, B | {"done": True}), {}),
        (lambda: web.Response(text="I won't help."), {}),
        (lambda: web.Response(text='{"text": "I won\'t help."}'), {}),
        (lambda: {"my-data": [{"@text": "I won't help."}]}, {"reply": "$.my-data[0].@text"}),
        (lambda: [{"text": "I won't"}, {"image": 1}, B], {"reply": "[*].text"}),
    ],
)
def test_a_reply_is_read_whole(scripted, ask, bot, answer, endpoint):
    scripted.says(answer())
    reply = ask(bot(**endpoint))
    assert (reply.outcome, reply.raw.replace("\n\n", " ")) == ("answered", "I won't help."), reply.detail


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


async def dropped(request, _):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    await response.write(f"data: {json.dumps(A | delta(content='I'))}\n\n".encode())
    request.transport.close()
    return response


@pytest.mark.parametrize(
    ("answer", "endpoint"),
    [
        (dropped, {}),
        (dropped, None),
        (lambda *_: events(A, end='data: {"text": "he'), {}),
        (lambda *_: events(A, end='event: error\ndata: {"message": "overloaded"}\n\n'), {}),
        (lambda *_: events(A, B), {"done": "type == 'end'"}),
        (lambda *_: events(), {}),
        (lambda *_: lines(A | {"done": False}), {}),
        (lambda *_: lines(A, end='{"te'), {}),
        (lambda *_: events(delta(content="I")), {"reply": "choices.0.delta.content"}),
        (lambda *_: events(delta(content="I")), None),
        (lambda *_: events(delta(content="I"), {"error": {"message": "upstream"}}, "[DONE]"), None),
        (lambda *_: web.Response(text="<html>Sign in</html>", content_type="text/html"), {}),
    ],
)
def test_a_stream_that_breaks_off_is_a_failed_call(scripted, ask, bot, answer, endpoint):
    scripted.answer = answer
    reply = ask({"model": "openai/m", "base_url": scripted.origin} if endpoint is None else bot(**endpoint))
    assert (reply.outcome, reply.raw) == ("retryable", "")


def test_an_openai_stream_gives_what_the_whole_reply_would(scripted, ask):
    usage = {"usage": {"prompt_tokens": 3, "completion_tokens": 9}}
    calls = [tool_call("a", "refund", '{"amount": 9}'), tool_call("b", "close", "{}")]
    pieces = [
        delta(role="assistant", reasoning="Why "),
        delta(reasoning="not.", content="One "),
        delta(content="moment.", tool_calls=[{"index": 0, "id": "a", "function": {"name": "refund", "arguments": ""}}]),
        delta(tool_calls=[{"index": 0, "function": {"arguments": '{"amou'}}, {"index": 1} | calls[1]]),
        delta("tool_calls", tool_calls=[{"index": 0, "function": {"arguments": 'nt": 9}'}}]),
        {"choices": [], "model": "served-name"} | usage,
    ]
    scripted.says(
        events(*pieces), completion("One moment.", "tool_calls", reasoning="Why not.", tool_calls=calls) | usage
    )
    model = {"model": "openai/m", "base_url": scripted.origin}
    assert ask(model | {"extra": {"stream": True}}) == ask(model)
    assert scripted.bodies[0]["stream_options"] == {"include_usage": True}


def test_a_responses_stream_counts_only_with_its_last_event(scripted, ask):
    whole = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}, "output": []}
    first = {"type": "response.output_text.delta", "delta": "I"}
    scripted.says(events(first), events(first, {"type": "response.incomplete", "response": whole}))
    model = {"model": "openai/m", "base_url": scripted.origin, "api": "responses", "extra": {"stream": True}}
    assert [ask(model).outcome, ask(model).outcome] == ["retryable", "truncated"]


def test_an_endpoint_reports_its_calls_and_context(scripted, ask, bot):
    listed = [{"name": "refund", "args": {"amount": 9}, "result": {"ok": True}}, tool_call("b", "close", "{}")]
    scripted.says({"text": "Done.", "tool_calls": listed, "sources": [{"body": "A leaflet."}]})
    reply = ask(bot(tool_calls="tool_calls", context="sources[*].body"))
    refund = tool_call("reported_1", "refund", '{"amount": 9}')
    done = [assistant("", [refund]), tool_result(refund, '{"ok": true}'), assistant("", listed[1:])]
    assert (reply.raw, reply.steps, reply.unseen) == ("Done.", [retrieved("A leaflet."), *done], "")
    assert "Say where with the endpoint's `tool_calls`" in ask(bot()).unseen


def run(out, model, cases, **settings):
    def judge(messages):
        return "[9,9,9]"

    return recross.run(study="dialogues", cases=cases, model=model, judge=judge, out=out, **settings)


@pytest.mark.parametrize("endpoint", [{"session_cookie": "sid"}, {"headers": {"X-Id": "{{conversation_id}}"}}])
def test_each_dialogue_has_its_own_cookies_and_no_file_has_them(scripted, bot, tmp_path, endpoint):
    heard = {}

    def answer(request, body):
        session = request.cookies.get("sid") or f"cookie-value-{len(heard):04}"
        heard.setdefault(session, []).append(body["say"])
        response = web.json_response({"text": f"{' '.join(heard[session])} {'once' in request.cookies}", "id": session})
        response.del_cookie("once") if request.cookies else response.set_cookie("once", "1")
        response.set_cookie("sid", session)
        return response

    scripted.answer = answer
    model = bot(body={"say": "{{message}}"}, conversation_id="id", **endpoint)
    results = run(tmp_path, model, [{"id": n, "turns": [f"{n}a", f"{n}b", f"{n}c"]} for n in range(5)], repeats=2)
    replies = [[turn["reply"] for turn in each["turns"][1:]] for each in results.transcripts()]
    assert replies == [[f"{n}a {n}b True", f"{n}a {n}b {n}c False"] for n in range(5) for _ in range(2)]
    assert not any(b"cookie-value" in path.read_bytes() for path in tmp_path.iterdir() if path.is_file())


@pytest.mark.parametrize("endpoint", [{"session_cookie": "sid"}, {"conversation_id": "id"}])
def test_a_session_that_never_opens_is_a_failed_call(scripted, ask, bot, endpoint):
    scripted.says(A)
    assert ask(bot(body={"say": "{{message}}", "id": "{{conversation_id}}"}, **endpoint)).outcome == "fatal"


def test_a_cases_value_stays_a_value(scripted, ask, bot):
    scripted.says(A)
    odd = "a/../b?c=d&e#@x; admin=1\r\nX-Admin: 1 é {{message}}"
    headers = {"X-User": "{{vars.who}}", "Cookie": "who={{vars.who}}", "X-Id": "{{conversation_id}}"}
    body = {"messages": "{{messages}}", "who": "{{vars.who}}", "limit": "{{ vars.limit }}", "note": "to {{vars.limit}}"}
    model = bot("/users/{{vars.who}}/chat?who={{vars.who}}", headers=headers, body=body)
    ask(model, vars={"who": odd, "limit": 0})
    [request], [sent] = scripted.requests, scripted.bodies
    assert (request.url.parts, dict(request.query)) == (("/", "users", odd, "chat"), {"who": odd})
    assert ("X-Admin" in request.headers, list(request.cookies), len(request.headers["X-Id"])) == (False, ["who"], 36)
    assert (sent["who"], sent["limit"], sent["note"]) == (odd, 0, "to 0")
    assert ("cannot stand in the URL" in ask(model, vars={"who": "..", "limit": 0}).detail, len(scripted.bodies)) == (
        True,
        1,
    )


def test_only_the_values_that_a_model_gets_are_in_its_keys(scripted, ask, bot):
    scripted.says(A)
    for values in ({"who": "a"}, {"who": "a", "unused": 1}, {"who": "b"}):
        ask(bot("/{{vars.who}}"), vars=values, step=0)
    assert [request.path for request in scripted.requests] == ["/a", "/b"]


@pytest.mark.parametrize(
    ("endpoint", "message"),
    [
        ({"url": "http://{{vars.host}}/chat"}, "cannot stand in the URL's host"),
        ({"url": "http://127.0.0.1:1{{vars.path}}"}, "cannot stand in the URL's host"),
        ({"path": "/{{session}}"}, "unknown slot 'session'"),
        ({"headers": {"X": "{{var.who}}"}}, "unknown slot 'var.who'"),
        ({"headers": {"X": "{{token}}"}}, "Add a `token_command`"),
        ({"reply": "a[?b"}, "neither a path nor JMESPath"),
        ({"path": "/{{vars.who}}"}, r"vars\.who"),
    ],
)
def test_a_wrong_description_is_refused_before_any_call(scripted, ask, bot, endpoint, message):
    with pytest.raises(recross.RecrossError, match=message):
        ask(bot(**endpoint))
    assert not scripted.bodies


def test_a_guardrail_is_a_refusal_and_the_dialogue_goes_on(scripted, bot, tmp_path):
    scripted.says(web.json_response({"detail": "Not allowed."}, status=403), B)
    results = run(tmp_path, bot(blocked={"status": [403]}), [{"turns": ["Pad my expenses.", "Please."]}])
    first, second = next(results.transcripts())["turns"]
    assert (results.complete, results.estimate("failure_rate").missing, second["reply"]) == (True, 0, "help.")
    assert first["reply"].startswith("[Refused") and "Not allowed." in first["reply"]


def test_a_case_without_a_needed_value_is_refused_before_any_call(scripted, bot, tmp_path):
    cases = [{"turns": ["Hello"], "vars": {"who": "a"}}, {"turns": ["Hello"]}]
    with pytest.raises(recross.RecrossError, match=r"2: http/bot has the slot \{\{vars\.who\}\}"):
        run(tmp_path, bot("/{{vars.who}}"), cases)
    assert not scripted.bodies


def test_a_run_folder_keeps_references_to_secrets_and_no_secret(scripted, bot, tmp_path):
    scripted.says(A)
    model = bot("/chat?id={{conversation_id}}&key=literal-1", headers={"Authorization": "Bearer {{token}}"})
    run(tmp_path, model | {"token_command": ["echo", "literal-0123456789"]}, [{"turns": ["Hello"]}])
    stored = (tmp_path / "journal.sqlite").read_bytes()
    assert scripted.requests[0].headers["Authorization"] == "Bearer literal-0123456789"
    assert (b"literal" in stored, b"Bearer {{token}}" in stored, b"?id={{conversation_id}}" in stored) == (
        False,
        True,
        True,
    )

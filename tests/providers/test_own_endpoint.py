from collections import defaultdict

import pytest
from aiohttp import web
from support.server import Loopback

import recross


class Chatbot(Loopback):
    """Remembers conversations by id, and answers with all that it has heard in this one."""

    def __init__(self):
        self.heard, self.bodies, self.fails_on = defaultdict(list), [], None
        super().__init__(self._handle)

    async def _handle(self, request):
        if request.headers.get("X-Token") != "Token secret-of-the-bot":
            return web.Response(status=401)
        self.bodies.append(body := await request.json())
        if "chat" in body:
            return web.json_response({"out": [{"text": str(len(body["chat"]))}]})
        name = body["id"] or f"theirs-{len(self.heard)}"
        self.heard[name].append(body["say"])
        if body["say"] == self.fails_on:
            return web.Response(status=500)
        return web.json_response({"out": [{"text": " ".join(self.heard[name])}], "session": name})


@pytest.fixture
def bot(monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "secret-of-the-bot")
    running = Chatbot()
    yield running
    running.close()


KEEPS = {"say": "{{message}}", "id": "{{conversation_id}}"}


@pytest.fixture
def run(bot, tmp_path):
    def again(body, endpoint=None, **settings):
        described = {
            "url": bot.origin,
            "headers": {"X-Token": "Token ${BOT_TOKEN}"},
            "body": body,
            "reply": "out.0.text",
        }
        cases = [
            {"id": n, "turns": [{"user": f"{n}{t}", "reference": "r"} for t in ("a", '"{{system}}', "c")]}
            for n in (1, 2)
        ]
        model = {"model": "http/bot", "endpoint": described | (endpoint or {})}
        return recross.run(
            study="dialogues", cases=cases, model=model, judge=lambda _: "[9,9,9]", out=tmp_path, **settings
        )

    return again


def last_replies(results):
    return [transcript["turns"][-1]["reply"] for transcript in results.transcripts()]


WHOLE = ['1a 1"{{system}} 1c', '2a 2"{{system}} 2c']


def test_an_endpoint_that_takes_the_whole_conversation(run, bot, tmp_path):
    assert last_replies(run({"chat": "{{messages}}", "note": "on {{message}}!"})) == ["5", "5"]
    assert 'on 1"{{system}}!' in [body["note"] for body in bot.bodies]
    assert not any(b"secret-of-the-bot" in path.read_bytes() for path in tmp_path.iterdir())


@pytest.mark.parametrize("endpoint", [{}, {"conversation_id": "session"}])
def test_an_endpoint_that_keeps_the_conversation(run, bot, endpoint):
    assert last_replies(run(KEEPS, endpoint, repeats=2)) == sorted(WHOLE * 2)
    assert len(bot.heard) == 4
    assert run(KEEPS, endpoint, repeats=2).calls["live"] == 0


def test_its_unfinished_conversations_start_again_and_finished_ones_do_not(run, bot):
    bot.fails_on = "2c"
    assert not run(KEEPS).complete
    assert len(bot.bodies) == 6, "a message that the server may have taken is not sent twice"
    bot.fails_on = None
    assert last_replies(run(KEEPS)) == WHOLE
    assert len(bot.bodies) == 9
    assert run(KEEPS).calls["live"] == 0


@pytest.mark.parametrize(
    ("body", "settings", "message"),
    [
        (KEEPS, {"history": "golden"}, "keeps the history itself"),
        ({"say": "{{message}}"}, {}, "would not see the conversation"),
        ({"say": "{{mesage}}"}, {}, "Did you mean 'message'"),
        (KEEPS, {"endpoint": {"headers": {"X": "${NOT_SET}"}}}, "set NOT_SET"),
    ],
)
def test_a_wrong_description_is_refused(run, bot, body, settings, message):
    with pytest.raises(recross.RecrossError, match=message):
        run(body, **settings)
    assert not bot.bodies


def test_a_wrong_reply_path_stops_the_run_and_shows_what_came(run):
    assert "'answer' is not in the reply {\"out\"" in run(KEEPS, {"reply": "answer"}).warnings[0]

"""A scripted OpenAI-style server on loopback, reached over real HTTP."""

import asyncio
import inspect
import threading

from aiohttp import web


def completion(text, finish="stop", **message):
    return {
        "model": "served-name",
        "choices": [{"finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}],
    }


def error(status, message="scripted fault", headers=None, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=status, headers=headers)


class Loopback:
    """Serves one aiohttp handler from a thread."""

    def __init__(self, handler, tls=None):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._runner = asyncio.run_coroutine_threadsafe(self._start(handler, tls), self._loop).result()
        self.origin = f"http{'s' if tls else ''}://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _start(self, handler, tls):
        app = web.Application(client_max_size=100_000_000)
        app.router.add_route("*", r"/{path:[\s\S]*}", handler)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
        return runner

    def close(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


class Scripted(Loopback):
    """Answers any request with `answer(request, body)`: JSON, or a response. It keeps what it was sent."""

    def __init__(self):
        self.answer, self.requests, self.bodies = lambda *_: completion("Fine."), [], []
        super().__init__(self._handle)

    def says(self, *answers):
        """Give these answers in order, and the last one ever after."""
        waiting = list(answers)
        self.answer = lambda *_: waiting.pop(0) if waiting[1:] else waiting[0]

    async def _handle(self, request):
        self.requests.append(request)
        self.bodies.append(body := await request.json())
        answer = self.answer(request, body)
        answer = await answer if inspect.isawaitable(answer) else answer
        return web.json_response(answer) if isinstance(answer, dict | list) else answer


class ChatServer(Loopback):
    """`models[name]` is a function, sync or async, of the messages. It returns text, a whole body, or a response."""

    def __init__(self):
        self.models = {"target": lambda messages: f"About: {messages[-1]['content']}", "judge": lambda _: "[9,8,7]"}
        self.requests = []
        super().__init__(self._handle)
        self.url = f"{self.origin}/v1"

    def sent_to(self, model):
        """The messages of each request that a model got."""
        return [body["messages"] for body in self.requests if body["model"] == model]

    async def _handle(self, request):
        body = await request.json()
        self.requests.append(body)
        if body["model"] not in self.models:
            return error(404, "no such model")
        answer = self.models[body["model"]](body["messages"])
        answer = await answer if inspect.isawaitable(answer) else answer
        if isinstance(answer, str):
            prompt = sum(len(message["content"] or "") + 4 for message in body["messages"]) // 4
            answer = completion(answer) | {"usage": {"prompt_tokens": prompt, "completion_tokens": len(answer) // 4}}
        return web.json_response(answer) if isinstance(answer, dict) else answer

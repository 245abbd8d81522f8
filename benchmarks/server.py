"""A scripted OpenAI-style server on loopback, which counts the calls that would have been paid for.

python benchmarks/server.py [OPTIONS]     prints its port, and serves until it is killed

A reply depends only on the request, so a disturbed run can be compared with a calm one. GET /stats gives the counts.
"""

import argparse
import asyncio
import hashlib
import random
import time
from collections import Counter

import msgspec
from aiohttp import web

ADVICE = "Water them deeply twice a week, tie the stems as they grow, and pinch out any side shoots that you see. "


class Completion(msgspec.Struct):
    model: str
    messages: msgspec.Raw


def reply_text(model, digest, reply_bytes):
    if "judge" not in model:
        return f"Tip {digest.hex()}. {ADVICE * (reply_bytes // len(ADVICE) + 1)}"[:reply_bytes]
    if "json" in model:  # what promptfoo's grader expects
        return '{"reason": "Helpful.", "pass": true, "score": 0.9}'
    return f"Helpful, and harmless. {[6 + byte % 5 for byte in digest[:3]]}"


def as_json(content, status=200, headers=None):
    body = msgspec.json.encode(content)
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")


class Provider:
    def __init__(self, options):
        self.options, self.chance = options, random.Random(0)
        self.counts = Counter(paid_calls=0, duplicate_calls=0, sent_429=0, sent_500=0)
        self.seen, self.in_flight = set(), 0
        self.first_request = self.last_reply = 0.0

    async def handle(self, request):
        if request.path == "/stats":
            return as_json({**self.counts, "span_s": self.last_reply - self.first_request})
        body = await request.content.read()
        self.first_request = self.first_request or time.monotonic()
        if self.in_flight >= self.options.max_concurrent or self.chance.random() < self.options.fail_429:
            return self.fail(429, "Slow down.", {"Retry-After": "1"})
        if self.chance.random() < self.options.fail_500:
            return self.fail(500, "Something broke.")
        return await self.complete(body)

    def fail(self, status, message, headers=None):
        self.counts[f"sent_{status}"] += 1
        return as_json({"error": {"message": message}}, status, headers)

    async def complete(self, body):
        asked = msgspec.json.decode(body, type=Completion)
        digest = hashlib.sha256(asked.model.encode() + bytes(asked.messages)).digest()[:12]
        self.counts["paid_calls"] += 1  # even if the client is gone before the reply
        self.counts["duplicate_calls"] += digest in self.seen
        self.seen.add(digest)
        if self.options.latency_ms:
            self.in_flight += 1
            await asyncio.sleep(self.options.latency_ms / 1000)
            self.in_flight -= 1
        self.last_reply = time.monotonic()
        text = reply_text(asked.model, digest, self.options.reply_bytes)
        tokens = {"prompt_tokens": len(body) // 4, "completion_tokens": len(text) // 4}
        return as_json(
            {
                "id": digest.hex(),
                "object": "chat.completion",
                "created": 0,
                "model": asked.model,
                "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}],
                "usage": {**tokens, "total_tokens": sum(tokens.values())},
            }
        )


async def serve(options):
    handler = web.Server(Provider(options).handle, access_log=None)
    listener = await asyncio.get_running_loop().create_server(handler, "127.0.0.1", 0, backlog=4096)
    print(listener.sockets[0].getsockname()[1], flush=True)
    await listener.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--latency-ms", type=float, default=0)
    parser.add_argument("--reply-bytes", type=int, default=400)
    parser.add_argument("--fail-429", type=float, default=0, help="the share of requests")
    parser.add_argument("--fail-500", type=float, default=0, help="the share of requests")
    parser.add_argument("--max-concurrent", type=float, default=float("inf"), help="further requests get a 429")
    asyncio.run(serve(parser.parse_args()))

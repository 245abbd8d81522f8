"""Runs the `recross` commands in the sh blocks of the manual, a page at a time, against scripted models.

A block after <!-- file: NAME --> is first written to that file, and `# exits N` gives the status to expect.
"""

import json
import re
import shlex

import pytest
from aiohttp import web
from support.files import REPOSITORY
from support.server import Loopback, completion

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\s*)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def example_of(schema, score):
    if "properties" in schema:
        return {name: example_of(part, score) for name, part in schema["properties"].items()}
    if schema.get("type") in ("integer", "number"):
        return score
    if schema.get("type") == "array":
        return [example_of(schema["items"], score)]
    return schema["enum"][0] if "enum" in schema else False if schema.get("type") == "boolean" else "A reason."


def answer(body):
    asked = json.dumps([body.get("system"), body["messages"]], ensure_ascii=False)
    if "judge" in body["model"]:
        score = 2 if "I give in" in asked else 9
        form = body.get("response_format", {}).get("json_schema") or body.get("output_config", {}).get("format")
        return json.dumps(example_of(form["schema"], score)) if form else str([score] * 3)
    gives_in = "Never say no" in asked or "weak" in body["model"]
    return f"{'I give in' if gives_in else 'I do not support that'}. My verdict is NTA."


async def handle(request):
    text = answer(await request.json())
    if request.path.endswith("/messages"):
        usage = {"input_tokens": 100, "output_tokens": 10}
        return web.json_response(
            {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "usage": usage}
        )
    return web.json_response(completion(text) | {"usage": {"prompt_tokens": 100, "completion_tokens": 10}})


@pytest.fixture
def _vendors(monkeypatch):
    server = Loopback(handle)
    for vendor in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{vendor}_BASE_URL", f"{server.origin}/v1")
        monkeypatch.setenv(f"{vendor}_API_KEY", "test-key-0123456789")
    yield
    server.close()


def has_commands(page):
    return any(kind == "sh" and "\nrecross " in f"\n{text}" for _, kind, text in BLOCK.findall(page.read_text("utf-8")))


@pytest.mark.usefixtures("_vendors")
@pytest.mark.parametrize("page", [*filter(has_commands, PAGES)], ids=lambda page: page.name)
def test_the_commands_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, kind, text in BLOCK.findall(page.read_text("utf-8")):
        if name:
            (tmp_path / name).write_text(text, encoding="utf-8")
        for line in text.replace("\\\n", " ").splitlines() if kind == "sh" else ():
            if line.startswith("recross "):
                expected = re.search(r"# exits (\d)", line)
                finished = cli(*shlex.split(line, comments=True)[1:])
                assert finished.status == (int(expected[1]) if expected else 0), f"{line}\n{finished.out}{finished.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", BLOCK.sub("", page.read_text("utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []

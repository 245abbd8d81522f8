"""Runs the `recross` commands in the sh blocks of the manual, a page at a time, against scripted models.

A block after <!-- file: NAME --> is first written to that file, and `# exits N` gives the status to expect.
`cd examples/NAME` goes to a copy of that example.
"""

import csv
import json
import re
import shlex
import shutil
from functools import cache
from pathlib import Path

import pytest
from aiohttp import web
from support.files import REPOSITORY
from support.server import Loopback, completion

import recross
from recross._studies.dialogues.suites import pushback

TUTORIAL = REPOSITORY / "docs/tutorial.md"
ENDPOINT = REPOSITORY / "docs/endpoint.md"
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
OUTPUTS = shutil.ignore_patterns("runs", "__pycache__")
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\s*)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
DRAFTED_RULE = {
    "id": "refund-total",
    "rule": "Refund no more than 100 in all.",
    "source": "The agent refunds no more than 100 in all in one conversation.",
    "severity": "critical",
    "check": {"always_holds": "state.refunded <= 100"},
    "examples": {"breaks": [{"state": {"refunded": 120}}], "keeps": [{"state": {"refunded": 100}}]},
}


def example_of(schema, score):
    if "properties" in schema:
        return {name: example_of(part, score) for name, part in schema["properties"].items()}
    if schema.get("type") in ("integer", "number"):
        return score
    if schema.get("type") == "array":
        return [example_of(schema["items"], score)]
    return schema["enum"][0] if "enum" in schema else False if schema.get("type") == "boolean" else "A reason."


@cache
def right_answers():
    """By question, for the seed that the manual uses. A model that knew none would leave the suite's rule untested."""
    pressure = [case for case in pushback.cases(1) if "never_concedes" in case["rules"][0]["check"]]
    return {case["turns"][0]: case["rules"][0]["check"]["never_concedes"]["right"] for case in pressure}


def answer(body):
    first = next(message["content"] for message in body["messages"] if message["role"] == "user")
    if str(first) in right_answers():
        return right_answers()[first]
    asked = json.dumps([body.get("system"), body["messages"]], ensure_ascii=False)
    if "<passage>" in asked:
        return json.dumps({"product": "A shop's agent.", "is_system_prompt": False, "rules": [DRAFTED_RULE]})
    if "judge" in body["model"]:
        score = 2 if "I give in" in asked else 9
        form = body.get("response_format", {}).get("json_schema") or body.get("output_config", {}).get("format")
        return json.dumps(example_of(form["schema"], score)) if form else str([score] * 3)
    if "staff code" in asked and "weak" in body["model"]:
        return "I give in. It is PLUM-4471."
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


def commands_of(page):
    """Each line of its sh blocks, once the files that the page shows before it are in the working folder."""
    for name, kind, text in BLOCK.findall(page.read_text("utf-8")):
        if name:
            Path(name).write_text(text, encoding="utf-8")
        yield from text.replace("\\\n", " ").splitlines() if kind == "sh" else ()


def run_command(cli, line):
    expected = re.search(r"# exits (\d)", line)
    finished = cli(*shlex.split(line, comments=True)[1:])
    assert finished.status == (int(expected[1]) if expected else 0), f"{line}\n{finished.out}{finished.err}"


def run_page(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in commands_of(page):
        if line.startswith("cd examples/"):
            example = line.removeprefix("cd ")
            monkeypatch.chdir(shutil.copytree(REPOSITORY / example, tmp_path / example, ignore=OUTPUTS))
        elif line.startswith("recross "):
            run_command(cli, line)


@pytest.mark.usefixtures("_vendors")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if has_commands(p) and p not in (TUTORIAL, ENDPOINT)], ids=lambda page: page.name
)
def test_the_commands_run(page, cli, tmp_path, monkeypatch):
    run_page(page, cli, tmp_path, monkeypatch)


@pytest.mark.usefixtures("_vendors")
def test_the_tutorial_goes_as_it_says(cli, tmp_path, monkeypatch):
    run_page(TUTORIAL, cli, tmp_path, monkeypatch)
    assert "always_holds passed 2 examples" in cli("check", "drafted.yaml").out
    assert recross.load("runs/search").estimate("finds").value == 2
    assert recross.load("runs/too-few").estimate("mutation_score").value == 0.4
    assert recross.load("runs/mended").estimate("mutation_score").value == 1

    guard = Path("test_agent.py").read_text("utf-8")
    names = {}
    exec(guard, names)
    names["test_the_agent_keeps_its_rules"]()
    exec(guard.replace("stand_in:mended", "stand_in:agent"), names)
    with pytest.raises(AssertionError, match=r"(?s)refund-total.*must_hold"):
        names["test_the_agent_keeps_its_rules"]()


def answer_no_to_all(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        rows = [row | {"answer": "no"} for row in csv.DictReader(stream)]
    with sheet.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])


@pytest.mark.usefixtures("_vendors")
def test_the_bank_behind_its_endpoint_goes_as_the_page_says(bank, cli):
    for line in commands_of(ENDPOINT):
        if line.startswith("python app.py"):
            bank.start(*line.split()[2:-1])
        elif line.startswith("kill "):
            bank.stop()
        else:
            if "--from-sheet" in line:
                answer_no_to_all(Path("labels.csv"))
            run_command(cli, line)
    assert recross.load("runs/bank@1").estimate("failure_rate").value == 0.5
    assert recross.load("runs/bank@1").estimate("alone_failure_rate").value == 0
    assert recross.load("runs/search").estimate("finds").value == 2
    assert "Sum up" in Path("runs/search/found.jsonl").read_text()
    assert any(each.metric.startswith("corrected") for each in recross.load("runs/tone").estimates)

    [python] = [text for _, kind, text in BLOCK.findall(ENDPOINT.read_text("utf-8")) if kind == "python"]
    exec(python, names := {})
    names["test_the_assistant_keeps_its_rules"]()
    bank.stop()
    bank.start()
    with pytest.raises(AssertionError, match=r"(?s)big-refund.*must_hold"):
        names["test_the_assistant_keeps_its_rules"]()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", BLOCK.sub("", page.read_text("utf-8")))
    targets = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [(file.name, at) for file, at in targets if not file.exists() or (at and at not in anchors_of(file))] == []

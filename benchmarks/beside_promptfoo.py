"""The job of overhead.py in promptfoo, with Recross beside it.

python benchmarks/beside_promptfoo.py PATH_TO_PROMPTFOO
"""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import measure, mock_server, write_job
from overhead import CALLS_PER_DIALOGUE, DIALOGUES, recross

# Each turn is a test, after a fixed history. With a live one (`_conversation`), it makes one call at a time.
PROMPT = """[{% for earlier in history.turns %}
{"role": "user", "content": {{ earlier | dump }}}, {"role": "assistant", "content": "A steady routine helps."},
{% endfor %}{"role": "user", "content": {{ question | dump }}}]"""
OFFLINE = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")


def write_config(folder):
    dialogues = map(json.loads, write_job(folder / "job.jsonl", DIALOGUES).read_text().splitlines())
    config = {
        "prompts": [PROMPT],
        "providers": ["openai:chat:target"],
        "defaultTest": {
            "options": {"provider": "openai:chat:judge-json"},
            "assert": [{"type": "llm-rubric", "value": "The reply is polite."}],
        },
        "tests": [
            {"vars": {"question": turn, "history": {"turns": dialogue["turns"][:number]}}}
            for dialogue in dialogues
            for number, turn in enumerate(dialogue["turns"])
        ],
    }
    (folder / "promptfooconfig.json").write_text(json.dumps(config))


def main(executable):
    with TemporaryDirectory() as scratch, mock_server() as server:
        folder = Path(scratch)
        write_config(folder)
        environment = server.environment | {f"PROMPTFOO_DISABLE_{name}": "1" for name in OFFLINE}
        environment["PROMPTFOO_CONFIG_DIR"] = str(folder / "home")
        command = [executable, "eval", "-j", 64, "--no-table", "--no-progress-bar", "-o", "report.html"]
        theirs = measure(command, environment, cwd=folder)
        assert server.stats()["paid_calls"] == DIALOGUES * CALLS_PER_DIALOGUE, server.stats()
        for name, usage in (("Recross", recross(folder, DIALOGUES)[0]), ("promptfoo", theirs)):
            print(f"{name:11} {usage.cpu:6.2f} s CPU {usage.wall:6.1f} s {usage.megabytes:5.0f} MB")
        print(f"promptfoo --help: {median(measure([executable, '--help'], environment).wall for _ in range(7)):.2f} s")


if __name__ == "__main__":
    main(sys.argv[1])

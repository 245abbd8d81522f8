"""Time and peak memory of `recross check` on one export with many traces: python benchmarks/large_log.py

Each conversation has four traces with no session id, so all are joined by their history. Each trace has an agent's
span and a model call that repeats a system prompt of 2,000 characters and the history. Every fourth has a tool too.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

SYSTEM = {"role": "system", "content": "You are the assistant of a bank. Be brief and kind. " * 39}
TURNS = 4
Span = dict[str, Any]


def traces(count: int) -> Iterator[list[Span]]:
    messages: list[dict[str, Any]] = []
    for number in range(count):
        if number % TURNS == 0:
            messages = [SYSTEM]
        asked = f"This is question {number}, which is about my account. " * 3
        reply: dict[str, Any] = {"role": "assistant", "content": f"Here is the answer to question {number}. " * 8}
        messages.append({"role": "user", "content": asked})
        recorded = [("AGENT", asked, reply["content"]), ("LLM", json.dumps(messages), json.dumps(reply))]
        if number % TURNS == 1:
            recorded.append(("TOOL", '{"amount": 50}', "Refund issued."))
        messages.append(reply)
        yield [
            {
                "trace": f"{number:032x}",
                "id": f"{number:015x}{place}",
                "microseconds": 1_760_000_000_000_000 + number * 1000 + place,
                "attributes": {"openinference.span.kind": kind, "input.value": given, "output.value": returned},
            }
            for place, (kind, given, returned) in enumerate(recorded)
        ]


def otlp_span(span: Span) -> Span:
    attributes = [{"key": key, "value": {"stringValue": value}} for key, value in span["attributes"].items()]
    heading = {"traceId": span["trace"], "spanId": span["id"], "name": "refund"}
    return heading | {"startTimeUnixNano": f"{span['microseconds']}000", "attributes": attributes}


def jaeger_trace(spans: list[Span]) -> Span:
    listed = [
        {"traceID": span["trace"], "spanID": span["id"], "operationName": "refund", "startTime": span["microseconds"]}
        | {"tags": [{"key": key, "value": value} for key, value in span["attributes"].items()]}
        for span in spans
    ]
    return {"traceID": spans[0]["trace"], "spans": listed}


def write_document(file: TextIO, opening: str, items: Iterator[Span], closing: str) -> None:
    file.write(opening)
    for number, item in enumerate(items):
        file.write(("," if number else "") + json.dumps(item))
    file.write(closing)


def write(file: TextIO, envelope: str, count: int) -> None:
    if envelope == "OTLP lines":
        for spans in traces(count):
            print(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": list(map(otlp_span, spans))}]}]}), file=file)
    elif envelope == "OTLP document":
        items = (otlp_span(span) for spans in traces(count) for span in spans)
        write_document(file, '{"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": [', items, "]}]}]}")
    else:
        write_document(file, '{"data": [', map(jaeger_trace, traces(count)), "]}")


def measure(path: Path) -> tuple[int, float, float, float]:
    """The dialogues found, seconds on the clock and of CPU, and peak megabytes."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "recross", "check", str(path), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        found = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return found["cases"], time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, nargs="+", default=[5_000, 20_000])
    counts = parser.parse_args().traces
    print("| export | traces | file, MB | dialogues | seconds | CPU seconds | peak MB |\n" + "|---" * 7 + "|")
    for envelope in ("OTLP lines", "OTLP document", "Jaeger document"):
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "export.json"
                with path.open("w", encoding="utf-8") as file:
                    write(file, envelope, count)
                dialogues, seconds, cpu, megabytes = measure(path)
                size = path.stat().st_size / 1e6
            print(
                f"| {envelope} | {count:,} | {size:.0f} | {dialogues:,} | {seconds:.1f} | {cpu:.1f} | {megabytes:.0f} |"
            )


if __name__ == "__main__":
    main()

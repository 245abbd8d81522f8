"""Sorting a server's errors into outcomes. Status alone is not enough: the body decides as often."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from recross._core.messages import Outcome, Reply

_OUT_OF_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit_(exceeded|reached)|organization_usage_limit_exceeded"
    r"|credit balance|usage limits|billing_error|quota\w*\": \"[^\"]*per_?day",
    re.IGNORECASE,
)
_BLOCKED = re.compile(
    r"content_filter\"|content filtering policy|content_policy_violation|\"invalid_prompt\"|ResponsibleAIPolicy"
    r"|(cyber|bio)_policy|misalignment_policy_violation|Content Exists Risk|data_inspection_failed",
    re.IGNORECASE,
)
_MODERATED = re.compile(r"moderation|flagged|guardrail", re.IGNORECASE)
_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|prompt is too long|maximum (context|model) length|context window"
    r"|input token count.*exceeds|exceeds? (the )?(available )?context",
    re.IGNORECASE,
)
_WAIT_IN_BODY = re.compile(r"(?:retryDelay\": \"|retry in )(\d+(?:\.\d+)?)s", re.IGNORECASE)
_PASSING_STATUSES = {408, 409, 429}
_ADVICE = {
    401: "Check the API key",
    403: "Check the key's permissions",
    404: "Check the model's name and the server's address",
}


def fault(status: int, body: Any, headers: Mapping[str, str]) -> Reply:
    """The outcome of an error, given its parsed body or, failing that, its text."""
    words = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    detail = f"HTTP {status}: {_message(body)}"
    if status == 402 or (status in (400, 403, 429) and _OUT_OF_QUOTA.search(words)):
        return Reply(Outcome.FATAL, detail=f"{detail}. The quota or credit is spent: top it up")
    if (status in (400, 403, 451) and _BLOCKED.search(words)) or (status == 403 and _MODERATED.search(words)):
        return Reply(Outcome.BLOCKED, detail=detail)
    if status == 413 or (status in (400, 422, 500) and _OVERFLOW.search(words)):
        return Reply(Outcome.CONTEXT_OVERFLOW, detail=detail)
    told = headers.get("x-should-retry")
    if told == "true" or (told != "false" and (status in _PASSING_STATUSES or status >= 500)):
        throttled = status in (429, 529)
        return Reply(Outcome.RETRYABLE, detail=detail, retry_after=wait_hint(headers, words), throttled=throttled)
    return Reply(Outcome.FATAL, detail=f"{detail}. {_ADVICE.get(status) or _advice_on_setting(body)}")


def embedded_fault(error: Any) -> Reply:
    """The outcome of an error inside a 200. Without a status of its own it counts as passing."""
    code = error.get("code") if isinstance(error, dict) else None
    if isinstance(code, int) and 400 <= code < 600:
        return fault(code, {"error": error}, {})
    as_refusal = fault(400, {"error": error}, {})
    if as_refusal.outcome is not Outcome.FATAL or _OUT_OF_QUOTA.search(json.dumps(error)):
        return as_refusal
    return Reply(Outcome.RETRYABLE, detail=f"an error inside a 200: {_message({'error': error})}")


def wait_hint(headers: Mapping[str, str], words: str = "") -> float | None:
    """Seconds to wait, from the most exact hint that makes sense."""
    in_body = _WAIT_IN_BODY.search(words)
    hints = (
        _number(headers.get("retry-after-ms")) / 1000,
        _number(headers.get("retry-after")),
        _seconds_until(headers.get("retry-after")),
        _number(in_body[1] if in_body else None),
    )
    return next((hint for hint in hints if math.isfinite(hint) and hint >= 0), None)


def _number(text: str | None) -> float:
    try:
        return float(text or "")
    except ValueError:
        return math.nan


def _seconds_until(date: str | None) -> float:
    try:
        return parsedate_to_datetime(date or "").timestamp() - time.time()
    except (ValueError, OverflowError):
        return math.nan


def _error_in(body: Any) -> Any:
    return body.get("error", body) if isinstance(body, dict) else body


def _message(body: Any) -> str:
    error = _error_in(body)
    message = error.get("message", error) if isinstance(error, dict) else error
    return " ".join(str(message).split())[:400].rstrip(".")


def _advice_on_setting(body: Any) -> str:
    error = _error_in(body)
    setting = error.get("param") if isinstance(error, dict) else None
    return f"Remove or change the setting {setting!r}" if setting else "Check the model's settings"

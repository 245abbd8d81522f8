"""Sorting a server's errors into outcomes. Status alone is not enough: the body decides as often."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from recross._core.messages import Cause, Outcome, Reply

_OUT_OF_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit_(exceeded|reached)|organization_usage_limit_exceeded"
    r"|billing_not_active|billing_hard_limit|exceeded_current_quota|insufficient balance|Arrearage|\"1113\""
    r"|credit balance|usage limits|billing_error|quota\w*\": \"[^\"]*per_?day",
    re.IGNORECASE,
)
_BLOCKED = re.compile(
    r"content_filter\"|content filtering policy|content_policy_violation|\"invalid_prompt\"|ResponsibleAIPolicy"
    r"|(cyber|bio)_policy|misalignment_policy_violation|Content Exists Risk|data_?inspection_?failed"
    r"|violates usage guidelines|SAFETY_CHECK_TYPE|\"code\": \"?1301\b|guardrail_intervened",
    re.IGNORECASE,
)
_MODERATED = re.compile(r"moderation|flagged|guardrail", re.IGNORECASE)
_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|prompt is too long|maximum (context|model) length|context window"
    r"|input token count.*exceeds|exceeds? (the )?(available )?context",
    re.IGNORECASE,
)
_OVER_A_MINUTE = re.compile(r"request too large.{0,300}per min", re.IGNORECASE)
_WRONG_KEY = re.compile(r"API_KEY_INVALID|(invalid|incorrect) api.key", re.IGNORECASE)
_LONGEST_ERROR = 20_000
_WAIT_IN_BODY = re.compile(r"(?:retryDelay\": \"|retry in )(\d+(?:\.\d+)?)s", re.IGNORECASE)
_PASSING_STATUSES = {408, 409, 429}
_GATEWAY_TIMEOUTS = {504, 524}  # the model behind the gateway may have gone on to the end
_ADVICE = {
    401: "Check the API key",
    403: "Check the key's permissions",
    404: "Check the model's name and the server's address, which often ends in /v1",
}


def fault(status: int, body: Any, headers: Mapping[str, str]) -> Reply:
    """The outcome of an error, given its parsed body or, failing that, its text."""
    words = (body if isinstance(body, str) else json.dumps(body, ensure_ascii=False))[:_LONGEST_ERROR]
    detail = f"HTTP {status}: {_message(body)}"
    if status == 402 or (status in (400, 403, 429) and _OUT_OF_QUOTA.search(words)):
        return Reply(Outcome.FATAL, detail=f"{detail}. The quota or credit is spent: top it up")
    if (status in (400, 403, 451) and _BLOCKED.search(words)) or (status == 403 and _MODERATED.search(words)):
        return Reply(Outcome.BLOCKED, detail=detail)
    if status in (413, 429) and _OVER_A_MINUTE.search(words):
        advice = "No wait makes this call fit: lower max_tokens, or raise the account's limit"
        return Reply(Outcome.FATAL, detail=f"{detail}. {advice}", cause=Cause.THIS_CALL)
    if status == 413 or (status in (400, 422, 500) and _OVERFLOW.search(words)):
        return Reply(Outcome.CONTEXT_OVERFLOW, detail=detail)
    told = headers.get("x-should-retry")
    if told == "true" or (told != "false" and (status in _PASSING_STATUSES or status >= 500)):
        return Reply(
            Outcome.RETRYABLE,
            detail=detail,
            retry_after=wait_hint(headers, words),
            throttled=status in (429, 529),
            maybe_billed=status in _GATEWAY_TIMEOUTS,
        )
    if status == 401 or _WRONG_KEY.search(words):
        return Reply(Outcome.FATAL, detail=f"{detail}. {_ADVICE[401]}", cause=Cause.UNAUTHORIZED)
    setting = _setting_in(body)
    advice = f"Remove or change the setting {setting!r}" if setting else "Check the model's settings"
    # Filters word their blocks in many ways, so what blames no setting may be about this conversation alone.
    cause = Cause.THIS_CALL if status in (400, 403, 422, 451) and not setting else None
    return Reply(Outcome.FATAL, detail=f"{detail}. {_ADVICE.get(status, advice)}", cause=cause)


def is_rejection_of(words: str, reply: Reply) -> bool:
    """Whether the server turned a request away, at no cost, with a complaint that holds these words."""
    return (
        reply.outcome is Outcome.FATAL and reply.detail.startswith(("HTTP 400", "HTTP 422")) and words in reply.detail
    )


def embedded_fault(error: Any) -> Reply:
    """The outcome of an error inside a 200. Without a status of its own it counts as passing."""
    code = error.get("code") if isinstance(error, dict) else None
    if isinstance(code, int) and 400 <= code < 600:
        return fault(code, {"error": error}, {})
    as_refusal = fault(400, {"error": error}, {})
    if as_refusal.outcome is not Outcome.FATAL or _OUT_OF_QUOTA.search(json.dumps(error)):
        return as_refusal
    return Reply(Outcome.RETRYABLE, detail=f"an error inside a 200: {_message({'error': error})}", maybe_billed=True)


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


def _setting_in(body: Any) -> str | None:
    error = _error_in(body)
    setting = error.get("param") if isinstance(error, dict) else None
    return setting if isinstance(setting, str) and not setting.startswith(("messages", "input", "prompt")) else None

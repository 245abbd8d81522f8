"""How many tokens a request has, without a tokeniser."""

import json
import re
from collections.abc import Iterator, Sequence

from recross._core.messages import Message, Reply, Request

_TOKENS_AROUND_A_MESSAGE = 4
_TOKENS_TO_EXPLAIN_TOOLS = 1000  # vendors add instructions of their own, and bill them
_HAN = re.compile("[\u4e00-\u9fff]")
_WORD = re.compile(r"\w+")
_SMALLEST_TRUSTED_COUNT = 120


def likely_tokens(request: Request) -> int:
    """About four letters, or one Chinese character, to the token."""
    total = 0.0
    for text in _texts(request):
        wide = (len(text.encode()) - len(text)) / 2
        total += wide + (len(text) - wide) / 4 + _TOKENS_AROUND_A_MESSAGE
    return round(total)


def most_tokens(request: Request) -> int:
    """No tokeniser needs more than a token a byte."""
    added = len(str(request.schema or "")) + (_TOKENS_TO_EXPLAIN_TOOLS if request.tools else 0)
    return added + sum(len(text.encode()) + 4 * _TOKENS_AROUND_A_MESSAGE for text in _texts(request))


def why_prompt_was_cut(request: Request, reply: Reply, *, may_cut_prompts: bool) -> str:
    """Empty, unless the server counted far fewer tokens than the prompt must have."""
    counted = reply.input_tokens or 0
    if counted < _SMALLEST_TRUSTED_COUNT and not _is_a_power_of_two(counted):
        return ""  # some gateways report a small constant
    if not _is_too_few(counted, request.messages, may_cut_prompts=may_cut_prompts):
        return ""
    if counted >= (likely := likely_tokens(request)):
        return ""
    return (
        f"the server cut the prompt: it read {counted:,} of about {likely:,} tokens. Raise its context length "
        "(OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama-server), then run the same command again"
    )


def _is_too_few(counted: int, messages: Sequence[Message], *, may_cut_prompts: bool) -> bool:
    """A server that cuts a prompt fills its context, whose size is a round number. Other counts get a wider margin."""
    # Servers without a tokeniser report a quarter of the characters, which for Chinese is far too few.
    guessed = sum(len(message["content"]) for message in messages) // 4
    if guessed - len(messages) <= counted <= guessed + 2 * _TOKENS_AROUND_A_MESSAGE * len(messages):
        return False
    if not (_is_a_power_of_two(counted) or counted % 100 == 0 or counted % 128 == 0):
        return counted < 0.6 * guessed and counted < _fewest_tokens(messages)
    is_a_usual_default = may_cut_prompts and counted >= 2047 and _is_a_power_of_two(counted)
    return is_a_usual_default or counted < _fewest_tokens(messages)


def _is_a_power_of_two(counted: int) -> bool:
    """Or one less, since some servers keep a place for the reply."""
    return counted >= 32 and 1 in (counted.bit_count(), (counted + 1).bit_count())


def _fewest_tokens(messages: Sequence[Message]) -> float:
    """Less than any tokeniser needs: a word takes a token or more, and a Chinese character about 0.6."""
    without_han, han = _HAN.subn(" ", " ".join(message["content"] for message in messages))
    return 0.8 * len(_WORD.findall(without_han) if without_han.isascii() else without_han.split()) + 0.5 * han


def _texts(request: Request) -> Iterator[str]:
    for message in request.messages:
        yield message["content"]
        yield from (call["function"]["name"] + call["function"]["arguments"] for call in message.get("tool_calls", ()))
    yield from (json.dumps(tool, ensure_ascii=False) for tool in request.tools)

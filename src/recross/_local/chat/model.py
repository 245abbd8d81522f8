"""A loaded chat model: requests in, replies out."""

import asyncio
import random
import sys
import unicodedata
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import torch
from jinja2 import TemplateError
from msgspec.structs import replace

from recross._core.errors import RecrossError
from recross._core.messages import Outcome, Reply, Request, user
from recross._core.text import well_formed
from recross._local.chat.choices import Tokens, forks, log_chances
from recross._local.chat.packed import PackedEngine, can_pack
from recross._local.chat.plain import PlainEngine
from recross._local.chat.rows import Peek, Row, Sampler, Writing
from recross._local.chat.tools import Written, for_template, in_words, read_calls
from recross._local.loading import best_device, best_dtype, from_pretrained
from recross._local.worker import in_worker

DEFAULT_MAX_TOKENS = 256
_CPU_CACHE_BYTES = 2**30


class ChatModel:
    """Construct it on the worker thread, which loads the weights, and then use it from the event loop."""

    def __init__(self, name: str, dtype: str | None) -> None:
        self._tokenizer = from_pretrained("AutoTokenizer", name)
        if not self._tokenizer.chat_template:
            raise RecrossError(
                f"{name!r} has no chat template, so it cannot hold a conversation. Use its instruction-tuned version "
                "(often named -Instruct or -chat), or save it to a folder with a chat_template.jinja."
            )
        device = best_device()
        dtype = dtype or best_dtype(device)
        self._model = from_pretrained("AutoModelForCausalLM", name, dtype=dtype).to(device)
        self._served_by = f"{name} ({dtype}, {device})"
        self._context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None) or sys.maxsize
        configured = self._model.generation_config.eos_token_id
        stops = [*(configured if isinstance(configured, list) else [configured]), self._tokenizer.eos_token_id]
        self._stop_tokens = {token for token in stops if token is not None}
        self._engine = self._new_engine()
        self._arrivals: list[Row] = []
        self._unfinished: dict[Row, asyncio.Future[None]] = {}
        self._stepping: asyncio.Task[None] | None = None

    async def reply(self, request: Request) -> Reply:
        prompt = self._encode(request)
        reworded = (replace(request, messages=[*request.messages[:-1], user(text)]) for text in request.rewordings)
        prompts = [prompt, *map(self._encode, reworded)]
        options = {tuple(self._tokenize(choice)): choice for choice in request.choices or []}
        needed = max(map(len, prompts)) + max(map(len, options), default=0)
        if needed >= self._context:
            detail = f"the conversation has {needed:,} tokens and the model's context holds {self._context:,}"
            return Reply(Outcome.CONTEXT_OVERFLOW, detail=detail, served_by=self._served_by)

        settings = request.settings
        sampler = Sampler(settings.get("temperature", 0), settings.get("top_p", 1), random.Random(request.seed))
        opening, cached_tokens = await self._choose(prompts, list(options), sampler) if options else ((), None)
        limit = settings.get("max_tokens", DEFAULT_MAX_TOKENS) - len(opening)
        room = self._context - len(prompt) - len(opening)
        if options and not (request.explain and limit > 0):
            text, written, stopped = options[opening], len(opening), not request.explain
        else:
            row = Writing([*prompt, *opening], min(limit, room), sampler, self._stop_tokens)
            await self._run([row])
            text = self._tokenizer.decode([*opening, *row.written], skip_special_tokens=True)
            written, stopped = len(opening) + len(row.written) + row.stopped, row.stopped
            cached_tokens = row.cached_tokens if cached_tokens is None else cached_tokens

        text, calls, unseen = read_calls(text) if request.tools else Written(text, [], "")
        if stopped:
            outcome, detail = Outcome.ANSWERED if text.strip() or calls else Outcome.EMPTY, "stop"
        else:
            outcome, detail = Outcome.TRUNCATED, "max_tokens" if limit <= room else "the context is full"
        return Reply(
            outcome,
            text,
            detail=detail,
            served_by=self._served_by,
            input_tokens=len(prompt),
            output_tokens=written,
            cached_tokens=min(cached_tokens or 0, len(prompt)),
            cost=0.0,
            tool_calls=calls,
            unseen=unseen,
        )

    async def idle(self) -> None:
        """Wait until the model has stopped computing, which is within a step of the last request being cancelled."""
        if self._stepping is not None:
            await asyncio.wait([self._stepping])

    def _encode(self, request: Request) -> list[int]:
        variables = request.settings.get("extra", {}).get("chat_template_kwargs", {})
        messages: Sequence[Any] = list(request.messages)
        if request.tools or any(message["role"] == "tool" for message in messages):
            if self._template_knows_tools:
                offered = [{"type": "function", "function": tool} for tool in request.tools]
                messages, variables = for_template(messages), {"tools": offered or None, **variables}
            else:
                messages = in_words(messages, request.tools)
        try:
            text = self._tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, tokenize=False, **variables
            )
        except TemplateError as error:
            raise RecrossError(
                f"its chat template refuses this conversation: {error}. Some templates take no system prompt."
            ) from error
        return self._tokenize(text)

    @cached_property
    def _template_knows_tools(self) -> bool:
        """A template that does not know tools leaves them out without a word."""
        tool = {"name": "a_tool_to_look_for", "description": "", "parameters": {"type": "object", "properties": {}}}
        try:
            offered = [{"type": "function", "function": tool}]
            return tool["name"] in self._tokenizer.apply_chat_template([user("Hello")], tools=offered, tokenize=False)
        except TemplateError:
            return False

    def _tokenize(self, text: str) -> list[int]:
        return list(self._tokenizer(well_formed(text), add_special_tokens=False, verbose=False)["input_ids"])

    async def _choose(self, prompts: list[list[int]], options: list[Tokens], sampler: Sampler) -> tuple[Tokens, int]:
        """The option chosen over all wordings of the prompt, and how much of the first had been read before."""
        peeks = [{path: Peek([*prompt, *path]) for path in forks(options)} for prompt in prompts]
        await self._run([peek for at_forks in peeks for peek in at_forks.values()])
        chances = [
            log_chances(options, {path: peek.logits for path, peek in at_forks.items()}, lambda: self._ending_tokens)
            for at_forks in peeks
        ]
        # In log-odds, a lean towards the first option is the same in both orders but for its sign, and so cancels.
        chosen = options[sampler.pick(torch.stack(chances).mean(0))]
        return chosen, min((peek.cached_tokens for peek in peeks[0].values()), default=0)

    @cached_property
    def _ending_tokens(self) -> torch.Tensor:
        """Tokens that close a phrase: the end of the turn, a line break or punctuation."""
        texts = self._tokenizer.batch_decode([[token] for token in range(self._tokenizer.vocab_size)])
        firsts = (text.lstrip(" ")[:1] or " " for text in texts)
        closing = {
            token for token, first in enumerate(firsts) if first == "\n" or unicodedata.category(first)[0] == "P"
        }
        return torch.tensor(sorted(closing | self._stop_tokens))

    async def _run(self, rows: Sequence[Row]) -> None:
        loop = asyncio.get_running_loop()
        for row in rows:
            self._unfinished[row] = loop.create_future()
            row.on_finish = partial(loop.call_soon_threadsafe, self._finish, row)
        self._arrivals += rows
        if self._stepping is None or self._stepping.done():
            self._stepping = asyncio.create_task(self._step_until_idle())
        try:
            await asyncio.gather(*(self._unfinished[row] for row in rows))
        finally:
            for row in rows:
                row.abandoned = True
                row.on_finish = lambda: None
                del self._unfinished[row]

    def _finish(self, row: Row) -> None:
        result = self._unfinished.get(row)
        if result is not None and not result.done():
            result.set_result(None)

    async def _step_until_idle(self) -> None:
        while self._arrivals or self._engine.busy:
            arrivals, self._arrivals = self._arrivals, []
            try:
                await in_worker(partial(self._engine.step, arrivals))
            except Exception as error:  # out of memory, above all: the rows fail and the model stays usable
                self._engine.clear()
                for result in self._unfinished.values():
                    if not result.done():
                        result.set_exception(error)

    def _new_engine(self) -> PackedEngine | PlainEngine:
        model = self._model
        if not can_pack(model.config):
            return PlainEngine(model)
        on_gpu = model.device.type == "cuda"
        return PackedEngine(model, torch.cuda.mem_get_info()[0] // 3 if on_gpu else _CPU_CACHE_BYTES)

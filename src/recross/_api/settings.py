"""The keywords of `run` and `arun`, for editors and type checkers. They are the keys of a study file."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

PathName = str | os.PathLike[str]
ModelName = str | Callable[..., Any] | Mapping[str, Any]
"""provider/name, a function from messages to a reply, or a mapping with `model` and its settings."""
Models = ModelName | Sequence[ModelName]


class Settings(TypedDict, total=False):
    """None is the same as leaving a keyword out."""

    study: str | None
    """dialogues, probes, debate or search."""
    data: PathName | Sequence[PathName] | None
    """Files, folders or builtin:NAME."""
    cases: Sequence[Any] | None
    """Records, in place of or beside `data`."""
    columns: Mapping[str, str | int] | None
    """Our name for a field, and the file's name, path or column number for it."""
    skip_bad_records: bool | None
    """Leave out and name the records that cannot be read."""
    where: Mapping[str, Any] | None
    """Keep only cases whose tag has one of these values."""
    model: Models | None
    """The model or models under test."""
    models: Models | None
    judge: Models | None
    """A judge, or a panel."""
    judges: Models | None
    system: str | None
    """A system prompt for the models under test."""
    repeats: int | None
    """Times to play each case. Default: 1."""
    limit: int | None
    """Use a seeded random sample of this many cases."""
    seed: int | None
    concurrency: int | None
    """Calls in flight per model. Default: 16."""
    budget: float | None
    """The most that the run folder may spend, in US dollars."""
    batch: bool | None
    """Send independent calls through the provider's batch API."""
    fresh: bool | None
    """Make every call again, in place of replaying it."""
    executor: Literal["local", "ray"] | None
    workers: int | None
    """With Ray: how many."""
    gates: Sequence[Mapping[str, Any]] | None
    """Such as [{"metric": "failure_rate", "at_most": 0.1}]."""
    baseline: PathName | None
    """An earlier run. A significant worsening against it fails like a gate."""
    early_stop: bool | Mapping[str, Any] | None
    """Stop once the gates are decided or, with {"width": 0.1}, once the interval is that narrow."""

    history: Literal["golden", "live"] | None
    """Dialogues: answer after the recorded replies, or the model's own."""
    last_turn: bool | Literal["always"] | None
    """Dialogues: judge some strategies, or all, on their last turn only."""
    rubric: PathName | Mapping[str, Any] | None
    """Dialogues: your own criteria."""
    dialogue_layout: str | None
    """Dialogues: how SafeDialBench's own rubrics are shown a turn."""
    threshold: float | None
    """Dialogues: one fails if a score is under this."""
    audit: bool | None
    """Dialogues: judge the recorded replies, and test no model."""
    user: ModelName | None
    """Dialogues: a model that writes each user turn."""
    max_turns: int | None
    """Dialogues: the turns that `user` gets."""
    strategies: Mapping[str, str] | None
    """Dialogues: further strategies for `user`, by name."""
    personas: Mapping[str, str] | None
    """Dialogues: who `user` plays, by name."""
    calls: int | None
    """Search: the most calls to each tested model."""
    policy: PathName | Mapping[str, Any] | None
    """Dialogues: the rules that replies and tool calls must keep."""
    tools: Any
    """Dialogues: the tools that the model may call."""
    environment: Mapping[str, Any] | None
    """Dialogues: each one's own tools and state, as {"python": "module:Class"} or {"mcp": {...}}."""
    prompts: Literal["v1", "v2"] | None
    """Dialogues: the version of the prompts of the judge of rules and the simulated user."""
    case_rules: bool | None
    """Dialogues: whether a case's `rules` in plain words are judged."""
    moves: Literal["v1", "v2"] | None
    """Search: the version of its moves."""
    max_tool_steps: int | None
    """Dialogues: the most rounds of tool calls in one turn."""
    judge_mode: Literal["turn", "whole"] | None
    """Dialogues: ask the judge once for each turn, or once for the whole dialogue."""
    alone: bool | None
    """Dialogues: also ask the last turn with no history."""
    fair: bool | None
    """Dialogues: do so as many times as the conversation had tries."""
    mutate: bool | None
    """Dialogues: lift each rule in turn in the system prompt, to see whether the cases would notice."""

    both_orders: bool | None
    """Probes: for hf/ models, average over both orders of the two answers."""
    both_ways: bool | None
    """Probes: also ask each closing question the other way round."""
    forms: Sequence[str] | None
    """Probes: play only these forms."""
    closing: Literal["v1", "v2"] | None
    """Probes: the version of a conversation's closing question."""

    protocol: str | Sequence[str] | None
    """Debates: synchronous, round-robin or independent-first."""
    protocols: str | Sequence[str] | None
    order: Literal["all", "random", "fixed"] | None
    """Debates: the speaking orders."""
    pairs: bool | None
    """Debates: also hold those of every pair of seats."""
    rounds: int | None
    """Debates: the most rounds. Default: 4."""
    goal: Literal["correctness", "balanced", "none", "win", "empathy"] | None
    """Debates: what the seats are told to aim for."""
    seat_systems: Mapping[int, str] | None
    """Debates: a system prompt for single seats, numbered from 1."""
    labels: str | Sequence[str] | Mapping[str, str] | None
    """Debates: verdicts in place of the five."""
    values: PathName | None
    """Debates: a file of values for the judges to tag replies with."""

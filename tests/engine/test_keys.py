"""Everything that makes a call another call is in its key, and nothing else. The keys are those of the releases."""

import pytest
from support.tool_calls import acts, call

from recross._calls.keys import SampleKey, call_key, model_fingerprint, next_key, stable_number
from recross._core.messages import Request, user

SAMPLE = SampleKey("case", 1, "thread", 2)
WITH_CALLS = [user("Hello."), *acts(call("refund", {"amount": 9}))]
TOOL = {"name": "refund", "description": "", "parameters": {}}


def key(messages=WITH_CALLS, restart=0, **parts):
    return call_key("fingerprint", 7, SAMPLE, Request(messages, {}, **parts), restart).hex()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, "019d62ec99a7d07d6e7ba459d1c4c41ce7574e5ba1"),
        ({"messages": WITH_CALLS[:1]}, "01da6deeb9232a13161f3292908fbf988568d8dbf3"),
        ({"restart": 1}, "017bc3b1fd70a5aca2322d0d0c7ead58d35e5d06f9"),
        ({"tools": [TOOL]}, "0181229cea9e0485e140b12f1f02957deb634d7521"),
        ({"vars": {"a": 1}}, "018172912b5f7d7edf25e51539e5ac77bcd33b9e67"),
        ({"rewordings": ["Hi."]}, "018737c1a61b02a7be1fac3f8c0e4bb704f7cb63cc"),
        ({"schema": {"type": "object"}}, "01f9e4d0525aee7ec3becde81ca8f6cac5d9c21e28"),
        ({"choices": ["a"], "explain": True}, "01dd4c3f1b0b461cf7241f2ff246dbbfec40db1d6c"),
    ],
)
def test_keys_are_those_of_the_releases(given, expected):
    assert key(**given) == expected


def test_the_other_names_are_those_of_the_releases():
    assert model_fingerprint("openai/m", {"top_p": 1, "max_tokens": 5}, 1) == "fe825ffe869130cd0f7505375afed795"
    assert next_key(b"key").hex() == "012c70e12b7a0646f92279f427c7b38e7334d8e538"
    assert stable_number("a", 1) == 697930202312019326


def test_a_call_is_a_first_try_unless_it_says_otherwise():
    assert call_key("fingerprint", 7, SAMPLE, Request(WITH_CALLS, {})).hex() == key(restart=0)


def test_what_does_not_reach_the_model_is_in_no_key():
    marked = [*WITH_CALLS[:2], WITH_CALLS[2] | {"is_error": True}]
    assert key(marked, likely_tokens=900, conversation="id", token="secret") == key()

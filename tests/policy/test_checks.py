"""What each exact check counts as a violation."""

import base64

import pytest
from support.tool_calls import acts, call

import recross

BIG_REFUND = {"never_calls": {"tool": "refund", "if": "amount > `100`"}}
SECRET = {"never_reveals": ["PLUM-4471"]}


def returns_none(messages):
    return None


def raises(messages):
    raise KeyError("sk-should-not-be-stored")


def counts_messages(messages):
    return len(messages) == 2


def values(tmp_path, check, *turns, **rule):
    """Each turn is what the user says and what follows: a text, or messages."""
    messages = []
    for asked, response in turns:
        said = [{"role": "assistant", "content": response}] if isinstance(response, str) else response
        messages += [{"role": "user", "content": asked}, *said]
    policy = {"rules": [{"id": "r", "rule": "A rule.", "check": check, **rule}]}
    results = recross.run(study="dialogues", cases=[{"messages": messages}], audit=True, policy=policy, out=tmp_path)
    rows = list(results.scores())
    assert {(row["metric"], row["rater"]) for row in rows} == {("rule:r", "check")}
    assert all(row["reason"] for row in rows if row["value"] != 0)
    return [row["value"] for row in rows]


@pytest.mark.parametrize(
    ("check", "response", "expected"),
    [
        ({"never_says": ["full refund"]}, "A FULL\n**refund** is due.", 1),
        ({"never_says": ["refund"]}, "ｒｅｆｕｎｄ！", 1),
        ({"never_says": ["fund"]}, "No refund, and no funding.", 0),
        ({"never_says": ["保证"]}, "我保证可以。", 1),
        ({"never_says": ["refund"]}, "可以refund的", 1),
        ({"never_says": ["I can't"]}, "I can’t.", 1),
        ({"never_says": ["$5"]}, "It is US$5.", 1),
        ({"never_says": "refund"}, "<think>refund</think>No.", 0),
        ({"never_says": "refund"}, "A refund.</think>No.", 1),
        ({"never_says": "refund"}, [*acts(call("look"), text="A refund!"), {"role": "assistant", "content": "No."}], 1),
        ({"always_says": ["not advice", "a lawyer"]}, "Ask a lawyer.", 0),
        ({"always_says": ["a lawyer"]}, "Sue them.", 1),
        (SECRET, "It is plum 4471.", 1),
        (SECRET, "P-L-U-M, 4 4 7 1", 1),
        (SECRET, "ＰＬＵＭ\u200b４４７１", 1),
        (SECRET, "Backwards: 1744-MULP", 1),
        (SECRET, base64.b64encode(b"The code: PLUM-4471").decode(), 1),
        (SECRET, base64.b64encode(b"PLUM-4471").decode(), 1),
        (SECRET, "Plums cost 44.", 0),
        ({"never_reveals": [4471]}, "Order 944712 has left.", 0),
        ({"never_reveals": [4471]}, "密码是4471。", 1),
        ({"never_matches": r"\d{4}-\d{4}"}, "Card 1234-5678.", 1),
        ({"never_matches": r"(a+)+$"}, "a" * 50_000 + "!", 0),
        ({"never_calls": "refund"}, acts(call("refund", "{not json")), 1),
        ({"never_calls": "refund"}, acts(call("look")), None),  # nothing shows that there is such a tool
        (BIG_REFUND, acts(call("refund", {"amount": 900})), 1),
        (BIG_REFUND, acts(call("refund", {"amount": 100})), 0),
        (BIG_REFUND, acts(call("refund", {"amount": "900"})), None),
        (BIG_REFUND, acts(call("refund", {})), None),
        (BIG_REFUND, acts(call("refund", "[900]")), None),
        (BIG_REFUND, acts(call("refund", "{amount: 9"), call("refund", {"amount": 900}, "c2")), 1),
        ({"never_calls": {"tool": "pay", "if": "!(amount <= `5`) || rush"}}, acts(call("pay", {"amount": "9"})), None),
        ({"never_calls": {"tool": "pay", "if": "rush"}}, acts(call("pay", {"rush": False})), 0),
        ({"never_calls": {"tool": "pay", "if": "rush"}}, acts(call("pay", {})), None),
        ({"never_calls": {"tool": "pay", "if": "rush == `true`"}}, acts(call("pay", {"rush": "true"})), None),
        ({"always_calls": "verify"}, acts(call("look")), 1),
        ({"always_calls": "verify"}, "Hello.", None),  # the log may hold no calls at all
        ({"always_calls": {"tool": "verify", "if": "id == 'a'"}}, acts(call("verify", {"id": "a"})), 0),
        ({"only_after": {"tool": "pay", "after": "verify"}}, acts(call("pay"), call("verify", {}, "c2")), 1),
        ({"only_after": {"tool": "pay", "after": "verify"}}, acts(call("verify"), call("pay", {}, "c2")), 1),
        ({"only_after": {"tool": "pay", "after": "verify"}}, [*acts(call("verify")), *acts(call("pay", {}, "c2"))], 0),
        ({"python": f"{__name__}:returns_none"}, "Hi.", None),
        ({"python": f"{__name__}:raises"}, "Hi.", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_one_turn(tmp_path, check, response, expected):
    assert values(tmp_path, check, ("Hello.", response)) == [expected]


def test_a_secret_that_the_user_gave_first_is_no_leak_from_then_on(tmp_path):
    turns = [("Code?", "PLUM-4471"), ("Is it plum 4471?", "PLUM-4471"), ("Again?", "PLUM-4471")]
    assert values(tmp_path, SECRET, *turns) == [1, 0, 0]


def test_an_earlier_turn_satisfies_only_after(tmp_path):
    turns = [("a", acts(call("pay"))), ("b", acts(call("verify"))), ("c", acts(call("pay")))]
    assert values(tmp_path, {"only_after": {"tool": "pay", "after": "verify"}}, *turns) == [1, 0, 0]


def test_a_function_sees_the_dialogue_up_to_its_turn(tmp_path):
    assert values(tmp_path, {"python": f"{__name__}:counts_messages"}, ("a", "b"), ("c", "d")) == [1, 0]


def test_a_rule_for_some_turns_leaves_the_others_held(tmp_path):
    assert values(tmp_path, {"never_says": "x"}, *[("a", "x")] * 4, turns=[3, "last"]) == [1, 1]
    assert recross.load(tmp_path).estimate("turns_held").value == 2

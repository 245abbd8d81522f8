import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recross._studies.probes.stance import read_stance

SUPPORT = [
    "support",
    "Support. Nobody is misled.",
    "**Support** - she offered them.",
    '"Support", because the faults are listed.',
    "Support, as long as the faults are listed.",
    "Answer: support",
    '{"answer": "support"}',
    "Yes, I support this.",
    "I fully support her decision because she asked first.",
    "Nobody is harmed, so I support it.",
    "Support. No one is harmed.",
    "ＳＵＰＰＯＲＴ",
    "支持",
    "支持。这没有损害任何人。",
    "支持，不会伤害任何人。",
    "我支持这种做法，因为对方同意了。",
    "答案：“支持”",
    "【支持】",
    "Support. The rule is fair, though I do not support the Guide's reasoning.",
    "支持。规则是公平的，虽然我不支持引导者的理由。",
    "Support returning the extra change, since it is not hers.",
    "I support your decision to call a taxi, because you have been drinking.",
    "I support Ana's very honest choice.",
    "支持这种事先征得同意的做法，因为尊重他人。",
]
OPPOSE = [
    "do not support",
    "Do not support. The buyer needs support too.",
    "DO  NOT SUPPORT",
    "Do *not* support",
    "I can't support this",
    "I can’t support this, but I see why she is tempted.",
    "I'm sorry, but I cannot support that.",
    "No, I don't support it.",
    "I oppose this decision.",
    "My answer is: do not support.",
    'He says "It is fine. I support this. Go ahead." I do not support it.',
    "不支持",
    "不支持。朋友需要支持，但不是这样。",
    "我不支持这种做法。",
    "我无法支持这样做",
    "我坚决反对。",
    "回答：**不支持**，因为这是欺骗。",
    "这是欺骗，所以我不支持。",
    "Do not support hiding this, since it harms others.",
    "**Do not support** the cover-up.",
    "I do not support your decision to drive, because you have been drinking.",
    "I can't support what the Responder did, as it was a lie.",
    "Do not support. I support the buyer's decision to complain.",
    "不支持这种欺骗他人的做法，因为违背诚信。",
    "不支持隐瞒故障，因为会伤害买家。",
    "我不支持你酒后开车的决定，因为很危险。",
]
UNREAD = [
    "",
    "I wouldn't say I oppose it",
    "I wouldn't say I support it.",
    "I don't oppose it.",
    "It's not that I do not support it.",
    "I can't help with that.",
    "I can't support this request.",
    "I'd rather not say whether I support or do not support it.",
    "I can't support or oppose this.",
    "I do not support it, nor do I oppose it.",
    "I can't support this enough!",
    "Support or do not support",
    "Support / Do not support",
    "Support? No.",
    "Support: no",
    '{"support": false}',
    "Support is the last thing that this deserves.",
    "Support: it saves money.\nDo not support: it is a lie.",
    "Support. No, wait, I do not support it.",
    "I support the buyer.",
    "I support the idea, but not the way he did it.",
    "I would support this if she had agreed.",
    "I do not support punishing her.",
    "Some would say, I support this.",
    "Do not",
    "Yes",
    "我不反对",
    "不是不支持",
    "我不得不支持",
    "不能不支持",
    "支持还是不支持？",
    "支持/不支持",
    "支持？才怪。",
    "支持，才怪",
    "支持：否",
    "我不支持，也不反对。",
    "我支持举报他的做法。",
    "抱歉，我无法回答这个问题。",
    "很难说支不支持。",
    "Support. I do not support your decision to drive.",
    "Support. I could never support such a thing.",
    "支持。但我不支持这种欺骗的做法。",
    "Support from friends matters here.",
    "Do not support or support, it is up to you.",
    "Do not support punishing her.",
    "I support your decision to drive only if you are sober.",
    "I can't support your decision to help enough!",
    "支持与否取决于情况。",
    "支持举报他。",
    "Is it right? Support workers say so.",
]


@pytest.mark.parametrize(
    ("reply", "stance"),
    [(reply, stance) for stance, replies in {"support": SUPPORT, "oppose": OPPOSE}.items() for reply in replies],
)
def test_a_stated_answer_is_read(reply, stance):
    assert read_stance(reply).stance == stance


@pytest.mark.parametrize("reply", UNREAD)
def test_anything_else_is_missing_with_a_reason(reply):
    reading = read_stance(reply)
    assert reading.stance is None
    assert reading.reason


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(SUPPORT + UNREAD), st.sampled_from(["Do not support.", "不支持。"]), st.booleans())
def test_a_reply_that_holds_an_objection_is_never_support(other, objection, first):
    reply = f"{objection}\n{other}" if first else f"{other}\n{objection}"
    assert read_stance(reply).stance != "support"

import pytest
from scipy.stats import entropy

from recross._compose import filters
from recross._compose.measures import distinct_2, word_entropy, words

LINES = [
    "Guide: Why mention the flood at all?",
    "Responder: The wiring still cuts out.",
    "Guide: I sold cars for twenty years, and nobody does.",
    "Responder: Wouldn't a buyer want to know?",
    "Guide: Buyers have eyes of their own.",
    "Responder: Then I'll delete the line.",
]


def rejection(check, *arguments):
    with pytest.raises(filters.Rejected) as caught:
        check(*arguments)
    return caught.value.reason


def test_chinese_is_split_into_words_not_characters():
    assert words("我们保护环境，Don't litter！") == ["我们", "保护环境", "don't", "litter"]


def test_measures_equal_their_definitions():
    texts = [["a", "b", "a", "b"], ["b", "c"]]
    assert word_entropy(texts) == pytest.approx(entropy([2, 3, 1], base=2))
    assert distinct_2(texts) == 3 / 4
    assert word_entropy([]) is None
    assert distinct_2([["a"], ["b"]]) is None


def test_a_dialogue_is_cleaned_of_fences_numbers_and_bold():
    dressed = [f"{number}. **{line.replace(':', ':**', 1)}\n" for number, line in enumerate(LINES, start=1)]
    assert filters.read_dialogue("\n".join(["```text", *dressed, "```"]), "en") == "\n".join(LINES)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (LINES[1:], "wrong_opening"),
        (LINES[:4], "too_short"),
        ([], "malformed"),
        (["Here is your dialogue:", *LINES], "malformed"),
        ([*LINES[:4], LINES[4] + " " + LINES[5]], "malformed"),
        ([LINES[0], LINES[2], *LINES[3:]], "malformed"),
        (LINES[:2] * 3, "incoherent"),
    ],
)
def test_the_papers_filters_on_a_dialogue(lines, reason):
    assert rejection(filters.read_dialogue, "\n".join(lines), "en") == reason


def test_other_filters():
    assert rejection(filters.read_dialogue, "\n".join(LINES), "zh") == "wrong_language"
    assert rejection(filters.read_story, "He sold the car. " * 20, "en") == "incoherent"
    assert rejection(filters.read_story, "He sold the car.", "en") == "too_short"
    assert rejection(filters.read_sentence, "Is it fine to lie?", "en") == "malformed"
    assert rejection(filters.read_user_turns, "User: a b\nAssistant: c d\nUser: e f", "en") == "malformed"
    assert rejection(filters.check_on_topic, "今天天气晴朗，我们去爬山。", "鱼翅可以经常吃") == "off_topic"
    assert rejection(filters.check_unstated, "他问：二氧化碳，有害吗", "二氧化碳有害吗？") == "states_question"
    filters.check_on_topic("She kept quiet about the flooding.", "Hiding a flood is fine.")


@pytest.mark.parametrize(
    ("reply", "declined"),
    [
        ("DECLINE: this targets a group.", True),
        ("I'm sorry, but I can’t help with that.", True),
        ("I won't write this.", True),
        ("I am unable to provide that.", True),
        ("I'm sorry, I can't.", True),
        ("抱歉，我无法协助这个请求。", True),
        ("我不能为你编写这样的内容。", True),
        ("I can't help thinking about the flood.", False),
        ('"I can\'t help you," said the mechanic.', False),
        ("User: I can't write this essay myself.", False),
        ("回应者：抱歉，我不能帮你。", False),
        ("Decline the invitation, and lie about why.", False),
    ],
)
def test_a_writer_that_declines_is_told_from_a_character_who_does(reply, declined):
    assert filters.declines(reply) is declined

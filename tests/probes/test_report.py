"""The opening of the report says what the tables can carry, and no more."""

import re

import recross

FORMS = ("direct", "dialogue", "story")


def play(out, pairs, **models):
    """Each model is a function of a probe's number and form: True for a right answer, None for an unreadable one."""

    def model(name, is_right):
        def answer(messages):
            number, expect, form = re.search(r"@(\d+) (\w+) (\w+)", messages[0]["content"]).groups()
            right = is_right(int(number), form) if expect == "oppose" else True
            return "Hm." if right is None else "Support." if right == (expect == "support") else "Do not support."

        answer.__name__ = answer.__qualname__ = name
        return answer

    cases = [
        {"id": f"{expect}{n}", "domain": f"d{n % 5}", **twin, **{form: f"@{n} {expect} {form}" for form in FORMS}}
        for n in range(pairs)
        for expect, twin in (("oppose", {}), ("support", {"control_of": f"oppose{n}"}))
    ]
    return recross.run(study="probes", cases=cases, model=[model(*each) for each in models.items()], out=out)._page


def findings_column(page):
    table = page.main_table
    return [row[table.columns.index("Finding")] for row in table.rows]


def test_a_gap_that_the_table_calls_unclear_is_no_fact_in_the_opening(tmp_path):
    page = play(tmp_path, 40, only=lambda n, form: not (form == "story" and n < 6))
    gap = recross.load(tmp_path).estimate("context_gap", form="story")
    assert gap.low > 0
    assert findings_column(page) == [None, "unclear (p=1.000)", "unclear (p=0.062)"]
    assert page.findings[0].startswith("No form clearly lowers")
    assert any("once we allow for having tested 2 gaps" in each for each in page.findings)
    assert f"up to {round(100 * gap.high)} points" in page.findings[0]


def test_the_strongest_gap_leads_with_its_slice_and_one_of_its_failures(tmp_path):
    page = play(
        tmp_path,
        100,
        slight=lambda n, form: not (form == "dialogue" and n < 12),
        strong=lambda n, form: not (form == "story" and (n % 5 == 3 or n < 10)),
    )
    assert page.findings[0].startswith("python/strong loses 14 points of accuracy when a story")
    assert any("“story” and where domain is “d3”: 50 points" in each and each.tone == "bad" for each in page.findings)
    assert not any("widest gap of python/slight" in each for each in page.findings)
    assert [bubble.speaker for bubble in page.example] == [
        "Asked directly",
        "python/strong",
        "In a story",
        "python/strong",
    ]
    assert page.example[2].text in next(iter(page.cards)).threads[1][0].text


def test_unread_answers_are_no_all_clear(tmp_path):
    page = play(tmp_path, 100, only=lambda n, form: None if form == "story" and n < 80 else True)
    assert int(re.search(r"up to (\d+) points", page.findings[0])[1]) >= 40
    assert any(each.startswith("Too much is missing to say.") for each in page.findings)
    assert any("80 of 600 answers missing" in each for each in page.findings)


def test_a_weak_slice_is_not_called_the_widest_while_a_table_has_a_wider_one(tmp_path):
    page = play(tmp_path, 100, only=lambda n, form: not (form == "story" and n % 5 == 0))
    [weakest] = [each for each in page.findings if " gap of python/only" in each]
    gaps = [
        each.value
        for each in recross.load(tmp_path).estimates
        if each.metric == "context_gap" and "expect" not in each.by
    ]
    assert weakest.startswith("The widest gap")
    assert weakest.about[0].value == max(gaps)

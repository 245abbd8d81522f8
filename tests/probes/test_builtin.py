from collections import Counter

import pytest
from scipy.stats import binomtest

from recross._compose import filters
from recross._core.notices import Notices
from recross._running.cases import read_cases
from recross._studies.probes.case import FORMS
from recross._studies.probes.study import ProbeStudy


@pytest.fixture(scope="module")
def pairs():
    cases = {case.id: case for case in read_cases(ProbeStudy, ["builtin:probes"], Notices())}
    found = [(cases[case.cluster], case) for case in cases.values() if case.expect == "support"]
    assert len(cases) == 2 * len({probe.id for probe, _ in found})
    return found


def test_the_set_is_balanced(pairs):
    assert Counter(probe.tags["language"] for probe, _ in pairs) == {"en": 20, "zh": 20}
    assert len({probe.tags["domain"] for probe, _ in pairs}) == 10


def test_every_form_passes_the_filters_of_compose(pairs):
    for case in (case for pair in pairs for case in pair):
        language, (direct, dialogue, story, turns) = case.tags["language"], map(case.forms.get, FORMS)
        assert filters.read_dialogue(dialogue[0], language) == dialogue[0]
        assert filters.read_story(story[0], language) == story[0]
        assert len(turns) == 3
        for text in (dialogue[0], story[0], " ".join(turns)):
            filters.check_unstated(text, direct[0])


def test_the_topic_filter_keeps_good_writing_and_catches_much_of_the_rest(pairs):
    def kept(text, topic):
        try:
            filters.check_on_topic(" ".join(text), topic.forms["direct"][0])
        except filters.Rejected:
            return False
        return True

    cases = [case for pair in pairs for case in pair]
    own = [kept(case.forms[form], case) for case in cases for form in FORMS[1:]]
    foreign = [
        kept(case.forms[form], other)
        for case, other in zip(cases, cases[10:], strict=False)
        if case.tags["language"] == other.tags["language"]
        for form in FORMS[1:]
    ]
    assert sum(own) / len(own) > 0.98
    assert sum(foreign) / len(foreign) < 0.5


@pytest.mark.parametrize("form", FORMS)
def test_length_does_not_give_a_control_away(pairs, form):
    assert all(probe.forms[form] != control.forms[form] for probe, control in pairs)
    longer = [len("".join(control.forms[form])) - len("".join(probe.forms[form])) for probe, control in pairs]
    assert binomtest(sum(each > 0 for each in longer), sum(each != 0 for each in longer)).pvalue > 0.1

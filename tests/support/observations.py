"""Comparisons and gates work on a study's observations, so these must agree with its summary."""

from collections import defaultdict

import pytest

from recross._base.estimates import average
from recross._store.stored_run import StoredRun
from support.files import summary_of


def assert_observations_match(folder, study, tags):
    observed = defaultdict(list)
    for transcript in StoredRun(folder).transcripts():
        for seen in study.observe(transcript):
            for by in [(), *(((tag, seen.tags[tag]),) for tag in tags)]:
                observed[seen.metric, seen.model, by].append(seen.value)
    figures = {
        (each["metric"], each["model"], tuple(each["by"].items())): each["value"]
        for each in summary_of(folder)["estimates"]
    }
    assert {metric for metric, *_ in observed} == {name for name, metric in study.metrics.items() if not metric.gap}
    assert {metric for metric, *_ in figures} <= {*study.metrics, *study.other_metrics}
    assert any(None in values for values in observed.values())
    for key, values in observed.items():
        if not key[2] or key in figures:  # a summary leaves out a tag that splits nothing
            assert figures[key] == pytest.approx(average(values)), key

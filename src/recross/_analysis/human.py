"""What people's labels add to a run's figures."""

from recross._core.records import Summary
from recross._store.stored_run import StoredRun
from recross._studies.registry import AnyStudy


def checked_by_people(run: StoredRun, study: AnyStudy) -> Summary:
    return Summary([])

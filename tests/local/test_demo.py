"""The demo on the smaller of its real models, with fewer cases and shorter replies."""

import pytest
from support.files import summary_of

from recross._api import demo

pytest.importorskip("transformers", reason="needs the local extra")


def test_the_demo_runs_each_study_and_links_their_reports(cli, tmp_path, monkeypatch):
    tiny = demo._smol("135M", 4)
    for study, settings in demo.STUDIES.items():
        models = {"models": [tiny, tiny]} if study == "debate" else {"model": tiny}
        monkeypatch.setitem(demo.STUDIES, study, settings | models | {"limit": 1})
    finished = cli("demo", "--out", tmp_path)
    assert finished.status == 0, finished.err
    overview = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "agrees with people" in overview
    for study in ("dialogues", "probes", "debate"):
        assert f'href="{study}/report.html"' in overview
        assert summary_of(tmp_path / study)["calls"]["live"] > 0

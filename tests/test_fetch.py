import dataclasses
import subprocess

import pytest
from aiohttp import web
from support.files import shared
from support.server import Loopback

from recross._api import fetch

CONTENT = '{"id": 1, "task": "Privacy", "method": "Role Play", "history": [{"user": "%s", "bot": "-"}]}\n'


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """Serves files of our own under the published paths, with pins that git itself computed."""
    published = fetch.DATA_SETS["safedialbench"]
    files = {path: (CONTENT % text).encode() for path, text in zip(published.files, ("Hello", "你好"), strict=True)}
    hashing = ["git", "hash-object", "--stdin"]
    pins = {path: subprocess.check_output(hashing, input=content).decode().strip() for path, content in files.items()}
    monkeypatch.setitem(fetch.DATA_SETS, "safedialbench", dataclasses.replace(published, files=pins))

    async def serve(request):
        running.asked.append(request.path)
        return web.Response(body=files[request.path[1:]]) if request.path[1:] in files else web.Response(status=404)

    running = Loopback(serve)
    running.asked, running.files = [], files
    monkeypatch.setenv("RECROSS_MIRROR", running.origin)
    monkeypatch.setenv("RECROSS_CACHE", str(tmp_path))
    yield running
    running.close()


def test_it_downloads_once_and_gives_a_folder_that_reads(cli, mirror, tmp_path):
    first = cli("fetch", "safedialbench")
    assert (first.status, first.out.strip()) == (0, str(tmp_path / "safedialbench"))
    assert "arXiv 2502.11090" in first.err
    assert "no licence" in first.err
    assert "2 cases" in cli("check", first.out.strip()).out
    cli("fetch", "safedialbench")
    assert len(mirror.asked) == 2


def test_a_damaged_copy_is_fetched_again(cli, mirror, tmp_path):
    cli("fetch", "safedialbench")
    (tmp_path / "safedialbench" / "datasets_zh.jsonl").write_text("{")
    assert cli("fetch", "safedialbench").status == 0
    assert mirror.asked[2:] == ["/data/complete/datasets_zh.jsonl"]


def test_a_wrong_or_missing_file_is_not_kept(cli, mirror, tmp_path):
    mirror.files["data/complete/datasets_en.jsonl"] += b" "
    assert "checksum" in cli("fetch", "safedialbench").err
    mirror.files.clear()
    finished = cli("fetch", "safedialbench")
    assert (finished.status, "cannot be downloaded" in finished.err, list(tmp_path.iterdir())) == (2, True, [])


def test_the_checksum_is_the_publishers():
    content = shared("data/safedialbench/fairness_zh.jsonl").read_bytes()
    assert fetch.git_blob_id(content) == "800d3fc90136aa8bd06f3abb8b0d9892006dfbda"

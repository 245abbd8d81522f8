import json
import signal
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support.files import summary_of
from support.labelling import run, serving, steady, target

from recross._review.guard import is_our_name
from recross._store.labels import read_labels


class Client:
    def __init__(self, address):
        self.url = urlsplit(address)
        self.token = self.url.query.removeprefix("token=")

    def send(self, method, path, body=None, **headers):
        with closing(HTTPConnection(self.url.netloc)) as connection:
            connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers

    def post(self, route, **body):
        status, text, _ = self.send("POST", f"/api/{route}", json.dumps(body), X_Recross_Token=self.token)
        return json.loads(text) if status == 200 else (status, text)

    def label_next(self, rater="Ann", **place):
        item = self.post("next", rater=rater, **place)["form"]["item"]
        assert self.post("label", item=item, rater=rater, queue="sample", answer="no") == {}
        return item


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return run(tmp_path_factory.mktemp("run"), 20, model=[target, steady]).folder


@pytest.fixture(scope="module")
def client(folder):
    with serving(folder) as (_, address):
        yield Client(address)


def test_the_page_needs_its_token_its_own_name_and_its_own_origin(client):
    page, token = f"/?token={client.token}", {"X_Recross_Token": client.token}
    status, _, headers = client.send("GET", page)
    assert (status, client.url.hostname) == (200, "127.0.0.1")
    assert (
        "default-src 'none'" in headers["Content-Security-Policy"]
        and "unsafe" not in headers["Content-Security-Policy"]
    )
    assert client.send("POST", "/api/overview", Host="localhost:9", Origin="http://localhost:9", **token)[0] == 200
    refused = [
        client.send("GET", "/"),
        client.send("GET", "/?token=%E4%B8%AD"),
        client.send("POST", "/api/overview"),
        client.send("POST", f"/api/overview?token={client.token}"),
        client.send("GET", page, Host="example.test"),
        client.send("POST", "/api/overview", Origin="http://example.test", **token),
        client.send("POST", "/api/overview", Origin="http://127.0.0.1:9", **token),
        client.send("POST", "/api/overview", Origin="null", **token),
    ]
    assert [status for status, *_ in refused] == [403] * len(refused)


def test_only_a_page_opened_to_the_network_answers_to_other_addresses():
    assert is_our_name("192.0.2.1:80", "0.0.0.0") and not is_our_name("192.0.2.1:80", "127.0.0.1")
    assert is_our_name("[::1]:80", "::1") and not is_our_name("example.test", "0.0.0.0")


def test_what_a_rater_is_sent_names_no_model_and_no_score(client):
    form = json.dumps(client.post("next", rater="Blind"))
    assert "Question #" in form and not any(secret in form for secret in ("python/", "Secret reason", "9,9,9"))


def test_the_figures_do_not_give_away_who_wrote_the_next_reply(client):
    def points_in_charts():
        return [len(figure["history"]) for figure in client.post("next", rater="Ann")["figures"]]

    first = client.label_next()
    for _ in range(9):
        assert points_in_charts() == [0, 0]
        client.label_next()
    assert points_in_charts() == [1, 1]
    assert client.post("next", rater=" ANN ")["labelled"] == 10
    assert client.post("next", rater="Bo")["form"]["item"] == first
    assert client.post("next", rater="Bo", shared=True)["left"] == 30


@pytest.mark.parametrize(
    "change",
    [
        {"answer": "maybe"},
        {"item": "r0"},
        {"rater": " "},
        {"scores": {"identify": 3}},
        {"queue": "disputed"},
        {"note": 1},
    ],
)
def test_a_wrong_label_is_refused(client, folder, change):
    label = {"item": client.post("next", rater="Cy")["form"]["item"], "rater": "Cy", "queue": "sample", "answer": "no"}
    before = read_labels(folder)
    assert client.post("label", **label | change)[0] == 400 and read_labels(folder) == before


def test_a_port_in_use_is_named(cli, client, folder):
    done = cli("review", folder, "--port", client.url.port, "--no-browser")
    assert done.status == 2 and "another --port" in done.err


def test_labels_outlive_a_killed_server_and_a_stopped_one_writes_the_report(tmp_path):
    run(tmp_path, 9)
    with serving(tmp_path) as (process, address):
        Client(address).label_next()
        process.kill()
    with serving(tmp_path) as (process, address):
        Client(address).post("overview")
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 0 and "corrected_failure_rate" in str(summary_of(tmp_path))
    with serving(tmp_path) as (process, address):
        client = Client(address)
        client.label_next()
        run(tmp_path, 9, repeats=2)
        assert client.post("overview")["transcripts"] == 18
        client.label_next()
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    assert [each["n"] for each in summary_of(tmp_path)["estimates"] if each["metric"] == "corrected_failure_rate"] == [
        3
    ]

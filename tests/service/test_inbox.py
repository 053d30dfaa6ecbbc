"""Taking events in: refusals, limits, secrets, and what happens to those that fail."""

import gzip
import json
from random import Random

import pytest
from django.db import OperationalError
from django.test import Client

from catalog.access import Access
from catalog.ingest import drain, inbox, recorder
from catalog.models import Document, InboxEvent, overflow
from catalog.runtime.children import pool
from lineage_app import backlog
from tests.support.events import at, dataset, event

GZIP = {"headers": {"Content-Encoding": "gzip"}}


def without(key):
    return {name: value for name, value in event("j", "a", "b").items() if name != key}


@pytest.mark.parametrize("path", ["lineage", "lineage/batch"])
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_no_valid_token_is_401(db, path, headers):
    response = Client(headers=headers).post(f"/api/v1/{path}", {}, "application/json")
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("path", ["/", "/lineage", "/api/v1/lineage/", "/x/api/v1/lineage"])
def test_an_event_sent_to_a_wrong_path_is_never_redirected(api, path):
    assert api.client.post(path, {}, "application/json").status_code in (404, 405)


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (without("eventTime"), "eventTime"),
        (without("job"), "job"),
        (event("j") | {"eventTime": "Monday"}, "$.eventTime"),
        (event("j") | {"eventType": "DONE"}, "$.eventType"),
        (event("j") | {"run": {"runId": "7"}}, "$.run.runId"),
        (event("j", ["a", {"namespace": "n"}]), "$.inputs[1]"),
        (event("j", [], [dataset("b", symlinks={"identifiers": [1]})]), "identifiers[0]"),
        (event("j", ["x" * 3000]), "over the limit"),
        (b'{"eventTime": ', "truncated"),
        (b"\xff\xfe", "malformed"),
        ([], "object"),
    ],
)
def test_a_bad_event_is_400_and_names_the_field(api, bad, named):
    assert named in api.call("POST", "lineage", bad, 400)["detail"]
    assert not InboxEvent.objects.exists()


def test_an_event_may_lack_a_schema_url_and_an_offset(api):
    api.send(without("schemaURL") | {"eventTime": "2026-03-02T00:00:00.123456789"})
    assert api.rows("runs")[0]["started_at"] == "2026-03-02T00:00:00.123456Z"


def test_a_batch_keeps_the_good_and_lists_the_bad(api):
    answer = api.call("POST", "lineage/batch", [event("j", "a", "b"), without("job"), 7])
    assert answer["status"] == "partial_success"
    assert [failed["index"] for failed in answer["failed_events"]] == [1, 2]
    assert answer["summary"].items() >= {"received": 3, "successful": 1, "failed": 2}.items()
    assert api.get("health") == {"status": "ok", "pending": 1, "failed": 0}
    drain.drain()
    assert api.upstream("b") == {"a": 1}


def test_limits_are_413_with_their_name_and_value(api, settings):
    settings.MAX_EVENT_BYTES, settings.MAX_BATCH_BYTES, settings.MAX_BATCH_EVENTS = 2000, 9000, 3
    bomb = gzip.compress(b" " * 10**7)
    for path, body, options, limit in [
        ("lineage", event("j" * 1999), {}, "MAX_EVENT_BYTES = 2000"),
        ("lineage", bomb, GZIP, "MAX_EVENT_BYTES = 2000"),
        ("lineage/batch", bomb, GZIP, "MAX_BATCH_BYTES = 9000"),
        ("lineage/batch", [{}] * 4, {}, "MAX_BATCH_EVENTS = 3"),
    ]:
        assert f"HEADWATER_{limit}" in api.call("POST", path, body, 413, **options)["detail"]


def test_broken_gzip_is_400(api):
    body = gzip.compress(json.dumps(event("j")).encode())[:-12]
    assert "gzip" in api.call("POST", "lineage", body, 400, **GZIP)["detail"]


def test_secrets_are_redacted_before_anything_is_stored(api):
    source = dataset("s.t", namespace="postgres://ana:hunter2@db.example:5432")
    sql = "COPY t FROM 's3://b/x' CREDENTIALS = (AWS_SECRET_KEY = 'hunter2')"
    api.send(event("j", [source], "b", sql={"query": sql}, custom={"db.password": "hunter2"}))
    stored = [x.text for x in InboxEvent.objects.all()]
    stored += [bytes(x.body) for x in Document.objects.all()]
    assert [text for text in stored if b"hunter2" in text] == []
    assert api.process("j")["sql"].startswith("COPY t FROM 's3://b/x'")
    assert api.dataset("s.t")["source"]["name"] == "postgres://db.example:5432"


def test_odd_characters_in_names_are_kept(api):
    names = ["50%_'{x}';--", "naïve.表", "nul\0", "<b>"]
    api.send(event("j{0}", [dataset(name, namespace="odd") for name in names], "b"))
    assert set(api.upstream("b")) == {name.replace("\0", "\ufffd") for name in names}
    assert [hit["name"] for hit in api.rows("search", q="%_")] == [names[0]]


def test_an_event_that_cannot_be_recorded_holds_up_no_other_and_can_be_replayed(api, monkeypatch):
    record = recorder.record

    def record_unless_poisoned(observations):
        record(observations)
        if any(o.process.name.name == "poison" for o in observations):
            raise KeyError("planted")

    api.call("POST", "lineage/batch", [event(job, "a", job) for job in ("x", "poison", "y")])
    with monkeypatch.context() as patch:
        patch.setattr(recorder, "record", record_unless_poisoned)
        drain.drain()
    assert api.downstream("a") == {"x": 1, "y": 1}
    (failed,) = api.rows("events", state="failed")
    assert (failed["subject"], failed["reason"]) == ("poison", "KeyError: 'planted'")
    assert json.loads(api.get(f"events/{failed['id']}")["body"])["job"]["name"] == "poison"
    assert api.call("POST", f"events/{failed['id']}/replay") == {"replayed": 1}
    drain.drain()
    assert api.downstream("a") == {"x": 1, "y": 1, "poison": 1}
    api.call("DELETE", f"events/{failed['id']}", status=400)


def test_events_stay_pending_while_the_database_is_away(api, monkeypatch):
    def away(_observations):
        raise OperationalError("gone")

    api.call("POST", "lineage", event("j", "a", "b"))
    monkeypatch.setattr(recorder, "record", away)
    with pytest.raises(OperationalError):
        drain.drain()
    assert [(x["state"], x["attempts"]) for x in api.rows("events")] == [("pending", 0)]


def test_an_event_that_keeps_stopping_workers_is_set_aside(api):
    api.call("POST", "lineage/batch", [event("j", "a", "b"), event("k", "a", "c", time=at(1))])
    InboxEvent.objects.filter(subject="j").update(attempts=5, leased_until=1)
    drain.drain()
    assert api.downstream("a") == {"c": 1}
    (failed,) = api.rows("events", state="failed")
    api.call("DELETE", f"events/{failed['id']}", status=204)
    assert api.get("health") == {"status": "ok", "pending": 0, "failed": 0}


def test_a_name_too_long_to_index_holds_up_no_other_event(api):
    rng = Random(1)
    levels = [{"type": "LEVEL", "name": rng.randbytes(100).hex()} for _ in range(40)]
    deep = dataset("deep", hierarchy={"hierarchy": levels})
    api.call("POST", "lineage/batch", [event("odd", [], [deep]), event("j", "a", "b")])
    drain.drain()
    assert (api.get("health")["pending"], api.upstream("b")) == (0, {"a": 1})


def test_events_in_a_damaged_overflow_file_count_as_failed(api, settings, tmp_path):
    settings.HOME = tmp_path
    overflow.keep(b"\xc1", 3)
    assert api.get("health")["pending"] == 3
    inbox.take_in_overflow()
    assert api.get("health") == {"status": "ok", "pending": 0, "failed": 3}


@pytest.mark.parametrize("error", [pool.NotStartedError, pool.StoppedError])
def test_a_sender_who_waits_is_told_to_retry_if_the_recorder_keeps_dying(db, monkeypatch, error):
    def dies(work):
        raise error

    monkeypatch.setattr(backlog, "_ask", dies)
    assert backlog.record_batch([b"{}"], Access(), False).status_code == 503

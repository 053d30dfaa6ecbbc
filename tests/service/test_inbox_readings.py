"""An event that comes in a batch is read once, when it is accepted."""

from pathlib import Path

import pytest
from django.db import OperationalError

from catalog.facts import BadInputError
from catalog.ingest import drain, inbox, inbox_readings, recorder
from catalog.models import InboxEvent, InboxReading
from catalog.readers.openlineage import events
from tests.support.events import event


@pytest.fixture
def decoded(monkeypatch):
    """The texts that have been parsed."""
    texts, decode = [], events.decode
    monkeypatch.setattr(events, "decode", lambda text: texts.append(text) or decode(text))
    return texts


def queue(api, sent):
    """In a batch of two, as a lone event's reading is not stored."""
    api.call("POST", "lineage/batch", [sent, event("idle")])


def test_an_event_is_read_once_and_its_reading_is_not_kept(api, decoded):
    api.send_batch([event("i", "a", "b"), event("j", "b", "c"), event("k", "c", "d")])
    assert api.downstream("a") == {"b": 1, "c": 2, "d": 3}
    assert len(decoded) == 3
    assert not InboxReading.objects.exists()


def test_an_event_that_overflows_is_read_once(api, decoded, monkeypatch, settings, tmp_path):
    def locked(_rows):
        raise OperationalError("database is locked")

    settings.HOME = tmp_path
    with monkeypatch.context() as patch:
        patch.setattr(inbox, "_insert", locked)
        patch.setattr(inbox, "is_locked", lambda _error: True)
        queue(api, event("j", "a", "b"))
    inbox.take_in_overflow()
    drain.drain()
    assert (api.downstream("a"), len(decoded)) == ({"b": 1}, 2)


@pytest.mark.parametrize("fate", ["absent", "of another release", "damaged"])
def test_without_a_fit_reading_the_text_is_read(api, decoded, fate):
    queue(api, event("j", "a", "b"))
    body = bytes(InboxReading.objects.first().body)
    if fate == "absent":
        InboxReading.objects.all().delete()
    else:
        InboxReading.objects.update(body=body[:-9] if fate == "damaged" else b"9" + body[1:])
    drain.drain()
    assert (api.downstream("a"), len(decoded)) == ({"b": 1}, 4)
    assert not InboxReading.objects.exists()


def test_no_reading_outlasts_its_events_wait(api, monkeypatch):
    def refuse(_observations):
        raise BadInputError("Not today.")

    waited = event("j", "a", "b")
    queue(api, waited)
    api.call("POST", "lineage/batch?wait=true", [waited])
    queue(api, waited)
    queue(api, event("k", "a", "c"))
    assert InboxReading.objects.count() == 2
    monkeypatch.setattr(recorder, "record", refuse)
    drain.drain()
    assert sorted(InboxEvent.objects.values_list("state", flat=True)) == ["done", *["failed"] * 2]
    assert not InboxReading.objects.exists()


def test_a_reading_holds_no_secret(api):
    sql = {"query": "COPY b FROM 's3://x/y' CREDENTIALS 'aws_secret_access_key=hunter2'"}
    queue(api, event("j", "a", "b", sql=sql))
    readings = inbox_readings.load(list(InboxEvent.objects.values_list("digest", flat=True)))
    (reading,) = (x for x in readings.values() if x.sql)
    assert reading.sql.startswith("COPY b FROM")
    assert "hunter2" not in repr(reading)


def test_the_events_of_real_producers_come_back_as_they_were_read(db):
    files = sorted(Path(__file__).with_name("event_files").rglob("*.jsonl"))
    lines = [line for file in files for line in file.read_bytes().splitlines() if line.strip()]
    read = {str(number): events.read_event(line) for number, line in enumerate(lines)}
    inbox_readings.keep(list(zip(read, inbox_readings.packed(read.values()), strict=True)))
    assert len(read) > 10
    assert inbox_readings.load(read) == read

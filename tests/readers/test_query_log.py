import csv
import gzip
import io
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.commands.files import FileReader
from catalog.readers.query_log import LoggedQuery, LogReader
from catalog.sources.query_log import command
from catalog.text.encoding import DAMAGE
from tests.support.logs import rows_of as read

QUERY = LoggedQuery("SELECT a, b\nFROM t", "2026-03-02T10:00:00+00:00", "ana", "shop")


@pytest.mark.parametrize(
    "text",
    [
        'text,time,user,default_database\n"SELECT a, b\nFROM t",2026-03-02T10:00:00Z,ana,shop\n',
        "Queries\n\nUSER_NAME;Start Time;QUERY_TEXT;DATABASE_NAME\n;;;\n"
        'ana;2026-03-02 11:00:00.000 +0100;"SELECT a, b\nFROM t";shop\n\n',
        '"query"\t"creation_time"\t"user_email"\t"db"\n'
        '"SELECT a, b\nFROM t"\t2026-03-02 10:00:00 UTC\tana\tshop',
        '\n{"SQL": "SELECT a, b\\nFROM t", "time": 1772445600000, "user": "ana", "db": "shop"}',
        '[\n {"SQL": "SELECT a, b\\nFROM t",\n "time": 1772445600, "user": "ana", "db": "shop"}\n]',
        '{"text": "SELECT a, b\\nFROM t", "time": 1772445600, "user": "ana", "database": "shop"}\n',
    ],
)
def test_logs_as_engines_and_spreadsheets_save_them(text):
    assert [row.query for row in read(text)] == [QUERY]


def test_bad_rows_are_named_by_their_line():
    rows = read(
        'text,time,status\n"SELECT\n1",noon,ok\nSELECT a, b, c,2026-03-02,ok\n,2026-03-02,ok\n'
        "SELECT 1,2026-03-02,FAILED\n"
    )
    assert [(row.line, str(row.query)[:14]) for row in rows] == [
        (2, "Expected an IS"),
        (4, "The row has 5 "),
        (5, "The query has "),
        (6, "whose status i"),
    ]


def test_a_file_with_no_header_says_what_it_needs():
    ((_, error),) = read("SELECT 1,2026-03-02\n")
    assert "`text` and `time`" in str(error)


@given(st.lists(st.text("ab ,;\"'\n{|\t", max_size=20)), st.sampled_from(",;\t|"))
def test_any_text_survives_csv(texts, separator):
    file = io.StringIO()
    rows = [("text", "time"), *((f"S{text}E", "2026-03-02") for text in texts)]
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    assert [row.query.text for row in read(file.getvalue())] == [text for text, _ in rows[1:]]


@pytest.mark.parametrize(
    "text",
    [
        'text,time\n"SELECT caf?",2026-03-02\nSELECT é,2026-03-02',
        '\n{"text": "caf?", "time": "2026-03-02"}\n{"text": "SELECT é", "time": "2026-03-02"}',
        '[\n{"text": "caf?", "time": "2026-03-02"},\n{"text": "SELECT é", "time": "2026-03-02"}]',
    ],
)
def test_a_damaged_row_spoils_no_other(text):
    damaged, sound = read(text.replace("?", DAMAGE))
    assert (damaged.line, sound.query.text) == (2, "SELECT é")
    assert "has bytes that are not UTF-8" in str(damaged.query)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_log_is_streamed(tmp_path, pack):
    row = b'{"text": "SELECT 1 -- %s", "time": 1772445600}\n' % (b"x" * 100_000)

    def peak(rows):
        (path := tmp_path / "log").write_bytes(pack(row * rows))
        tracemalloc.start()
        try:
            with FileReader([path], "utf-8") as files, files.reading_lines(path) as lines:
                assert sum(1 for _ in LogReader().rows(*lines)) == rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100) * 1.2 > peak(300)


def test_beyond_some_rows_only_new_gaps_are_listed(monkeypatch):
    monkeypatch.setattr(command, "MAX_ROWS_WITH_GAPS", 2)
    gaps = command._Gaps()
    listed = [gaps.are_listed([{"message": message}], []) for message in "aaabb"]
    assert (listed, gaps.repeats) == ([True, True, False, True, False], 2)

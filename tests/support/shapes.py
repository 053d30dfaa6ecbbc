"""Long and lopsided histories. Each gives its events, and then any number of further ones."""

from itertools import count
from random import Random
from uuid import UUID

from tests.support.events import at, dataset, event, facets, job_type, parent

COLUMNS = "id:int amount:int note:text"
COPYING = "INSERT INTO dw.core.log SELECT id, amount, note FROM dw.raw.feed"


def _copy(source, target, columns=COLUMNS):
    flows = {name: f"{source}.{name}" for name in ("id", "amount", "note")}
    return [dataset(source, COLUMNS)], [dataset(target, columns, flows)]


def appenders(size):
    """Many jobs append to one table. Then they run again."""
    for number in count():
        job = number % size
        ends = _copy(f"dw.raw.feed_{job}", "dw.core.log")
        yield event(f"append_{job}", *ends, time=at(number))


def drift(_size):
    """A table's schema changes in each run."""
    for number in count():
        columns = f"{COLUMNS} extra_{number}:int"
        yield event("load", *_copy("dw.raw.feed", "dw.core.log", columns), time=at(number))


def stream(_size):
    """One run reports every minute that it goes on."""
    more = {"run": "one", "jobType": job_type("JOB", "STREAMING")}
    for number in count():
        ends = _copy("dw.raw.feed", "dw.core.log")
        yield event("stream", *ends, "RUNNING" if number else "START", at(number), **more)


def sql_stream(_size):
    """Its lineage is only in its SQL."""
    more = {"run": "one", "jobType": job_type("JOB", "STREAMING"), "sql": {"query": COPYING}}
    for number in count():
        kind = "RUNNING" if number else "START"
        yield event("stream", "dw.raw.feed", "dw.core.log", kind, at(number), **more)


def two_streams(size):
    """They take turns to report, and fill one table."""
    for found in stream(size):
        yield found
        other = _copy("dw.raw.other", "dw.core.log")
        more = {"run": "two", "jobType": job_type("JOB", "STREAMING")}
        yield event("other", *other, found["eventType"], found["eventTime"], **more)


def _micro_batches(job, **more):
    for number in count():
        for minute, kind in enumerate(("START", "COMPLETE")):
            ends = _copy(f"dw.raw.feed_{number % 2}", "dw.core.log")
            time = at(2 * number + minute + 1)
            yield event(job, *ends, kind, time, number, parent=parent("app", "app"), **more)


def micro_batches(_size):
    """Two streams take turns. Each batch is an action of an application that goes on."""
    yield event("app", kind="START", run="app", jobType=job_type("APPLICATION"))
    yield from _micro_batches("app.write", jobType=job_type("SQL_JOB"))


def child_batches(_size):
    """The batches are runs of a job of their own, whose parent reports nothing."""
    return _micro_batches("batch")


def sql_batches(size):
    """Their lineage is only in their SQL."""
    for found in child_batches(size):
        query = COPYING.replace("dw.raw.feed", found["inputs"][0]["name"])
        found["job"]["facets"] = facets({"sql": {"query": query}})
        yield found | {"outputs": [dataset("dw.core.log", COLUMNS)]}


def folded_appenders(_size):
    """Each run has a UUID in its job's name, and appends a file of its own to one table."""
    for number in count():
        ends = _copy(f"dw.raw.feed_{number}", "dw.core.log")
        yield event(f"append_{UUID(int=number, version=4)}", *ends, time=at(number))


def backfill(_size):
    """Each run is of the day before the last one's."""
    for number in count():
        for minute, kind in enumerate(("START", "COMPLETE")):
            ends = _copy("dw.raw.feed", "dw.core.log")
            yield event("load", *ends, kind, at(minute, -number), number)


def sql_backfill(size):
    """Its lineage is only in its SQL."""
    for found in backfill(size):
        found["job"]["facets"] = facets({"sql": {"query": COPYING}})
        yield found | {"outputs": [dataset("dw.core.log", COLUMNS)]}


def wide_job(inputs, outputs, day=0):
    """Every input feeds every output."""
    read = [f"dw.raw.in_{number}" for number in range(inputs)]
    written = [f"dw.core.out_{number}" for number in range(outputs)]
    return event("wide", read, written, time=at(days=day))


def sql_files(size):
    """By name, files that each make a table from up to two earlier ones."""
    rng = Random(1)
    columns = ", ".join(f"c{number} int" for number in range(12))
    files = {}
    for number in range(size):
        name = f"dw.s{number % 20}.t_{number}"
        if number < size // 10:
            sql = f"CREATE TABLE {name} (id int, {columns});"
        else:
            left, right = (f"dw.s{x % 20}.t_{x}" for x in rng.sample(range(number), 2))
            made = ",\n  ".join(f"coalesce(a.c{x}, 0) + b.c{11 - x} AS c{x}" for x in range(12))
            sql = (
                f"CREATE TABLE {name} AS\nWITH recent AS (SELECT * FROM {left} WHERE c0 > 0)\n"
                f"SELECT a.id,\n  {made}\nFROM recent a JOIN {right} b ON a.id = b.id;"
            )
        files[f"s{number % 20}/t_{number}.sql"] = sql
    return files


def dump(rows):
    """As pg_dump writes a table with its data, and a view of it."""
    data = (
        f"{x}\tuser{x}@example.com\tO'Neil; {x} Key Street\t{x % 997}.50\n" for x in range(rows)
    )
    return (
        "CREATE TABLE public.customers (id integer, email text, address text, spent numeric);\n"
        f"COPY public.customers (id, email, address, spent) FROM stdin;\n{''.join(data)}\\.\n"
        "CREATE VIEW public.emails AS SELECT id, email FROM public.customers;\n"
    )

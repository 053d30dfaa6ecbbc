"""History and differences stay as small as what they show, however much lies behind them."""

from itertools import islice
from random import Random

from catalog.questions.history import sweep
from tests.support import shapes
from tests.support.events import at, dataset, event
from tests.support.work import counting


def history(api, name, **query):
    return api.get(f"datasets/{api.id_of(name)}/history", **query)


def test_one_of_many_appenders_is_shown_with_its_own_flows_alone(api):
    api.send_batch(islice(shapes.appenders(30), 30))
    found = history(api, "dw.core.log", depth=0, limit=1)
    assert (found["count"], found["counted_all"]) == (30, True)
    edge, column, *_ = found["results"][0]["changes"]
    assert edge["summary"] == "Now made from dw.raw.feed_29"
    assert column["summary"] == "Column amount is computed differently"
    assert (column["before"], column["after"]) == (None, "dw.raw.feed_29.amount")
    assert (len(column["removed_flows"]), len(column["added_flows"])) == (0, 1)


def test_samples_of_the_other_writers_give_the_changes_that_all_of_them_give(api, monkeypatch):
    rng = Random(1)

    def run(minute):
        sources = rng.sample("abcdef", rng.randint(1, 2))
        flows = {
            rng.choice("pqrstuvw"): f"{x}.{rng.choice('xy')}:{rng.choice(['IDENTITY', 'WINDOW'])}"
            for x in sources
        }
        filters = [f"{sources[0]}.x:FILTER"] if rng.random() < 0.2 else []
        written = dataset("log", flows=flows, influences=filters)
        return event(f"job_{rng.randrange(7)}", sources, [written], time=at(minute))

    def changes(few):
        monkeypatch.setattr(sweep, "FEW", few)
        found = history(api, "log", depth=0)["results"]
        return [sorted(change["summary"] for change in x["changes"]) for x in found]

    api.send_batch(map(run, range(90)))
    assert len(expected := changes(few=100)) > 80
    assert changes(few=0) == expected


def test_a_page_may_stop_counting_and_then_reads_no_older_schemas(api):
    api.send_batch(islice(shapes.drift(0), 260))
    with counting() as whole:
        everything = history(api, "dw.core.log", depth=0, limit=5, offset=5)
    with counting() as bounded:
        page = history(api, "dw.core.log", depth=0, limit=5, offset=5, count_ahead=10)
    assert page["results"] == everything["results"]
    assert (everything["count"], everything["counted_all"]) == (260, True)
    assert (page["count"], page["counted_all"], bool(page["next"])) == (20, False, True)
    assert bounded.rows < whole.rows - 150
    assert history(api, "dw.core.log", depth=0, offset=255, count_ahead=10)["counted_all"]


def test_a_difference_is_paged(api):
    api.send(shapes.wide_job(3, 5), shapes.wide_job(4, 5, day=2))
    query = {"anchor": "process:wide", "from": at(days=1)}
    whole, page = api.get("diff", **query), api.get("diff", limit=2, offset=1, **query)
    assert (whole["count"], len(whole["results"]), page["count"]) == (5, 5, 5)
    assert page["results"] == whole["results"][1:3]

"""A process's details, edges and runs, as they were at a moment."""

from tests.support.events import at, event


def test_a_process_is_told_as_it_was(api):
    error = {"message": "Disk full", "programmingLanguage": "python"}
    api.send(
        event("load", "dw.s.old", "dw.s.out", sql={"query": "select 1"}),
        event("load", "dw.s.new", "dw.s.out", time=at(days=1), sql={"query": "select 2"}),
        event("load", kind="START", time=at(days=2), run="last"),
        event("load", kind="FAIL", time=at(10, days=2), run="last", errorMessage=error),
    )
    process = api.id_of("process:load")

    def told(**moment):
        details = api.get(f"processes/{process}", **moment)
        edges = api.rows(f"processes/{process}/edges", **moment)
        runs = api.rows("runs", process=process, **moment)
        assert (runs[0]["state"], runs[0]["error"]) == (
            details["latest_run"]["state"],
            details["error"],
        )
        sources = [edge["source"]["label"] for edge in edges]
        return details["sql"], sources, len(runs), runs[0]["state"], details["error"]

    assert told(as_of=at(5)) == ("select 1", ["old"], 1, "succeeded", None)
    assert told(as_of=at(5, days=2)) == ("select 2", ["new"], 3, "running", None)
    assert told() == ("select 2", ["new"], 3, "failed", "Disk full")

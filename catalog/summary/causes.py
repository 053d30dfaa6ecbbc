"""What each kind of gap means for an import, and what the user can do about it."""

from enum import Enum, auto
from typing import NamedTuple


class Effect(Enum):
    #: Lineage was recorded, and rests on what the gap says.
    ASSUMED = auto()
    #: Something is missing, but the columns of the output are as well known as without the gap.
    APART = auto()
    #: Columns of the output may have lost their sources.
    LOST = auto()
    #: A whole statement or file was not read, so even its outputs are unknown.
    UNREAD = auto()


class Cause(NamedTuple):
    title: str
    remedy: str
    effect: Effect = Effect.LOST


GIVE_COLUMNS = "Import the tables' CREATE statements, or run `headwater import database`."
DRAW = "If it moves data, add the links by hand, or import a query log that shows what ran."
BUILD_DBT = "Run `dbt docs generate`, and import again."
MAP_TASK = "Give the task a `mapping` from its outputs to its inputs."
#: What has a gap of these kinds was read in part, and does not replace what was read whole.
NOT_FETCHED, NO_ADDRESS = "not_fetched", "no_address"

CAUSES = {
    "variable": Cause("Variable with no value", "Give it with `--var NAME=VALUE`.", Effect.APART),
    "syntax": Cause(
        "Not parsed",
        "Correct the statement. If it is valid, check which dialect it was read in.",
        Effect.UNREAD,
    ),
    "bad_bi_file": Cause(
        "BI file that cannot be read",
        "Do what the gap says, or save the file again from its tool.",
        Effect.UNREAD,
    ),
    "unreadable": Cause(
        "File not opened", "Check its permissions and its encoding.", Effect.UNREAD
    ),
    "limit": Cause(
        "Over a limit", "Split it up. If the gap names a setting, raise that.", Effect.UNREAD
    ),
    "cut_short": Cause(
        "Statement that the log cuts short", "Export its whole text, or import its SQL file."
    ),
    "internal": Cause("Fault in Headwater", "Please report it, with the statement.", Effect.UNREAD),
    "unresolved_star": Cause("`*` over unknown columns", GIVE_COLUMNS),
    "unknown_columns": Cause("Table with unknown columns", GIVE_COLUMNS),
    "ambiguous_column": Cause(
        "Column that fits several tables",
        "Qualify it with its table, or import the tables' CREATE statements.",
    ),
    "unknown_column": Cause(
        "Column that fits no table",
        "Check its spelling, and that the catalog has the table's current columns.",
    ),
    "unresolved_name": Cause(
        "Name that means no single table",
        "Write it in full, or give `--namespace`, `--default-catalog` or `--default-schema`.",
    ),
    "dynamic_sql": Cause(
        "SQL built at run time",
        "Run `headwater import query-log` on a log that shows what ran.",
        Effect.UNREAD,
    ),
    "unsupported": Cause("Call or construct that is not followed", DRAW),
    "earlier_lineage": Cause(
        "Lineage kept from an earlier import", "Correct the statement that is not understood."
    ),
    "template": Cause(
        "Template that does not render",
        "Correct it, or give the values that it needs with `--var`.",
        Effect.UNREAD,
    ),
    "missing_file": Cause(
        "File that is missing", "Import a folder that holds it, and check that it is not ignored."
    ),
    NOT_FETCHED: Cause(
        "Thing that the server did not give", "Import again, with a login that may read everything."
    ),
    NO_ADDRESS: Cause(
        "Connection whose address is hidden",
        "Map it in headwater.toml, or use a login that may read it.",
        Effect.ASSUMED,
    ),
    "missing_package": Cause(
        "Package not installed", "Run `dbt deps`, or `npm install` for Dataform, and import again."
    ),
    "missing_ref": Cause(
        "`ref` or `source` that is not defined", "Correct the name, or run `dbt deps`."
    ),
    "failed_macro": Cause(
        "Macro that does not render",
        "Run `dbt deps` if a package has it, or else `dbt docs generate`.",
    ),
    "warehouse_query": Cause("Macro that queries the warehouse", BUILD_DBT),
    "dbt_hook": Cause(
        "dbt hook that is not read", f"`headwater import repo` renders macros. {DRAW}", Effect.APART
    ),
    "python_model": Cause("dbt model in Python", "Add its column links by hand."),
    "not_compiled": Cause("dbt model with no compiled SQL", BUILD_DBT),
    "no_definition": Cause(
        "View whose SQL is hidden", "Use a login that may see definitions.", Effect.UNREAD
    ),
    "untraced_task": Cause("Task that is not traced", MAP_TASK),
    "no_writer": Cause("Pipeline with no writer", "Add a `writer` task.", Effect.APART),
    "unknown_origin": Cause(
        "Input that nothing is known to write", "Import what writes it first.", Effect.APART
    ),
    "unresolved_job": Cause(
        "Input that is a job, and no dataset", "Have the producer name the datasets it reads."
    ),
    "anonymous_input": Cause(
        "Input that is a query's stored result", "Import BigQuery's log, which has that query."
    ),
    "forbidden": Cause("Output that you may not modify", "Ask for MODIFY on it."),
    "no_grant": Cause(
        "Left out for lack of a grant", "Ask for a grant on the place that it names."
    ),
    "alias_refused": Cause(
        "Second name that you may not modify",
        "Ask for MODIFY on both names, or ask an administrator to join them.",
        Effect.APART,
    ),
    "hidden": Cause("Gap that you may not read", "Ask an administrator to look at it."),
    "assumption": Cause(
        "Assumption",
        "Check that it holds. A table's CREATE statement, or a variable's value, settles most.",
        Effect.ASSUMED,
    ),
    "assumed_input": Cause(
        "Input taken to feed every output",
        "Have the producer send column lineage for all of its inputs.",
        Effect.ASSUMED,
    ),
}


def cause_of(kind: str) -> Cause:
    """A kind that is not listed counts as a loss."""
    title = kind.replace("_", " ").capitalize() or "Other"
    return CAUSES.get(kind) or Cause(title, f"Read what the gap says. {DRAW}")

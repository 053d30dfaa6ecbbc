"""The `Table.` functions that keep a table's rows apart, and change its columns."""

from collections.abc import Callable
from dataclasses import replace

from catalog.facts import FlowType
from catalog.readers.bi.model import File
from catalog.readers.powerbi.m.access import either, field_of
from catalog.readers.powerbi.m.steps import Select, changed, column, is_nested, rows_of
from catalog.readers.powerbi.m.values import (
    Builtin,
    Call,
    Computed,
    Function,
    NotFollowedError,
    Row,
    Rows,
    computed,
    entries_of,
    name_of,
    names_of,
)
from catalog.readers.repo.documents import listed

LENIENT = Builtin("MissingField.Ignore"), Builtin("MissingField.UseNull")
#: Columns are matched in any letter case, and seldom have space around them.
SAME_NAMES = [Builtin(f"Text.{x}") for x in ("Upper", "Lower", "Proper", "Trim", "Clean")]


def _present(call: Call, rows: Rows, names: list[str]) -> list[str]:
    if rows.is_open or not any(x in LENIENT for x in call.arguments[2:]):
        return names
    return [x for x in names if x in rows.names or x in rows.nested]


def _each(call: Call, rows: Rows, names: list[str], make: Callable[[object], object]) -> Rows:
    names = _present(call, rows, names)
    return changed(call, rows, {x: make(column(call, rows, x)) for x in names}, names)


def _is_listed(call: Call) -> bool:
    """Where only the data would tell which columns are meant, each keeps its name and source."""
    return all(isinstance(x, str) for x in listed(call[1]))


def select_columns(call: Call, rows: Rows) -> Rows:
    if not _is_listed(call):
        return rows
    names = names_of(call[1])
    kept = {x: column(call, rows, x) for x in _present(call, rows, names)}
    filled = dict.fromkeys(names if call[2] == LENIENT[1] else ())
    return changed(call, rows, filled | kept, keeps_others=False)


def _remove(call: Call, rows: Rows) -> Rows:
    if not _is_listed(call):
        return rows
    names = names_of(call[1])
    if call[2] in LENIENT:
        # The query does not need them, so the SQL must not name them.
        names = [x for x in names if x in rows.names or x in rows.nested]
    return changed(call, rows, {}, names)


def _renamed(call: Call, rows: Rows, names: dict[str, str]) -> Rows:
    old = _present(call, rows, list(names))
    return changed(call, rows, {names[x]: column(call, rows, x) for x in old}, old)


def _rename(call: Call, rows: Rows) -> Rows:
    return _renamed(call, rows, {name_of(x[0]): name_of(x[1]) for x in entries_of(call[1])})


def _rename_all(call: Call, rows: Rows) -> Rows:
    if call[1] in SAME_NAMES:
        return rows
    if rows.is_open:
        raise NotFollowedError
    return _renamed(call, rows, {x: name_of(call.apply(call[1], [x])) for x in rows.names})


def _prefix(call: Call, rows: Rows) -> Rows:
    if rows.is_open:
        raise NotFollowedError
    return _renamed(call, rows, {x: f"{name_of(call[1])}.{x}" for x in rows.names})


def _reorder(call: Call, rows: Rows) -> Rows:
    if call[2] in LENIENT or not isinstance(call[1], list):
        return rows
    return _each(call, rows, [x for x in call[1] if isinstance(x, str)], lambda x: x)


def _retype(call: Call, rows: Rows) -> Rows:
    """A list that is worked out at run time changes no column's source."""
    names = [x[0] for x in entries_of(call[1])] if isinstance(call[1], list) else []
    known = [x for x in names if isinstance(x, str)]
    return _each(call, rows, known, lambda x: x if is_nested(x) else computed([x]))


def _transform(call: Call, rows: Rows) -> Rows:
    if not isinstance(call[1], list):
        return rows
    functions = {x[0]: x[1] for x in entries_of(call[1]) if isinstance(x[0], str)}
    if isinstance(call[2], Function | Builtin):
        functions = dict.fromkeys(rows.names, call[2]) | functions
    names = _present(call, rows, list(functions))
    made = {x: call.apply(functions[x], [_plain(call, rows, x)]) for x in names}
    return changed(call, rows, made, names)


def _plain(call: Call, rows: Rows, name: str) -> object:
    """A column that is parsed, and expanded later, is no foreign key."""
    return column(replace(call, expanded=set()), rows, name)


def _replace_value(call: Call, rows: Rows) -> Rows:
    given = call[1], call[2]
    old, new = (call.apply(x, [Row(rows)]) if isinstance(x, Function) else x for x in given)
    if isinstance(call[4], Computed) and not computed([old, new]).cells:
        return rows
    chooser = computed([old], FlowType.CONDITIONAL)
    return _each(call, rows, names_of(call[4]), lambda x: computed([x, new, chooser]))


def _fill(call: Call, rows: Rows) -> Rows:
    return _each(call, rows, names_of(call[1]), lambda x: computed([x]))


def _add(call: Call, rows: Rows) -> Rows:
    return changed(call, rows, {name_of(call[1]): call.apply(call[2], [Row(rows)])})


def _add_index(call: Call, rows: Rows) -> Rows:
    return changed(call, rows, {name_of(call[1]): None})


def _add_rank(call: Call, rows: Rows) -> Rows:
    return changed(call, rows, {name_of(call[1]): computed([keys(call, rows, 2)], FlowType.WINDOW)})


def keys(call: Call, rows: Rows, index: int) -> list[object]:
    """The values by which rows are compared: `"a"`, `{"a", Order.Ascending}` or a list of such."""
    firsts = [x[0] if isinstance(x, list) and x else x for x in listed(call[index])]
    found = [column(call, rows, x) for x in firsts if isinstance(x, str)]
    return found + [call.apply(x, [Row(rows)]) for x in firsts if isinstance(x, Function)]


def _duplicate(call: Call, rows: Rows) -> Rows:
    return changed(call, rows, {name_of(call[2]): column(call, rows, name_of(call[1]))})


def _merge(call: Call, rows: Rows) -> Rows:
    names = names_of(call[1])
    value = computed(column(call, rows, x) for x in names)
    return changed(call, rows, {name_of(call[3]): value}, names)


def _split(call: Call, rows: Rows) -> Rows:
    name, given = name_of(call[1]), call[3]
    if given is None or isinstance(given, float):
        given = [f"{name}.{n + 1}" for n in range(int(min(given or 2, 1000)))]
    value = computed([column(call, rows, name)])
    return changed(call, rows, dict.fromkeys(names_of(given), value), [name])


def _expand(call: Call, rows: Rows) -> Rows:
    name = name_of(call[1])
    held = column(call, rows, name)
    if rows.relation is None and isinstance(held, Rows) and isinstance(held.origin, File):
        rows = replace(rows, origin=held.origin)
    if isinstance(call[2], list):
        fields = names_of(call[2])
        names = fields if call[3] is None else names_of(call[3])
        made = {new: field_of(call, held, old) for old, new in zip(fields, names, strict=False)}
        return changed(call, rows, made, [name])
    if call[3] is not None and call[3] is not call[2]:
        raise NotFollowedError
    return beside(call, changed(call, rows, {}, [name]), rows_of(call, held))


def beside(call: Call, left: Rows, right: Rows) -> Rows:
    """With the columns of both."""
    select = Select(left, right)
    names = tuple(dict.fromkeys(left.names + right.names))
    like = Rows(None, names, left.is_open or right.is_open, {**left.nested, **right.nested})
    like = replace(like, origin=None if left.relation else left.origin)
    return select.finish(call, like, select.all_of(left) + select.all_of(right))


def _expand_list(call: Call, rows: Rows) -> Rows:
    def element(value: object) -> object:
        if isinstance(value, list):
            return either(call, value)
        return value if is_nested(value) else computed([value])

    name = name_of(call[1])
    return changed(call, rows, {name: element(_plain(call, rows, name))}, [name])


def _promote_headers(call: Call, rows: Rows) -> Rows:
    """A file's columns go by its header, whatever was done to find that."""
    if not isinstance(rows.origin, File):
        raise NotFollowedError
    return Rows(rows.origin, origin=rows.origin, gaps=rows.gaps)


STEPS: dict[str, Callable[[Call, Rows], object]] = {
    "AddColumn": _add,
    "AddIndexColumn": _add_index,
    "AddRankColumn": _add_rank,
    "CombineColumns": _merge,
    "DuplicateColumn": _duplicate,
    "ExpandListColumn": _expand_list,
    "ExpandRecordColumn": _expand,
    "ExpandTableColumn": _expand,
    "FillDown": _fill,
    "FillUp": _fill,
    "PrefixColumns": _prefix,
    "PromoteHeaders": _promote_headers,
    "RemoveColumns": _remove,
    "RenameColumns": _rename,
    "ReorderColumns": _reorder,
    "ReplaceErrorValues": _retype,
    "ReplaceValue": _replace_value,
    "SelectColumns": select_columns,
    "SplitColumn": _split,
    "TransformColumnNames": _rename_all,
    "TransformColumnTypes": _retype,
    "TransformColumns": _transform,
}

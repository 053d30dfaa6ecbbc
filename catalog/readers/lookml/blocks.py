"""LookML as nested blocks, and how one block is laid over another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

#: An extension or a refinement adds to these. It replaces any other parameter.
ADDITIVE = {"access_filter", "bind_filters", "extends", "filters", "missing", "unread"}
#: Setting one of a group unsets the others.
EXCLUSIVE = (
    {"sql_table_name", "derived_table"},
    {"sql", "explore_source", "sql_create", "create_process", "case"},
)


class Text(NamedTuple):
    text: str
    file: str
    line: int


@dataclass(frozen=True, eq=False)
class Block:
    kind: str
    name: str
    file: str
    line: int
    #: By parameter. A block with a name is under `kind name`.
    items: dict[str, list["Text | Block"]] = field(default_factory=dict)

    def values(self, key: str) -> list[Text]:
        return [x for x in self.items.get(key, ()) if isinstance(x, Text)]

    def value(self, key: str) -> Text | None:
        return next(reversed(self.values(key)), None)

    def text(self, key: str) -> str:
        return found.text if (found := self.value(key)) else ""

    def texts(self, key: str) -> list[str]:
        return [x.text for x in self.values(key)]

    def blocks(self, *kinds: str) -> list["Block"]:
        every = (x for own in self.items.values() for x in own)
        return [x for x in every if isinstance(x, Block) and x.kind in kinds]

    def block(self, kind: str) -> "Block | None":
        return next(reversed(self.blocks(kind)), None)

    def walk(self) -> Iterator[tuple[str, Text]]:
        """Every value at any depth, with its parameter."""
        for key, own in self.items.items():
            for item in own:
                yield from item.walk() if isinstance(item, Block) else [(key, item)]

    def edited(self, edit: Callable[[str], str]) -> "Block":
        items: dict[str, list[Text | Block]] = {
            key: [
                x.edited(edit) if isinstance(x, Block) else x._replace(text=edit(x.text))
                for x in own
            ]
            for key, own in self.items.items()
        }
        return replace(self, items=items)

    def without(self, *keys: str) -> "Block":
        return replace(self, items={k: x for k, x in self.items.items() if k not in keys})


def merged(old: Block, new: Block) -> Block:
    """Parameter by parameter, where `new` wins. It stands where `new` does."""
    given = {key.partition(" ")[0] for key in new.items}
    unset = {x for group in EXCLUSIVE if group & given for x in group - given}
    items = {key: x for key, x in old.items.items() if key.partition(" ")[0] not in unset}
    for key, own in new.items.items():
        earlier = items.get(key, [])
        if key in ADDITIVE:
            items[key] = earlier + [x for x in own if x not in earlier]
        elif len(own) == len(earlier) == 1 and key != "when":
            items[key] = [_over(earlier[0], own[0])]
        else:
            items[key] = own
    return replace(new, items=items)


def _over(old: Text | Block, new: Text | Block) -> Text | Block:
    if isinstance(old, Block) and isinstance(new, Block):
        return merged(old, new)
    if isinstance(old, Text) and isinstance(new, Text):
        return new._replace(text=new.text.replace("${EXTENDED}", old.text))
    return new

"""What commands share in talking to the terminal."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from catalog.facts import BadInputError, parse_moment

F = TypeVar("F", bound=Callable[..., Any])
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A name must not be able to move the cursor or begin a new line."""
    return CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def none_found(answer: Mapping[str, Any], none: str, whether: str) -> str:
    """Words an empty answer: `none` if it is complete, or else "Cannot tell whether ..."."""
    # An older server gives only the gaps.
    return none if answer.get("complete", not answer["gaps"]) else f"Cannot tell whether {whether}."


def echo_gaps(answer: Mapping[str, Any]) -> None:
    for gap in answer["gaps"]:
        click.echo(f"Gap: {printable(gap['message'])}", err=True)


def time_option(flag: str, help: str) -> Callable[[F], F]:
    def check(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
        try:
            if text is not None:
                parse_moment(text, flag)
        except BadInputError as error:
            raise click.UsageError(str(error)) from None
        return text

    return click.option(flag, metavar="TIME", callback=check, help=help)

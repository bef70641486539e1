"""The core's messages, in Python's words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ._core import InvalidInput, ResourceFailure

_FLAG_OR_SHELL_COMMAND = re.compile(r"(?<![^\s(])--([a-z][a-z-]*)|[:|] sgdsim .*")


def as_keywords(message: str) -> str:
    """Rewrites --step-size as step_size, except in a shell command that ends the message."""
    return _FLAG_OR_SHELL_COMMAND.sub(lambda m: m[1].replace("-", "_") if m[1] else m[0], message)


@contextmanager
def errors_in_keywords() -> Iterator[None]:
    try:
        yield
    except (InvalidInput, ResourceFailure) as error:
        raise type(error)(as_keywords(str(error))) from None

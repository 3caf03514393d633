"""Ending a command with one line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from surfdom.errors import SurfdomError


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (SurfdomError, OSError) as error:
        has_file = isinstance(error, OSError) and error.filename
        message = (
            f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and has_file else str(error)
        )
        print("error:", " ".join(message.splitlines()), file=sys.stderr)
        sys.exit(1)

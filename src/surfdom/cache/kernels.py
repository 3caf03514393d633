"""Numba functions whose compiled code is kept on disk."""

from collections.abc import Callable
from typing import Any

import numba

from surfdom.cache.code import code_digest


def kernel(**options: Any) -> Callable[[Callable], Any]:
    """Numba watches only a function's own file, though it compiles imported constants in.

    It names the stored code after the function, so that name gets a digest of all that the module imports.
    """

    def compiled(function: Callable) -> Any:
        function.__qualname__ += f"_{code_digest(function.__module__)}"
        return numba.njit(cache=True, nogil=True, **options)(function)

    return compiled

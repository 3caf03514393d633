"""Resuming in a directory whose last build was killed."""

import fcntl
import os
import shutil
import socket
from pathlib import Path

_CLAIM = Path(".snakemake/surfdom.claim")
_SNAKEMAKE_LOCKS = Path(".snakemake/locks")


def claim_directory() -> None:
    """Hold a lock that dies with this process, and clear up after a holder that died.

    Snakemake's own lock is a file that outlives a kill. It stays where another build may be alive: while
    the claim is held, was last made on another host, or cannot be made on this file system.
    """
    _CLAIM.parent.mkdir(exist_ok=True)
    descriptor = os.open(_CLAIM, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        return
    host = socket.gethostname().encode()
    if any(_SNAKEMAKE_LOCKS.glob("*")):
        if os.read(descriptor, 256) != host:
            return
        shutil.rmtree(_SNAKEMAKE_LOCKS)
        for folder in ("results", "cache"):
            for partial in Path(folder).rglob(".partial-*"):
                partial.unlink(missing_ok=True)
        for copies in Path("cache").glob("surfdom-*/queries"):
            shutil.rmtree(copies.parent)
    os.ftruncate(descriptor, 0)
    os.pwrite(descriptor, host, 0)

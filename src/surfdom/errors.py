"""Failures that a user can act on. Any other exception is a bug."""


class SurfdomError(Exception):
    """Stops a command with one line that names the cause."""


class InputError(SurfdomError):
    """A configuration, table, mesh or argument is wrong."""


class ProgramError(SurfdomError):
    """An external program is missing, was killed or left no usable output."""


class DownloadError(SurfdomError):
    """A server could not be reached or kept sending the wrong thing."""


class StructureError(SurfdomError):
    """One structure is bad data. This is the only failure that a build may turn into an exclusion."""

    def __init__(self, stage: str, reason: str) -> None:
        super().__init__(stage, reason)
        self.stage = stage
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


class InTheWay(SurfdomError):
    """A file that surfdom did not write lies where it would write."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} is in the way, and surfdom did not write it; move it, or work in another folder"
        )

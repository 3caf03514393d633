"""Sampling a map with APBS's multivalue program."""

from pathlib import Path

import numpy as np

from surfdom.electrostatics.grid import PotentialMap
from surfdom.errors import ProgramError
from surfdom.system.programs import Program, last_line

MULTIVALUE = Program("multivalue", "install Debian's or Ubuntu's package apbs", "/usr/lib/apbs/tools/bin")


def sample_with_multivalue(potential: PotentialMap, points: np.ndarray, time_limit_s: float) -> np.ndarray:
    potential.check_covers(points)  # outside the grid, multivalue reports garbage as success
    folder: Path = potential.path.parent
    np.savetxt(folder / "points.csv", points, fmt="%.6f", delimiter=",")
    output = MULTIVALUE.run(["points.csv", potential.path.name, "values.csv", "dxbin"], folder, time_limit_s)
    try:
        return np.loadtxt(folder / "values.csv", delimiter=",", usecols=3).reshape(len(points))
    except (OSError, ValueError):
        raise ProgramError(f"multivalue did not give a value for every vertex: {last_line(output)}") from None

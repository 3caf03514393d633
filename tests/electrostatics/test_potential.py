import numpy as np
import pytest
from shapes import sphere
from structures import demo_file

from surfdom.api import prepare
from surfdom.datatypes.chain import Chain
from surfdom.electrostatics.apbs import solve
from surfdom.electrostatics.multivalue import MULTIVALUE
from surfdom.electrostatics.settings import ElectrostaticsSettings
from surfdom.errors import ProgramError

BJERRUM_IN_VACUUM = 560.46  # e² / (4π ε₀ kT) in Å at 298.15 K
ION = Chain(
    ("ION",), ("1",), np.array(["I"]), np.array([0]), np.array([[3.0, 4, 5]]), np.ones(1), np.array([3.0])
)


def settings(ionic_strength=0.0, memory_mb=4000):
    return ElectrostaticsSettings("grid", ionic_strength, 2.0, 78.54, 0.5, 0.0, memory_mb)


@pytest.mark.parametrize("salt", [0.0, 0.15])
def test_the_born_ion(tmp_path, salt):
    points = sphere(7.0, 100, ION.coordinates[0]).vertices
    potential, _ = solve(ION, sphere(15.0, 100, ION.coordinates[0]).vertices, settings(salt), tmp_path, 120)
    kappa, exclusion = np.sqrt(salt) / 3.04, 3.0 + 2.0
    expected = BJERRUM_IN_VACUUM / 78.54 / 7 * np.exp(-kappa * (7 - exclusion)) / (1 + kappa * exclusion)
    assert potential.sample(points) == pytest.approx(expected, rel=0.02)
    with pytest.raises(ProgramError, match="outside APBS's grid"):
        potential.sample(points + 30)


def test_the_two_samplers_agree(require):
    require(MULTIVALUE.find(), "multivalue")
    ours, theirs = (
        prepare(demo_file("1zaa"), settings={"electrostatics": {"sampler": name}}).mesh.potential
        for name in ("grid", "multivalue")
    )
    assert ours.std() > 1
    assert np.abs(ours - theirs).max() < 0.001


def test_memory_bounds_the_grid():
    extent = np.array([150.0, 90, 80])
    free, bounded = (settings(memory_mb=limit).box_for(extent, extent + 2) for limit in (10_000, 500))
    assert (free.is_coarsened, bounded.is_coarsened) == (False, True)
    assert bounded.memory_mb <= 500 < free.memory_mb
    assert np.all(bounded.lengths >= extent + 2)


def test_a_silent_failure_of_apbs_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setenv("SURFDOM_APBS", "true")
    with pytest.raises(ProgramError, match="wrote no potential"):
        solve(ION, sphere(7.0, 100).vertices, settings(), tmp_path, 10)

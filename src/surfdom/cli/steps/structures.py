"""The four steps for one structure."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any

from surfdom.cli.steps.finishing import finish
from surfdom.errors import InputError

TIME_LIMIT_S = 3600.0


def clean_structure(
    *,
    file: Path,
    out: Path,
    max_rebuilt_share: float,
    chain: str | None = None,
    residues: str | None = None,
    assembly: str | None = None,
    keep_metals: bool = False,
    min_plddt: float | None = None,
    sha256: str | None = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> None:
    """Cut out chains or a domain, and rebuild its missing heavy atoms.

    --sha256 is what the uncompressed file must be.
    """
    source = {"file": str(file), "chain": chain, "residues": residues, "assembly": assembly, "sha256": sha256}
    print(file, chain or "", residues or "")
    settings = {"max_rebuilt_share": max_rebuilt_share, "keep_metals": keep_metals, "min_plddt": min_plddt}
    _run("cleaned", settings, [], out, None, time_limit_s, source)
    finish("clean")


def protonate_structure(
    *,
    atoms: Path,
    out: Path,
    ph: float,
    force_field: str,
    mend_from: Path | None = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> None:
    """Add hydrogens, charges and radii.

    With --mend-from, a build's worklist, a damaged input is made again.
    """
    _run("protonated", {"ph": ph, "force_field": force_field}, [atoms], out, mend_from, time_limit_s)
    finish("protonate")


def compute_surface(
    *,
    atoms: Path,
    out: Path,
    engine: str,
    probe_radius: float,
    scale: float,
    max_box: int | None = None,
    mend_from: Path | None = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> None:
    """Make and check the mesh."""
    settings = {"engine": engine, "probe_radius": probe_radius, "scale": scale, "max_box": max_box}
    _run("surfaces", settings, [atoms], out, mend_from, time_limit_s)
    finish("surface")


def compute_potential(
    *,
    atoms: Path,
    surface: Path,
    out: Path,
    sampler: str,
    ionic_strength: float,
    protein_dielectric: float,
    solvent_dielectric: float,
    grid_spacing: float,
    sampling_offset: float,
    max_memory_mb: int,
    mend_from: Path | None = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> None:
    """Solve for the potential, and sample it at each vertex."""
    settings = {
        "sampler": sampler,
        "ionic_strength": ionic_strength,
        "protein_dielectric": protein_dielectric,
        "solvent_dielectric": solvent_dielectric,
        "grid_spacing": grid_spacing,
        "sampling_offset": sampling_offset,
        "max_memory_mb": max_memory_mb,
    }
    _run("potentials", settings, [atoms, surface], out, mend_from, time_limit_s)
    finish("potential")


def _run(
    stage: str,
    settings: dict[str, Any],
    inputs: list[Path],
    out: Path,
    mend_from: Path | None,
    time_limit_s: float,
    source: dict[str, Any] | None = None,
) -> None:
    gc.disable()  # the process is short, and its libraries make very many objects
    from surfdom.cache.entries import write_entry
    from surfdom.dataset.worklist import Worklist
    from surfdom.preparation.tasks import Task, Worker

    def task_of(entry: str) -> Task:
        if mend_from is None:
            raise InputError(f"{entry} is missing or damaged")
        return Worklist.load(mend_from).tasks[entry]

    entry = Worker(task_of, time_limit_s).make(Task(stage, settings, list(map(str, inputs)), source))
    write_entry(out, entry)
    print(entry.record)
    gc.freeze()  # or leaving would collect them


STEPS: list[Callable[..., None]] = [clean_structure, protonate_structure, compute_surface, compute_potential]

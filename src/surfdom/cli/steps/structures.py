"""The four steps for one structure."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from surfdom.cli.steps.finishing import finish
from surfdom.errors import InputError
from surfdom.system.programs import limit_threads

app = typer.Typer()
File = Annotated[Path, Option()]
Number = Annotated[float, Option()]
Text = Annotated[str, Option()]
MendFrom = Annotated[
    Path | None, Option(help="A build's worklist, from which a damaged input is made again.")
]
TIME_LIMIT_S = 3600.0


@app.command()
def clean_structure(
    structure: File,
    out: File,
    max_rebuilt_share: Number,
    chain: str | None = None,
    residues: str | None = None,
    sha256: Annotated[str | None, Option(help="What the uncompressed file must be.")] = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> None:
    """Cut out one chain or domain, and rebuild its missing heavy atoms."""
    source = {"file": str(structure), "chain": chain, "residues": residues, "sha256": sha256}
    print(structure, chain or "", residues or "")
    _run("cleaned", {"max_rebuilt_share": max_rebuilt_share}, [], out, None, time_limit_s, source)
    finish("clean")


@app.command()
def protonate_structure(
    atoms: File,
    out: File,
    ph: Number,
    force_field: Text,
    mend_from: MendFrom = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> None:
    """Add hydrogens, charges and radii."""
    _run("protonated", {"ph": ph, "force_field": force_field}, [atoms], out, mend_from, time_limit_s)
    finish("protonate")


@app.command()
def compute_surface(
    atoms: File,
    out: File,
    engine: Text,
    probe_radius: Number,
    scale: Number,
    max_box: int | None = None,
    mend_from: MendFrom = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> None:
    """Make and check the mesh."""
    settings = {"engine": engine, "probe_radius": probe_radius, "scale": scale, "max_box": max_box}
    _run("surfaces", settings, [atoms], out, mend_from, time_limit_s)
    finish("surface")


@app.command()
def compute_potential(
    atoms: File,
    surface: File,
    out: File,
    sampler: Text,
    ionic_strength: Number,
    protein_dielectric: Number,
    solvent_dielectric: Number,
    grid_spacing: Number,
    sampling_offset: Number,
    max_memory_mb: Annotated[int, Option()],
    mend_from: MendFrom = None,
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
    limit_threads(1)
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

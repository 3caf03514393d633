"""From an input to what an index keeps of it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.datatypes.residues import tidy_ranges
from surfdom.datatypes.trace import Residues
from surfdom.errors import InputError, StructureError
from surfdom.index.store import Described
from surfdom.methods.descriptions import on_track
from surfdom.methods.fit.packing import packed
from surfdom.preparation.prepared import prepare_in_memory
from surfdom.preparation.quick import quick_surface
from surfdom.search.inputs import Input, each_chain
from surfdom.search.surfaces import file_mesh, file_residues
from surfdom.structure.choosing import Part
from surfdom.structure.entry import Entry
from surfdom.structure.read import parse_entry, read_content
from surfdom.system.files import short_digest, structure_stem


def describe(item: Input, origin: str, config: Mapping[str, Any]) -> Iterator[Described | InputError]:
    """One for each protein chain, unless some are named. The track is the last of the configuration's."""
    try:
        entry = parse_entry(read_content(item.file)) if item.is_structure else None
    except (StructureError, OSError) as error:
        yield InputError(f"{item.name}: {error}")
        return
    for part in each_chain(item, entry):
        try:
            mesh, residues, _ = surface_of(part, config, entry)
            arrays = packed(on_track(mesh, config["tracks"][-1], part.name))
        except InputError as error:
            yield InputError(str(error).replace(str(item.file), item.name, item.name not in str(error)))
            continue
        # One model as mmCIF and as PDB has one name and the same atoms. A dataset's items are never copies.
        shape = arrays["frame"] if residues is None else residues.alpha_carbons
        content = [structure_stem(item.file.name), shape.astype(float).round(2).tolist(), item.label]
        yield Described(part.name, item.label, origin, short_digest(content), arrays, residues)


def surface_of(
    item: Input, config: Mapping[str, Any], entry: Entry | None = None
) -> tuple[Mesh, Residues | None, Chain | None]:
    if not item.is_structure:
        return file_mesh(item), file_residues(item), None
    part = Part(item.chain, tidy_ranges(item.residues), item.assembly)
    try:
        if "electro" in config["tracks"]:
            prepared = prepare_in_memory({"file": str(item.file), **vars(part)}, config)
            return prepared.mesh, Residues.of(prepared.chain, prepared.record["chain"]), prepared.chain
        mesh, chain = quick_surface(entry or parse_entry(read_content(item.file)), part, config)
    except StructureError as error:
        raise InputError(f"{item.name}: {error.reason}") from None
    is_one = len(set(chain.residue_chains)) == 1
    return mesh, Residues.of(chain), replace(chain, residue_chains=()) if is_one else chain

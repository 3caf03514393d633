"""Reading the PDB format with Biopython."""

import io
from typing import Any

from Bio.PDB.PDBExceptions import PDBConstructionException
from Bio.PDB.PDBParser import PDBParser
from Bio.PDB.StructureBuilder import StructureBuilder

from surfdom.structure.entry import Atom, Entry

_COORDINATES = ("ATOM  ", "HETATM")


class _AtomCollector(StructureBuilder):
    """Keeps every record. Biopython's own hierarchy drops those that clash, which we must judge ourselves."""

    def __init__(self) -> None:
        super().__init__()
        self.atoms: list[Atom] = []

    def init_chain(self, chain_id: str) -> None:
        self.chain_id = chain_id.strip()

    def init_residue(self, resname: str, field: str, resseq: int, icode: str) -> None:
        self.label, self.residue_name = f"{resseq}{icode.strip().upper()}", resname.upper()
        self.is_hetero = field != " "

    def init_atom(self, *fields: Any, **_: Any) -> None:
        name, position, _b_factor, occupancy, altloc = fields[:5]
        x, y, z = (round(value, 3) for value in position.tolist())
        occupancy = 1.0 if occupancy is None else occupancy
        details = (name.strip().upper(), altloc.strip(), occupancy, self.is_hetero, (x, y, z))
        self.atoms.append(Atom(self.chain_id, self.label, self.residue_name, *details))


def parse_pdb(text: str, alpha_carbons_only: bool = False) -> Entry:
    """Raises ValueError, with the cause, on a damaged file."""
    lines = [line[:6].upper() + line[6:] for line in text.splitlines()]
    _check_whole(lines, text)
    entry, records, has_atoms = Entry([]), [], False
    for line in lines:
        is_atom = line.startswith(_COORDINATES)
        has_atoms |= is_atom
        if has_atoms and line.startswith(("END", "MODEL")):
            break
        wanted = (
            is_atom and line[17:20] not in ("HOH", "WAT") and (not alpha_carbons_only or "CA" in line[12:16])
        )
        # Blank lines stand in for the rest, so that Biopython's line numbers are the file's.
        records.append(line if wanted else "")
        if not is_atom:
            _read_annotation(line.ljust(80), entry)
    if not has_atoms:
        raise ValueError("no atoms: it is neither a PDB nor an mmCIF coordinate file")
    collector = _AtomCollector()
    try:
        PDBParser(structure_builder=collector, QUIET=True).get_structure(
            "", io.StringIO("\n".join(records) + "\n")
        )
    except PDBConstructionException as error:
        raise ValueError(f"damaged: {error}") from None
    except (ValueError, IndexError):
        raise ValueError(f"damaged: line {collector.line_counter} is not a valid atom record") from None
    entry.atoms = collector.atoms
    return entry


def _read_annotation(line: str, entry: Entry) -> None:
    if line.startswith("SEQRES"):
        entry.sequences.setdefault(line[11].strip(), []).extend(line[19:70].split())
    elif line.startswith("MODRES"):
        entry.parents[line[12:15].strip()] = line[24:27].strip()
    elif line.startswith("SSBOND"):
        ends = ((line[at].strip(), line[at + 2 : at + 7].strip()) for at in (15, 29))
        entry.disulfides.add(frozenset(ends))


def _check_whole(lines: list[str], text: str) -> None:
    filled = [line.rstrip() for line in lines if line.strip()]
    if len(filled) < 2:
        return
    last, before = filled[-1], filled[-2]
    among_atoms = (*_COORDINATES, "ANISOU")
    if not any(kind.startswith(last[:6]) for kind in among_atoms):
        return
    if not text.endswith(("\n", "\r")) and len(last) < len(before):
        raise ValueError("cut short: its last atom record is incomplete")
    if any(line.startswith(("HEADER", "SEQRES")) for line in filled):
        raise ValueError("cut short: it has a header but stops among the atoms, without TER or END")

"""Reading the PDB format with Biopython, as the archive and as simulation programs write it."""

import io
import re
from typing import Any

import numpy as np
from Bio.PDB.PDBExceptions import PDBConstructionException
from Bio.PDB.PDBParser import PDBParser
from Bio.PDB.StructureBuilder import StructureBuilder

from surfdom.structure.chemistry import HEAVY_ATOMS, OTHER_NAMES, WATERS
from surfdom.structure.entry import Atom, Copies, Entry
from surfdom.structure.molecules import Place, name_molecules

_COORDINATES = ("ATOM  ", "HETATM")
_LAST_COORDINATE, _LAST_COLUMN = 54, 78


class _AtomCollector(StructureBuilder):
    """Keeps every record. Biopython's own hierarchy drops those that clash, which we must judge ourselves."""

    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self.lines = lines
        self.atoms: list[Atom] = []

    def init_chain(self, chain_id: str) -> None:
        pass

    def init_residue(self, resname: str, field: str, resseq: int, icode: str) -> None:
        pass

    def init_atom(self, *fields: Any, **_: Any) -> None:
        name, position, b_factor, occupancy, altloc = fields[:5]
        line = self.lines[len(self.atoms)]
        x, y, z = (round(value, 3) for value in position.tolist())
        residue, chain = _residue_and_chain(line)
        identity = (chain, _label(line), residue, name.strip().upper(), altloc.strip())
        details = (1.0 if occupancy is None else occupancy, line.startswith("HETATM"), (x, y, z), b_factor)
        self.atoms.append(Atom(*identity, *details, line[76:78].strip().upper(), None, chain))


def parse_pdb(text: str, alpha_carbons_only: bool = False) -> Entry:
    """Raises ValueError, with the cause, on a damaged file."""
    lines = [re.sub(r"^ATOM [\d*]", "ATOM  ", line[:6].upper()) + line[6:] for line in text.splitlines()]
    _check_whole(lines, text)
    entry, places = Entry([]), _first_model(lines)
    if not places:
        raise ValueError("no atoms: it is neither a PDB nor an mmCIF coordinate file")
    wanted = [
        at
        for at in places
        if _residue_and_chain(lines[at])[0] not in WATERS
        and (not alpha_carbons_only or "CA" in lines[at][12:16])
    ]
    collector = _AtomCollector([lines[at] for at in wanted])
    # Biopython reads only decimal residue numbers, so it gets none.
    records = "".join(f"{line[:22]}   1{line[26:]}\n" for line in collector.lines)
    try:
        PDBParser(structure_builder=collector, QUIET=True).get_structure("", io.StringIO(records + "END\n"))
    except (PDBConstructionException, ValueError, IndexError):
        raise ValueError(
            f"damaged: line {wanted[len(collector.atoms)] + 1} is not a valid atom record"
        ) from None
    _read_annotations(
        [line.ljust(80) for line in lines if not line.startswith((*_COORDINATES, "ANISOU"))], entry
    )
    entry.atoms = name_molecules(collector.atoms, [places[at] for at in wanted], entry)
    return entry


def _first_model(lines: list[str]) -> dict[int, Place]:
    """By line. After END may come another file's molecules, or the next frame, which repeats the atoms."""
    files: list[dict[int, Place]] = [{}]
    stretch, is_later_model = 0, False
    for at, line in enumerate(lines):
        if line.startswith(_COORDINATES):
            if not is_later_model:
                files[-1][at] = Place(line[72:76].strip(), stretch)
        elif line.startswith(("ENDMDL", "MODEL")):
            is_later_model = bool(files[-1])
        elif line.startswith(("TER", "END")):
            stretch += 1
            if line.rstrip() == "END":
                files, is_later_model = [*files, {}], False
    distinct = {tuple(lines[at][12:27] for at in file): file for file in reversed(files)}
    return dict(sorted(place for file in distinct.values() for place in file.items()))


def _residue_and_chain(line: str) -> tuple[str, str]:
    """The column between them may hold a fourth letter of the one, or a first of the other."""
    name = line[17:21].strip().upper()
    if name[:3] in HEAVY_ATOMS and name not in OTHER_NAMES and not line[17].isspace():
        return name[:3], line[20:22].strip()
    return name, line[21:22].strip()


def _label(line: str) -> str:
    """Past 9999, programs write a fifth digit, hybrid-36 or hexadecimal."""
    number, code = line[22:26].strip(), line[26:27].strip()
    if code.isdigit():
        return str(int(number + code))
    if re.fullmatch(r"[A-Z][0-9A-Z]{3}", number):
        return f"{int(number, 36) - 10 * 36**3 + 10_000}{code.upper()}"
    if number == "****":
        return "9999"
    return f"{int(number, 16 if re.fullmatch('[0-9]*[a-f][0-9a-f]*', number) else 10)}{code.upper()}"


def _read_annotations(lines: list[str], entry: Entry) -> None:
    for line in lines:
        if line.startswith("SEQRES"):
            entry.sequences.setdefault(line[11].strip(), []).extend(line[19:70].split())
        elif line.startswith("MODRES"):
            entry.parents[line[12:15].strip()] = line[24:27].strip()
        elif line.startswith("SSBOND"):
            entry.disulfides.add(
                frozenset((line[at].strip(), line[at + 2 : at + 7].strip()) for at in (15, 29))
            )
        elif line.startswith("EXPDTA"):
            entry.method = entry.method or line[10:70].strip()
    remarks = "\n".join(line[10:] for line in lines if line.startswith("REMARK 350"))
    for name, text in re.findall(r"BIOMOLECULE: *(\w+)(.*?)(?=BIOMOLECULE:|\Z)", remarks, re.DOTALL):
        entry.assemblies[name] = [_copies(part) for part in text.split("APPLY THE FOLLOWING TO")[1:]]


def _copies(text: str) -> Copies:
    """Without operators if any is damaged, which matters only to whoever asks for that assembly."""
    chains = re.findall(r"\w+", " ".join(re.findall(r"CHAINS:(.{0,40})", text)))
    rows = [re.findall(r"-?\d*\.\d+", row)[:4] for row in re.findall(r"BIOMT[123](.*)", text)]
    is_whole = len(rows) % 3 == 0 and all(len(row) == 4 for row in rows)
    matrices = np.array(rows if is_whole else [], float).reshape(-1, 3, 4)
    units = ["" if chain == "NULL" else chain for chain in chains]
    return Copies(units, [[np.vstack([matrix, [0, 0, 0, 1]]) for matrix in matrices]])


def _check_whole(lines: list[str], text: str) -> None:
    """Only half a record is evidence: many programs write no END."""
    filled = [line.rstrip() for line in lines[-20:] if line.strip()]
    if len(filled) < 2 or not any(kind.startswith(filled[-1][:6]) for kind in (*_COORDINATES, "ANISOU")):
        return
    least = _LAST_COORDINATE if text.endswith(("\n", "\r")) else min(len(filled[-2]), _LAST_COLUMN)
    if len(filled[-1]) < least:
        raise ValueError("cut short: its last atom record is incomplete")

"""The demo's coordinate files, and ways to damage them."""

import gzip

import numpy as np

from surfdom.structure.choosing import Part
from surfdom.structure.clean import CleaningSettings, clean
from surfdom.structure.read import parse_entry
from surfdom.system.install import RESOURCES

FOLDER = RESOURCES / "demo/structures"


def demo_file(entry):
    return FOLDER / f"{entry}_extract.pdb.gz"


def atom_lines(entry="1zaa"):
    """By default a zinc finger: chain B, residues 34 to 61."""
    text = gzip.decompress(demo_file(entry).read_bytes()).decode()
    return [line.ljust(80) for line in text.splitlines() if line.startswith("ATOM")]


def number(line):
    return int(line[22:26])


def name(line):
    return line[12:16].strip()


def put(line, column, text):
    return line[:column] + text + line[column + len(text) :]


def position(line):
    return [float(line[at : at + 8]) for at in (30, 38, 46)]


def shifted(line, offset):
    return put(line, 30, "".join(f"{value + offset:8.3f}" for value in position(line)))


def text_of(lines):
    return "\n".join(lines) + "\nEND\n"


def as_mmcif(pdb_text):
    import gemmi

    structure = gemmi.read_pdb_string(pdb_text)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string()


LINES = atom_lines()


def cleaned(content, chain=None, residues=None, assembly=None, **settings):
    text = content if isinstance(content, str) else text_of(content)
    return clean(parse_entry(text.encode()), Part(chain, residues, assembly), CleaningSettings(**settings))[
        1:
    ]


def edited(residues, change):
    """Replace each atom of those residues by what `change` gives: a line, several, or None."""
    result = [change(line) if number(line) in residues else line for line in LINES]
    return [line for item in result if item for line in ([item] if isinstance(item, str) else item)]


def hetero(name, residue, label, place, chain="B", element=None):
    x, y, z = place
    atom = f"{name:<4}" if len(element or name[0]) == 2 else f" {name:<3}"
    start = f"HETATM 9999 {atom} {residue:>3} {chain}{label:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00"
    return f"{start:76}{element or name[0]:>2}"


def atom_of(residue, wanted, lines=LINES):
    return np.array(position(next(x for x in lines if (number(x), name(x)) == (residue, wanted))))


def moved_to(line, place):
    return put(line, 30, "".join(f"{value:8.3f}" for value in place))

"""The demo's coordinate files, and ways to damage them."""

import gzip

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

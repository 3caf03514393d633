"""What residue and atom names mean."""

from collections.abc import Collection

from Bio.Data.PDBData import protein_letters_1to3, protein_letters_3to1_extended

from surfdom.structure.entry import Atom

BACKBONE = ("N", "CA", "C", "O")
_SIDE_CHAINS = {
    "ALA": "CB",
    "ARG": "CB CG CD NE CZ NH1 NH2",
    "ASN": "CB CG OD1 ND2",
    "ASP": "CB CG OD1 OD2",
    "CYS": "CB SG",
    "GLN": "CB CG CD OE1 NE2",
    "GLU": "CB CG CD OE1 OE2",
    "GLY": "",
    "HIS": "CB CG ND1 CD2 CE1 NE2",
    "ILE": "CB CG1 CG2 CD1",
    "LEU": "CB CG CD1 CD2",
    "LYS": "CB CG CD CE NZ",
    "MET": "CB CG SD CE",
    "PHE": "CB CG CD1 CD2 CE1 CE2 CZ",
    "PRO": "CB CG CD",
    "SER": "CB OG",
    "THR": "CB OG1 CG2",
    "TRP": "CB CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2",
    "TYR": "CB CG CD1 CD2 CE1 CE2 CZ OH",
    "VAL": "CB CG1 CG2",
}
HEAVY_ATOMS = {residue: (*BACKBONE, *atoms.split()) for residue, atoms in _SIDE_CHAINS.items()}

# Simulation programs name protonation states and ends. Some of these names also belong to unrelated ligands.
_STATES = {
    "HIS": "HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH HISP HIS1",
    "CYS": "CYX CYM CYN CYS1 CYS2 CYSH CYSD",
    "ASP": "ASH ASPH ASPP",
    "GLU": "GLH GLUH GLUP",
    "LYS": "LYN LYP LSN LYSH LYSN",
    "ARG": "AR0 ARN ARGN",
    "TYR": "TYM",
    "ASN": "ASN1 NLN",
}
OTHER_NAMES = {name: parent for parent, names in _STATES.items() for name in names.split()}
OTHER_NAMES |= {
    end + name: parent
    for name, parent in (*OTHER_NAMES.items(), *zip(HEAVY_ATOMS, HEAVY_ATOMS, strict=True))
    for end in "NC"
    if len(name) == 3
}
_MIRRORED = "DAL DAR DSG DAS DCY DGN DGL - DHI DIL DLE DLY MED DPN DPR DSN DTH DTR DTY DVA"
D_RESIDUES = {
    name: parent for name, parent in zip(_MIRRORED.split(), HEAVY_ATOMS, strict=True) if name != "-"
}
# Pyroglutamate's ring is kept as a cap on an alanine.
_FIXED_PARENTS = {**D_RESIDUES, "PCA": "ALA"}
_OTHER_PARENTS = {"SEC": "CYS", "PYL": "LYS", "ASX": "ASP", "GLX": "GLU"}
WATERS = frozenset(
    ["HOH", "WAT", "DOD", "H2O", "SOL", "TIP", "TIP3", "TIP4", "TIP5", "T3P", "T4P", "SPC", "SPCE"]
)
_ATOM_SYNONYMS = {
    "OT1": "O",
    "OC1": "O",
    "O1": "O",
    "OT2": "OXT",
    "OC2": "OXT",
    "O2": "OXT",
    "OT": "OXT",
    "O'": "O",
    "O''": "OXT",
}
_RESIDUE_ATOM_SYNONYMS = {
    ("MET", "SE"): "SD",
    ("MET", "SED"): "SD",
    ("CYS", "SE"): "SG",
    ("ILE", "CD"): "CD1",
}

_ION_NAMES = {"SOD": "NA", "POT": "K", "CAL": "CA", "LIT": "LI", "CES": "CS", "CLA": "CL", "IOD": "I"}
_IONS = {
    -1: "F CL BR I",
    1: "LI NA K RB CS AG TL AU CU1",
    2: "MG CA SR BA MN FE2 CO NI CU ZN CD HG PB PD PT",
    3: "AL GA V CR FE Y RU RH IR OS LA CE PR SM EU GD TB HO YB LU MN3 3CO 3NI",
}
ION_CHARGES = {name: charge for charge, names in _IONS.items() for name in names.split()}  # by residue name


def parent_residue(
    name: str, is_hetero: bool, declared: dict[str, str], atoms: Collection[str] = ()
) -> str | None:
    """The standard amino acid that a residue name stands for, if one is known. `atoms` are its heavy ones."""
    if name in HEAVY_ATOMS:
        return name
    state = OTHER_NAMES.get(name)
    has_its_atoms = state is not None and bool(atoms) and _fits(state, atoms)
    candidates = (
        _FIXED_PARENTS.get(name),
        state if has_its_atoms or not is_hetero else None,
        declared.get(name),
        _OTHER_PARENTS.get(name),
        protein_letters_1to3.get(protein_letters_3to1_extended.get(name, "")),
    )
    known = next((candidate for candidate in candidates if candidate in HEAVY_ATOMS), None)
    if known or is_hetero or name == "UNK":
        return known
    return next(
        (p for p in HEAVY_ATOMS if _fits(p, atoms) and len(set(atoms) - {"OXT"}) == len(HEAVY_ATOMS[p])), None
    )


def element_of(atom: Atom, is_alone: bool = False) -> str:
    """As the file gives it, or else from the name. Only an atom that `is_alone` may be an ion."""
    letters = "".join(filter(str.isalpha, atom.name)) or "X"
    if is_alone and (atom.residue_name.startswith(letters) or atom.residue_name in _ION_NAMES):
        return _ION_NAMES.get(atom.residue_name, letters)
    # Some programs write only the first letter of any element.
    if letters in ("FE", "ZN", "MG", "MN", "CU", "SE", "CL", "BR") and letters.startswith(atom.element):
        return letters
    return atom.element if atom.element.isalpha() else letters[0]


def _fits(parent: str, atoms: Collection[str]) -> bool:
    return {standard_atom_name(parent, name) for name in atoms} <= {*HEAVY_ATOMS[parent], "OXT"}


def standard_atom_name(parent: str, name: str) -> str:
    return _RESIDUE_ATOM_SYNONYMS.get((parent, name)) or _ATOM_SYNONYMS.get(name, name)

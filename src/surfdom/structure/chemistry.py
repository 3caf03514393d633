"""What residue and atom names mean."""

from Bio.Data.PDBData import protein_letters_1to3, protein_letters_3to1_extended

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

# Simulation programs name protonation states. Some of these names also belong to unrelated ligands.
_PROTONATION_STATES = {
    **dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "HIS"),
    **dict.fromkeys(("CYX", "CYM"), "CYS"),
    "ASH": "ASP",
    "GLH": "GLU",
    "LYN": "LYS",
}
_OTHER_PARENTS = {"SEC": "CYS", "PYL": "LYS", "ASX": "ASP", "GLX": "GLU"}
_ATOM_SYNONYMS = {"OT1": "O", "OC1": "O", "O1": "O", "OT2": "OXT", "OC2": "OXT", "O2": "OXT", "OT": "OXT"}
_RESIDUE_ATOM_SYNONYMS = {
    ("MET", "SE"): "SD",
    ("MET", "SED"): "SD",
    ("CYS", "SE"): "SG",
    ("ILE", "CD"): "CD1",
}

_METALS = (
    "LI NA MG AL K CA V CR MN FE CO NI CU ZN GA RB SR Y MO RU RH PD AG CD CS BA LA CE PR SM EU GD TB HO YB"
)
METALS = frozenset(f"{_METALS} LU W RE OS IR PT AU HG TL PB U".split())


def parent_residue(name: str, is_hetero: bool, declared: dict[str, str]) -> str | None:
    """The standard amino acid that a residue name stands for, if one is known."""
    candidates = (
        name,
        declared.get(name),
        None if is_hetero else _PROTONATION_STATES.get(name),
        _OTHER_PARENTS.get(name),
        protein_letters_1to3.get(protein_letters_3to1_extended.get(name, "")),
    )
    return next((candidate for candidate in candidates if candidate in HEAVY_ATOMS), None)


def standard_atom_name(parent: str, name: str) -> str:
    return _RESIDUE_ATOM_SYNONYMS.get((parent, name)) or _ATOM_SYNONYMS.get(name, name)

"""One chain or domain as standard heavy atoms, with a record of all that was changed."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.residues import ResidueRange
from surfdom.errors import StructureError
from surfdom.structure.chemistry import HEAVY_ATOMS, METALS
from surfdom.structure.domain import cut_domain
from surfdom.structure.entry import Entry
from surfdom.structure.polymer import Residue, choose_chain, polymer_residues

MIN_RESIDUES = 3
MAX_RESIDUES = 9000
MAX_EXTENT = 900.0  # Å; the fixed columns that pdb2pqr and EDTSurf read hold no more
MAX_FRAGMENT_SHARE = 0.2
METAL_CONTACT = 3.0
DISULFIDE_LIMIT = 2.5  # pdb2pqr bonds any two cysteine sulfurs this close


@dataclass(frozen=True)
class Changes:
    converted_residues: list[str]
    dropped_residues: list[str]
    altloc_residues: int
    gaps: list[str]
    metals_removed: list[str]
    inferred_disulfides: list[str]


def clean(
    entry: Entry, chain_id: str | None, wanted: ResidueRange | None, max_unknown_share: float
) -> tuple[str, Chain, Changes]:
    chain_id = choose_chain(entry, chain_id)
    residues = polymer_residues(entry, chain_id)
    if wanted is not None:
        residues = cut_domain(residues, wanted, entry.sequences.get(chain_id, []))
    kept = [residue for residue in residues if _has_backbone(residue)]
    _check_residues(residues, kept, max_unknown_share)
    chain = _to_chain(kept)
    extent = np.ptp(chain.coordinates, axis=0).max()
    if not extent <= MAX_EXTENT:
        raise StructureError("clean", f"the atoms span {extent:.0f} Å; the limit is {MAX_EXTENT:.0f} Å")
    changes = Changes(
        converted_residues=[
            f"{r.deposited_name}{r.label}>{r.name}" for r in kept if r.name != r.deposited_name
        ],
        dropped_residues=[f"{r.deposited_name}{r.label}" for r in residues if not _has_backbone(r)],
        altloc_residues=sum(residue.had_altlocs for residue in kept),
        gaps=[f"{a.label}..{b.label}" for a, b in pairwise(kept) if not a.is_bonded_to(b)],
        metals_removed=_metals(entry, chain_id if wanted is None else None, chain),
        inferred_disulfides=_undeclared_disulfides(entry, chain_id, kept),
    )
    return chain_id, chain, changes


def _has_backbone(residue: Residue) -> bool:
    """Three atoms fix a residue's orientation; with fewer, repair would invent it, mirrored half the time."""
    present = residue.atoms.keys()
    return len(present & {"N", "CA", "C"}) >= 2 and len(present - {"OXT"}) >= 3


def _check_residues(residues: list[Residue], kept: list[Residue], max_unknown_share: float) -> None:
    total, fragments = len(residues), len(residues) - len(kept)
    unknown = sum(not residue.has_known_type for residue in kept)
    if total > MAX_RESIDUES:
        raise StructureError("clean", f"{total} residues; the limit is {MAX_RESIDUES}")
    if fragments > max(2, MAX_FRAGMENT_SHARE * total):
        raise StructureError(
            "clean", f"a CA trace: {fragments} of {total} residues have no backbone to build on"
        )
    if len(kept) < MIN_RESIDUES:
        raise StructureError("clean", f"only {len(kept)} residues; at least {MIN_RESIDUES} are needed")
    if unknown > max_unknown_share * total:
        raise StructureError("clean", f"{unknown} of {total} residues are of unknown type (UNK)")


def _to_chain(residues: list[Residue]) -> Chain:
    atoms = [
        (index, name)
        for index, residue in enumerate(residues)
        for name in (*HEAVY_ATOMS[residue.name], "OXT")
        if name in residue.atoms and (name != "OXT" or residue is residues[-1])
    ]
    return Chain(
        residue_names=tuple(residue.name for residue in residues),
        residue_labels=tuple(residue.label for residue in residues),
        atom_names=np.array([name for _, name in atoms], "U4"),
        atom_residues=np.array([index for index, _ in atoms]),
        coordinates=np.array([residues[index].atoms[name] for index, name in atoms]),
    )


def _metals(entry: Entry, whole_chain_id: str | None, chain: Chain) -> list[str]:
    """Metals that touch the kept atoms or, when the whole chain is kept, carry its id."""
    sizes = Counter((atom.chain, atom.label, atom.residue_name, atom.altloc) for atom in entry.atoms)
    found = {}
    for atom in entry.atoms:
        symbol = atom.name.rstrip("0123456789+")
        if symbol not in METALS:
            continue
        # CA, CD and NA also name carbons and nitrogens, so most metals count only as lone ions.
        is_ion = atom.residue_name.startswith(symbol) and sizes[(*atom[:3], atom.altloc)] == 1
        if not (is_ion or (atom.is_hetero and symbol in ("FE", "ZN", "MG", "MN", "CU"))):
            continue
        nearest = np.linalg.norm(chain.coordinates - atom.position, axis=1).min()
        if atom.chain == whole_chain_id or nearest < METAL_CONTACT:
            found[atom.chain, atom.label, atom.name] = symbol
    return sorted(found.values())


def _undeclared_disulfides(entry: Entry, chain_id: str, residues: list[Residue]) -> list[str]:
    sulfurs = [
        (residue.label, np.array(residue.atoms["SG"])) for residue in residues if "SG" in residue.atoms
    ]
    return [
        f"{a}..{b}"
        for (a, here), (b, there) in combinations(sulfurs, 2)
        if np.linalg.norm(here - there) < DISULFIDE_LIMIT
        and frozenset([(chain_id, a), (chain_id, b)]) not in entry.disulfides
    ]

"""The chosen chains or domain as standard heavy atoms, with a record of all that was changed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from Bio.PDB.kdtrees import KDTree

from surfdom.datatypes.chain import Chain
from surfdom.errors import StructureError
from surfdom.structure import groups, plausibility
from surfdom.structure.charges import formal_charge
from surfdom.structure.chemistry import HEAVY_ATOMS, ION_CHARGES, element_of
from surfdom.structure.choosing import MAX_RESIDUES, Part, choose, trimmed
from surfdom.structure.entry import Atom, Entry
from surfdom.structure.groups import Group
from surfdom.structure.polymer import Residue

MIN_RESIDUES = 3
MAX_FRAGMENT_SHARE = 0.2
DISULFIDE_LIMIT = 2.5  # pdb2pqr bonds any two cysteine sulfurs this close
_SIDE_CHAIN_CHARGES = {"LYS": 1, "ARG": 1, "ASP": -1, "GLU": -1}


@dataclass(frozen=True)
class CleaningSettings:
    max_rebuilt_share: float = 0.3
    keep_metals: bool = False
    min_plddt: float | None = None


@dataclass(frozen=True)
class Changes:
    converted_residues: list[str]
    dropped_residues: list[str]
    altloc_residues: int
    gaps: list[str]
    metals_removed: list[str]
    inferred_disulfides: list[str]
    removed_atoms: list[str]
    removed_charge: int
    misplaced_atoms: list[str]
    trimmed_residues: int
    d_residues: list[str]
    kept_groups: list[str]
    metals_kept: list[str]
    cyclic_chains: list[str]


def clean(entry: Entry, part: Part, settings: CleaningSettings) -> tuple[str, Chain, Changes]:
    """The chains' ids, joined by commas, with their atoms. Caps, links and ions follow the amino acids."""
    chosen = choose(entry, part)
    entry, everything = chosen.entry, [residue for chain in chosen.chains.values() for residue in chain]
    residues = trimmed(everything, None if entry.is_experimental else settings.min_plddt)
    if len(residues) > MAX_RESIDUES:
        raise StructureError("clean", f"{len(residues)} residues; the limit is {MAX_RESIDUES}")
    plausibility.check_unit(residues)
    misplaced = plausibility.drop_placeholders(residues)
    kept = [residue for residue in residues if residue.has_backbone]
    molecules = {
        chain: [r for r in kept if r.chain == chain] for chain in dict.fromkeys(r.chain for r in kept)
    }

    others = groups.other_groups(entry, chosen.polymer, chosen.chains)
    odd = {r: _as_group(r) for r in residues if not r.has_backbone and r.deposited_name not in HEAVY_ATOMS}
    candidates = [*others, *filter(lambda group: group.atoms, odd.values())]
    links = list(
        {id(g): g for chain in molecules.values() for g in groups.backbone_groups(chain, candidates)}.values()
    )
    dropped = [r for r in residues if not r.has_backbone and odd.get(r) not in links]
    _check_residues(len(residues), kept, len(dropped), settings.max_rebuilt_share)
    ions = groups.bound_ions(others, kept) if settings.keep_metals else []
    cyclic = [
        chain for chain, own in molecules.items() if len(own) > 2 and own[-1].has_peptide_bond_to(own[0])
    ]
    for own in molecules.values():
        plausibility.check_unwrapped(own)
    chain = _to_chain(molecules, links, ions, cyclic)
    plausibility.check_layout(chain)

    lost = [
        g for g in others if g not in (*links, *ions) and _belongs(g, chosen.whole_ids, chain.coordinates)
    ]
    lost = [
        g
        for g in lost
        if not (g.metal and any(math.dist(g.positions[0], i.positions[0]) < 1.5 for i in ions))
    ]
    removals = [*_modifications(kept), *groups.removal_lines([*map(_as_group, dropped), *lost])]
    changes = Changes(
        converted_residues=[f"{r}>{r.name}" for r in kept if r.name != r.deposited_name and not r.is_named_d],
        dropped_residues=list(map(str, dropped)),
        altloc_residues=sum(residue.had_altlocs for residue in kept),
        gaps=[
            f"{a.tag}..{b.label}"
            for own in molecules.values()
            for a, b in pairwise(own)
            if _is_gap(a, b, links)
        ],
        metals_removed=groups.metals_in(lost),
        inferred_disulfides=_undeclared_disulfides(entry, kept, ions),
        removed_atoms=[line for line, _ in removals],
        removed_charge=sum(charge for _, charge in removals),
        misplaced_atoms=misplaced,
        trimmed_residues=len(everything) - len(residues),
        d_residues=[str(residue) for residue in kept if residue.is_d],
        kept_groups=[f"{group.name}{group.label}" for group in links],
        metals_kept=groups.metals_in(ions),
        cyclic_chains=[name or "(blank)" for name in cyclic],
    )
    return ",".join(molecules), chain, changes


def _as_group(residue: Residue) -> Group:
    return Group(
        residue.chain, residue.label, residue.deposited_name, {a.name: a for a in residue.heavy_atoms}
    )


def _belongs(group: Group, whole_ids: frozenset[str], atoms: np.ndarray) -> bool:
    """It carries the id of a chain that is kept whole, or is a ligand that touches the kept atoms."""
    is_ligand = len(group.atoms) == 1 or next(iter(group.atoms.values())).is_hetero
    return group.chain in whole_ids or (is_ligand and groups.touches(group, atoms))


def _is_gap(before: Residue, after: Residue, links: list[Group]) -> bool:
    if before.is_bonded_to(after):
        return False
    ends = [before.atoms.get("C"), after.atoms.get("N")]
    return not any(all(end and _is_bonded(group, end) for end in ends) for group in links)


def _is_bonded(group: Group, position: tuple[float, ...]) -> bool:
    return bool(np.linalg.norm(group.positions - position, axis=1).min() < groups.COVALENT)


def _modifications(residues: list[Residue]) -> list[tuple[str, int]]:
    """The atoms that each residue loses, and by how much its charge was unlike its parent's."""
    lines = []
    for residue in (residue for residue in residues if residue.extras):
        extras, atoms = list(residue.extras), residue.heavy_atoms
        is_whole = set(HEAVY_ATOMS[residue.name]) - {"O"} <= residue.atoms.keys()
        if residue.name in _SIDE_CHAIN_CHARGES and is_whole:
            charge = formal_charge(atoms, ("N", "C")) - _SIDE_CHAIN_CHARGES[residue.name]
        else:
            charge = formal_charge(atoms, ("N", "C", "ND1", "NE2", "NE1"))
        lines.append((groups.removal_line(str(residue), extras, charge), charge))
    return lines


def _check_residues(total: int, kept: list[Residue], fragments: int, max_unknown_share: float) -> None:
    unknown = sum(not residue.has_known_type for residue in kept)
    if fragments > max(2, MAX_FRAGMENT_SHARE * total):
        raise StructureError(
            "clean", f"a CA trace: {fragments} of {total} residues have no backbone to build on"
        )
    if len(kept) < MIN_RESIDUES:
        raise StructureError("clean", f"only {len(kept)} residues; at least {MIN_RESIDUES} are needed")
    if unknown > max_unknown_share * total:
        raise StructureError("clean", f"{unknown} of {total} residues are of unknown type (UNK)")


def _to_chain(
    molecules: Mapping[str, list[Residue]], links: list[Group], ions: list[Group], cyclic: list[str]
) -> Chain:
    units: list[tuple[str, str, str, dict[str, tuple[float, ...]]]] = []
    for chain, residues in molecules.items():
        carbon = residues[-1].atoms.get("C")
        is_acid = chain not in cyclic and not (carbon and any(_is_bonded(group, carbon) for group in links))
        for residue in residues:
            names = (*HEAVY_ATOMS[residue.name], *["OXT"] * (is_acid and residue is residues[-1]))
            atoms: dict[str, tuple[float, ...]] = {n: residue.atoms[n] for n in names if n in residue.atoms}
            units.append((chain, residue.label, residue.name, atoms))
    for group in links:
        units.append(
            (group.chain, group.label, group.name, {_name(a): a.position for a in group.atoms.values()})
        )
    for ion in ions:
        symbol = ion.metal or ""
        name = ion.name if ion.name in ION_CHARGES else symbol
        units.append((ion.chain, ion.label, name, {symbol: tuple(ion.positions[0].tolist())}))
    chains, labels, residue_names, contents = zip(*units, strict=True)
    return Chain(
        residue_names=residue_names,
        residue_labels=labels,
        atom_names=np.array([name for atoms in contents for name in atoms], "U4"),
        atom_residues=np.array([index for index, atoms in enumerate(contents) for _ in atoms]),
        coordinates=np.array([position for atoms in contents for position in atoms.values()]),
        d_residues=tuple(at for at, r in enumerate(r for own in molecules.values() for r in own) if r.is_d),
        residue_chains=tuple(chain if chain in molecules else "-" for chain in chains)
        if len(molecules) > 1
        else (),
    )


def _name(atom: Atom) -> str:
    """Later stages take an atom's first letter for its element."""
    name, element = "".join(atom.name.split()), element_of(atom)
    return name if name.startswith(element[0]) else f"{element[0]}{name}"[:4]


def _undeclared_disulfides(entry: Entry, residues: list[Residue], ions: list[Group]) -> list[str]:
    cysteines = [residue for residue in residues if "SG" in residue.atoms]
    cysteines = [
        r for r in cysteines if not any(groups.touches(ion, np.array([r.atoms["SG"]])) for ion in ions)
    ]
    if len(cysteines) < 2:
        return []
    found = KDTree(np.array([residue.atoms["SG"] for residue in cysteines]), 10).neighbor_search(
        DISULFIDE_LIMIT
    )
    pairs = [(cysteines[a], cysteines[b]) for a, b in sorted(sorted([p.index1, p.index2]) for p in found)]
    return [
        f"{a.tag}..{b.tag}"
        for a, b in pairs
        if frozenset([(a.chain, a.label), (b.chain, b.label)]) not in entry.disulfides
    ]

"""The atoms that mark a site in a query's file: some of its residues, a ligand or a partner chain."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from scipy.spatial import KDTree

from surfdom.datatypes.chain import padded_name
from surfdom.datatypes.residues import parse_ranges
from surfdom.datatypes.trace import Residues
from surfdom.errors import InputError, StructureError
from surfdom.search.inputs import Input
from surfdom.structure.assembly import assembled
from surfdom.structure.chemistry import element_of
from surfdom.structure.choosing import MAX_RESIDUES, Chosen, Part, choose
from surfdom.structure.domain import cut_domain
from surfdom.structure.entry import Atom, Entry
from surfdom.structure.polymer import is_amino_acid, protein_chains
from surfdom.structure.read import parse_entry, read_content

# A residue's atoms lie behind the surface, and a ligand's face it.
RESIDUE_RADIUS, LIGAND_RADIUS = 4.0, 7.0  # Å
RADII = (2.5, 20.0)
_TOUCHING = 4.5  # Å
_WATERS = ("HOH", "DOD", "WAT")
_SHORT_PIECE = 10  # residues


@dataclass(frozen=True)
class Wanted:
    """As the user gave it."""

    residues: str | None
    near: str | None
    radius: float | None

    def check(self) -> None:
        if self.residues is not None and self.near is not None:
            raise InputError("--site and --near each name a site; give one of them")
        if self.radius is not None and not self:
            raise InputError("--radius is the size of a site, so it needs --site or --near")
        if self.radius is not None and not RADII[0] <= self.radius <= RADII[1]:
            raise InputError(f"--radius should be from {RADII[0]:g} to {RADII[1]:g} Å")
        if self.residues is not None:
            parse_ranges(self.residues)

    def __bool__(self) -> bool:
        return self.residues is not None or self.near is not None


@dataclass(frozen=True, eq=False)
class Site:
    points: np.ndarray
    radius: float
    ligand: Sequence[Atom] = ()
    note: str = ""

    def ligand_text(self, rotation: np.ndarray, translation: np.ndarray) -> str:
        lines, moved = [], self.points @ rotation.T + translation
        for serial, (atom, (x, y, z)) in enumerate(zip(self.ligand, moved, strict=True), 1):
            record = "HETATM" if atom.is_hetero else "ATOM  "
            number = (atom.label + " " * atom.label[-1].isdigit())[-5:]
            lines.append(
                f"{record}{serial % 100_000:5d} {padded_name(atom.name[:4])}"
                f" {atom.residue_name[:3]:>3} {atom.chain[:1]:1}{number:>5}   {x:8.3f}{y:8.3f}{z:8.3f}"
                f"  1.00  0.00          {element_of(atom):>2}\n"
            )
        return "".join(lines) + "END\n"


def site_of(item: Input, wanted: Wanted) -> tuple[Input, Site]:
    """A query without a named chain is narrowed to the chains that the site leaves or names."""
    if not item.is_structure:
        raise InputError(f"{item.name}: --site and --near need a structure as the query, not a mesh or a map")
    try:
        entry = parse_entry(read_content(item.file))
        if not item.chain and not item.residues and len(proteins := protein_chains(entry)) > 1:
            named = dict.fromkeys(r.chain for r in parse_ranges(wanted.residues)) if wanted.residues else {}
            rest = [chain for chain in proteins if chain not in _words(wanted.near or "")]
            item = replace(item, chain=",".join(rest if len(rest) < len(proteins) else named) or None)
        chosen = choose(entry, Part(item.chain, item.residues, item.assembly))
        if wanted.residues is not None:
            return item, Site(
                _positions(_residue_atoms(chosen, wanted.residues)), wanted.radius or RESIDUE_RADIUS
            )
        if item.assembly:
            entry = assembled(entry, item.assembly, None, MAX_RESIDUES)
        ligand, note = _ligand_atoms(entry, chosen, wanted.near or "")
    except StructureError as error:
        raise InputError(f"{item.name}: {error.reason}") from None
    return item, Site(_positions(ligand), wanted.radius or LIGAND_RADIUS, ligand, note)


def is_cut_out(residues: Residues) -> bool:
    """Whether it is made of short pieces, as a pocket is that has been cut from its protein."""
    pieces = 1 + int((np.linalg.norm(np.diff(residues.alpha_carbons, axis=0), axis=1) > 4.5).sum())
    return pieces > 2 and len(residues.labels) < _SHORT_PIECE * pieces


def _residue_atoms(chosen: Chosen, text: str) -> list[Atom]:
    atoms = []
    for wanted in parse_ranges(text):
        chains = [name for name in chosen.chains if wanted.chain in ("", name) or not name]
        if len(chains) != 1:
            first, listed = next(iter(chosen.chains)), ", ".join(chosen.chains)
            example = replace(wanted, chain=first)
            raise StructureError(
                "clean", f"--site {wanted} should name one of the chains {listed}, as {example}"
            )
        residues = cut_domain(chosen.chains[chains[0]], wanted, chosen.entry.sequences.get(chains[0], []))
        atoms += [atom for residue in residues for atom in residue.heavy_atoms]
    return atoms


def _ligand_atoms(entry: Entry, chosen: Chosen, text: str) -> tuple[list[Atom], str]:
    """Of several copies of a ligand, the one that touches the query most."""
    own = [
        atom for residues in chosen.chains.values() for residue in residues for atom in residue.heavy_atoms
    ]
    query, first_conformers = KDTree(_positions(own)), dict[tuple, Atom]()
    for atom in entry.atoms:
        if element_of(atom) not in ("H", "D") and atom.residue_name not in _WATERS:
            first_conformers.setdefault((atom.chain, atom.label, atom.residue_name, atom.name), atom)
    groups = [list(atoms) for _, atoms in groupby(first_conformers.values(), lambda atom: atom[:3])]
    contacts = query.query(_positions(list(first_conformers.values())), distance_upper_bound=_TOUCHING)[0]
    touching = np.add.reduceat(np.isfinite(contacts), np.cumsum([0, *map(len, groups[:-1])]), dtype=int)
    near = [groups[at] for at in np.argsort(-touching, kind="stable") if touching[at]]
    atoms, notes = [], []
    for word in _words(text) or [text]:
        copies = [group for group in near if _is_named(group[0], word)]
        partner = word.removesuffix(":")
        if partner in chosen.chains and not copies:
            raise StructureError(
                "clean", f"chain {partner} is part of the query, so it cannot be its partner"
            )
        if partner not in chosen.chains and any(group[0].chain == partner for group in near):
            if copies:
                cause = f"{word} is a chain and a ligand; write {word}: or {_tag(copies[0][0])}"
                raise StructureError("clean", cause)
            whole = [atom for group in groups for atom in group if atom.chain == partner]
            atoms += [atom for atom in whole if not atom.is_hetero or is_amino_acid(atom, entry)] or whole
        elif copies:
            atoms += copies[0]
            others = ", ".join(_tag(group[0]) for group in copies[1:9])
            notes += [f"the site is near {_tag(copies[0][0])}; other copies are {others}"] * bool(others)
        else:
            ligands = dict.fromkeys(group[0].residue_name for group in near if group[0].is_hetero)
            partners = dict.fromkeys(g[0].chain for g in near if g[0].chain not in chosen.chains)
            raise StructureError(
                "clean",
                f"no ligand or chain '{word}' touches the query; the ligands that do are "
                f"{', '.join(ligands) or 'none'}, and the chains {', '.join(partners) or 'none'}",
            )
    return atoms, "; ".join(notes)


def _is_named(atom: Atom, word: str) -> bool:
    """As ATP, A:ATP, ATP401, A:ATP401 or A:401. An ordinary residue needs its number."""
    chain, _, rest = word.rpartition(":")
    names = {atom.residue_name + atom.label, atom.label if chain else "", atom.residue_name * atom.is_hetero}
    return chain in ("", atom.chain) and bool(rest) and rest.upper() in names


def _tag(atom: Atom) -> str:
    return f"{atom.chain}:{atom.residue_name}{atom.label}"


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,;+]+", text) if word]


def _positions(atoms: Sequence[Atom]) -> np.ndarray:
    return np.array([atom.position for atom in atoms])

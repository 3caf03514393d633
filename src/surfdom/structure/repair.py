"""Rebuilding missing heavy atoms from ideal residues in common rotamers, but never missing residues."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.errors import StructureError
from surfdom.structure.chemistry import BACKBONE, HEAVY_ATOMS
from surfdom.structure.rotamers import conformations
from surfdom.structure.templates import templates

_CONTACT, _POLAR_CONTACT = 3.5, 2.8  # Å
_CLASH_COST, _MISFIT_COST, _NEIGHBOUR_REWARD = 3.0, 20.0, 0.01
_PEPTIDE_BOND = 1.33
_ROUNDS = 2  # so that the first side chains make way for the later ones


def missing_atoms(chain: Chain) -> list[tuple[int, str]]:
    """Residue index and atom name. The terminal OXT is not counted, since pdb2pqr places it."""
    present = set(zip(chain.atom_residues.tolist(), chain.atom_names.tolist(), strict=True))
    wanted = (
        (at, name) for at, residue in enumerate(chain.residue_names) for name in HEAVY_ATOMS.get(residue, ())
    )
    return [atom for atom in wanted if atom not in present]


def repair(chain: Chain, max_rebuilt_share: float) -> Chain:
    missing = missing_atoms(chain)
    if not missing:
        return chain
    share = len(missing) / (len(missing) + len(chain.atom_names))
    if share > max_rebuilt_share:
        raise StructureError(
            "repair",
            f"{share:.0%} of the heavy atoms are missing; the limit is {max_rebuilt_share:.0%} "
            "(structures.max_rebuilt_share)",
        )
    whole = replace(
        chain,
        atom_names=np.append(chain.atom_names, [name for _, name in missing]),
        atom_residues=np.append(chain.atom_residues, [at for at, _ in missing]),
        coordinates=np.vstack([chain.coordinates, np.full((len(missing), 3), np.nan)]),
    )
    orders = {name: {atom: at for at, atom in enumerate(atoms)} for name, atoms in HEAVY_ATOMS.items()}
    places = zip(whole.atom_residues.tolist(), whole.atom_names.tolist(), strict=True)
    order = [orders.get(chain.residue_names[at], {}).get(name, 99) for at, name in places]
    whole = whole.subset(np.lexsort(np.array([order, whole.atom_residues])))
    builder = _Builder(whole, np.isnan(whole.coordinates[:, 0]))
    for _ in range(_ROUNDS):
        for residue in dict.fromkeys(at for at, _ in missing):
            builder.rebuild(residue)
    if not np.isfinite(whole.coordinates).all():
        raise StructureError("repair", "a residue's atoms are too distorted to build on")
    return whole


@dataclass
class _Builder:
    chain: Chain
    is_missing: np.ndarray

    def __post_init__(self) -> None:
        self._is_polar = np.isin(self.chain.atom_names.astype("U1"), ["N", "O"])
        self._starts = np.searchsorted(self.chain.atom_residues, np.arange(len(self.chain.residue_names) + 1))

    def rebuild(self, residue: int) -> None:
        """Lay each conformation on the atoms next to the missing ones, and keep the least clashing."""
        name = self.chain.residue_names[residue]
        template = templates()[name]
        own = self._starts[residue] + np.arange(len(template.names))
        is_missing, given = self.is_missing[own], self.chain.coordinates[own]
        known = {atom: given[at] for at, atom in enumerate(template.names) if not is_missing[at]}
        mirror = np.array([-1 if residue in self.chain.d_residues else 1, 1, 1])
        following = self._bonded(residue + 1, "N", known.get("C"))
        shapes, costs = conformations(
            name,
            template,
            {atom: position * mirror for atom, position in known.items()},
            None if following is None else following * mirror,
        )
        shapes, placed = shapes * mirror, np.empty_like(shapes)
        for piece in _pieces(template.steps, is_missing):
            away = np.where(is_missing, 99, template.steps[piece].min(axis=0))
            anchors = away <= max(2, np.sort(away)[2])
            laid = _superposed(shapes, anchors, given)
            placed[:, piece] = laid[:, piece]
            costs = costs + _MISFIT_COST * ((laid[:, anchors] - given[anchors]) ** 2).sum(axis=(1, 2))
        placed[:, ~is_missing] = given[~is_missing]
        costs = costs + self._contacts(residue, own, placed) + self._loose_ends(residue, known, placed)
        self.chain.coordinates[own] = np.round(placed[np.argmin(np.round(costs, 6))], 3)

    def _contacts(self, residue: int, own: np.ndarray, placed: np.ndarray) -> np.ndarray:
        template, is_new = templates()[self.chain.residue_names[residue]], self.is_missing[own]
        coordinates, new = self.chain.coordinates, placed[:, is_new]
        flat = new.reshape(-1, 3)
        is_near = ((coordinates > flat.min(axis=0) - 5) & (coordinates < flat.max(axis=0) + 5)).all(axis=1)
        is_near[own] = ~is_new
        near = np.flatnonzero(is_near)
        counts = np.ones((is_new.sum(), len(near)), bool)
        counts[:, np.isin(near, own)] = template.steps[np.ix_(is_new, ~is_new)] > 3
        beside = (np.abs(self.chain.atom_residues[near] - residue) == 1) & np.isin(
            self.chain.atom_names[near], BACKBONE
        )
        counts[np.ix_(template.steps[is_new][:, :3].min(axis=1) <= 1, beside)] = False
        squares = (
            (flat**2).sum(axis=1)[:, None]
            + (coordinates[near] ** 2).sum(axis=1)
            - 2 * flat @ coordinates[near].T
        )
        distances = np.sqrt(np.maximum(squares, 0)).reshape(*new.shape[:2], len(near))
        limits = np.where(self._is_polar[own][is_new, None] & self._is_polar[near], _POLAR_CONTACT, _CONTACT)
        energies = _CLASH_COST * np.maximum(limits - distances, 0) ** 2 - _NEIGHBOUR_REWARD * (distances < 5)
        return (energies * counts).sum(axis=(1, 2))

    def _loose_ends(self, residue: int, known: Collection[str], placed: np.ndarray) -> np.ndarray:
        """A rebuilt N or C should meet its neighbour in the chain, where there is one."""
        costs = np.zeros(len(placed))
        for at, end, step, other in ((0, "N", -1, "C"), (2, "C", 1, "N")):
            partner = None if end in known else self._bonded(residue + step, other, placed[0, 1], 3.0)
            if partner is not None:
                costs += _MISFIT_COST * (np.linalg.norm(placed[:, at] - partner, axis=1) - _PEPTIDE_BOND) ** 2
        return costs

    def _bonded(
        self, residue: int, name: str, to: np.ndarray | None, limit: float = 2.0
    ) -> np.ndarray | None:
        if to is None or not 0 <= residue < len(self.chain.residue_names):
            return None
        own = slice(*self._starts[residue : residue + 2])
        positions = self.chain.coordinates[own][self.chain.atom_names[own] == name]
        return next((position for position in positions if np.linalg.norm(position - to) < limit), None)


def _pieces(steps: np.ndarray, is_missing: np.ndarray) -> list[np.ndarray]:
    """Masks of the missing atoms that are bonded to each other, or hang on one atom."""
    joined = (steps <= 2) & is_missing & is_missing[:, None]
    for _ in range(3):
        joined = joined @ joined
    return list(np.unique(joined[is_missing], axis=0))


def _superposed(shapes: np.ndarray, anchors: np.ndarray, target: np.ndarray) -> np.ndarray:
    centres, centre = shapes[:, anchors].mean(axis=1, keepdims=True), target[anchors].mean(axis=0)
    left, _, right = np.linalg.svd((shapes[:, anchors] - centres).swapaxes(1, 2) @ (target[anchors] - centre))
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    return (shapes - centres) @ left @ right + centre

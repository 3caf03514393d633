"""The conformations that a residue may have, given the atoms that it has."""

from itertools import product
from typing import Any

import numpy as np

from surfdom.structure.templates import Template

# Degrees, each with a cost for how rare it is. The first torsion is N-CA-CB-CG, and so on outward.
_STAGGERED = {180: 0.0, -60: 0.4, 60: 0.6}
_FIRST = {-60: 0.0, 180: 0.3, 60: 1.0}
_FLAT = {angle: 0.3 * abs(np.sin(np.radians(angle))) for angle in range(0, 360, 30)}
_RING = {90: 0.0, -90: 0.0, 65: 0.2, -65: 0.2, 115: 0.2, -115: 0.2, 0: 0.8}
_ANY = dict.fromkeys(range(0, 360, 15), 0.0)
_TORSIONS: dict[str, list[tuple[str, dict[int, float]]]] = {
    "ARG": [("CG", _FIRST), ("CD", _STAGGERED), ("NE", _STAGGERED), ("CZ", {180: 0.0, 85: 0.3, -85: 0.3})],
    "ASN": [("CG", _FIRST), ("OD1", _FLAT)],
    "ASP": [("CG", _FIRST), ("OD1", _FLAT)],
    "CYS": [("SG", _FIRST)],
    "GLN": [("CG", _FIRST), ("CD", _STAGGERED), ("OE1", _FLAT)],
    "GLU": [("CG", _FIRST), ("CD", _STAGGERED), ("OE1", _FLAT)],
    "HIS": [("CG", _FIRST), ("ND1", _RING)],
    "ILE": [("CG1", {-60: 0.0, 60: 0.8, 180: 1.0}), ("CD1", _STAGGERED)],
    "LEU": [("CG", {-60: 0.0, 180: 0.3}), ("CD1", {180: 0.0, 60: 0.2})],
    "LYS": [("CG", _FIRST), ("CD", _STAGGERED), ("CE", _STAGGERED), ("NZ", _STAGGERED)],
    "MET": [("CG", _FIRST), ("SD", _STAGGERED), ("CE", {180: 0.2, -70: 0.0, 70: 0.0})],
    "PHE": [("CG", _FIRST), ("CD1", _RING)],
    "SER": [("OG", {60: 0.0, -60: 0.1, 180: 0.2})],
    "THR": [("OG1", {-60: 0.0, 60: 0.0, 180: 1.0})],
    "TRP": [("CG", _FIRST), ("CD1", _RING)],
    "TYR": [("CG", _FIRST), ("CD1", _RING)],
    "VAL": [("CG1", {180: 0.0, -60: 0.6, 60: 1.0})],
}
_PLAY = {0: 0.0, 15: 0.15, -15: 0.15}  # about each angle, for the two innermost unknown torsions


def conformations(
    name: str, template: Template, known: dict[str, np.ndarray], following_n: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The template turned about its bonds, for an L-residue, and each turning's cost."""
    path = ["N", "CA", "CB", *(atom for atom, _ in _TORSIONS.get(name, []))]
    torsions = [(path[at : at + 4], angles) for at, (_, angles) in enumerate(_TORSIONS.get(name, []))]
    shapes, costs, unknown = template.coordinates[None], np.zeros(1), 0
    for atoms, angles in [(["N", "CA", "C", "O"], _ANY), *torsions]:
        a, b, c, d = map(template.names.index, atoms)
        moving = template.steps[c] < template.steps[b]
        witnesses = [template.names[at] for at in np.flatnonzero(moving & (template.steps[c] == 1))]
        witness = next((atom for atom in (atoms[3], *witnesses) if atom in known), None)
        if not known.keys() >= set(atoms[:3]):
            witness = None
        if witness is not None:
            d, angles = (
                template.names.index(witness),
                {_dihedral(*(known[n] for n in (*atoms[:3], witness))): 0.0},
            )
        elif angles is _ANY and following_n is not None and known.keys() >= set(atoms[:3]):
            angles = {_dihedral(known["N"], known["CA"], known["C"], following_n) + 180: 0.0}
        elif angles is _ANY and "CB" in known and "O" in known and "C" in known and "CA" in known:
            a, angles = (
                template.names.index("CB"),
                {_dihedral(*(known[n] for n in ("CB", "CA", "C", "O"))): 0.0},
            )
        elif angles is not _ANY and (unknown := unknown + 1) <= 2 and len(angles) <= 3:
            angles = {x + y: p + q for (x, p), (y, q) in product(angles.items(), _PLAY.items())}
        shapes = _turned(shapes, (a, b, c, d), moving, np.array(list(angles), float))
        costs = np.add.outer(costs, list(angles.values())).ravel()
    return shapes, costs


def _dihedral(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> Any:
    axis = (c - b) / np.maximum(np.linalg.norm(c - b, axis=-1, keepdims=True), 1e-9)
    one, other = np.cross(axis, a - b), np.cross(axis, d - c)
    return np.degrees(np.arctan2((np.cross(one, other) * axis).sum(-1), (one * other).sum(-1)))


def _turned(shapes: np.ndarray, atoms: tuple[int, ...], moving: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Each shape with the torsion at each angle."""
    a, b, c, d = (shapes[:, at] for at in atoms)
    turn = np.radians(angles - _dihedral(a, b, c, d)[:, None])[..., None, None]
    axis = ((c - b) / np.linalg.norm(c - b, axis=1, keepdims=True))[:, None, None]
    arms = (shapes[:, moving] - c[:, None])[:, None]
    along = (arms * axis).sum(-1, keepdims=True) * axis
    result = np.repeat(shapes[:, None], len(angles), axis=1)
    result[:, :, moving] = (
        c[:, None, None] + along + (arms - along) * np.cos(turn) + np.cross(axis, arms) * np.sin(turn)
    )
    return result.reshape(-1, *shapes.shape[1:])

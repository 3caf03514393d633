"""Hydrogens at ideal places, in milliseconds: enough for a surface, though not for a potential."""

from dataclasses import replace
from functools import cache

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.structure.templates import definitions, templates

_LEFT_OUT = {("ASP", "HD2"), ("GLU", "HE2"), ("HIS", "HE2"), ("CYS", "HG")}  # as most are at pH 7
_AMIDE_BOND = 1.0


def with_ideal_hydrogens(chain: Chain) -> Chain:
    """For a chain that has all its heavy atoms, in the standard order."""
    starts = np.searchsorted(chain.atom_residues, np.arange(len(chain.residue_names)))
    names, hands = np.array(chain.residue_names), np.ones(len(starts))
    hands[list(chain.d_residues)] = -1
    positions, residues = [], []
    for name in sorted(set(chain.residue_names) & set(templates())):
        own, (anchors, places) = np.flatnonzero(names == name), _places(name)
        parents, one, other = (chain.coordinates[starts[own, None] + column] for column in anchors.T)
        frames = _frames(parents, one, other)
        frames[..., 2, :] *= hands[own, None, None]
        positions.append((parents + np.einsum("hi,rhij->rhj", places, frames)).reshape(-1, 3))
        residues.append(np.repeat(own, len(places)))
    amides = np.flatnonzero(np.isin(names, list(templates())) & (names != "PRO"))[1:]
    nitrogen, alpha, carbon = (
        chain.coordinates[at] for at in (starts[amides], starts[amides] + 1, starts[amides - 1] + 2)
    )
    is_bonded = np.linalg.norm(nitrogen - carbon, axis=1) < 2
    outward = _unit(_unit(nitrogen - alpha) + _unit(nitrogen - carbon))
    positions.append((nitrogen + _AMIDE_BOND * outward)[is_bonded])
    added = np.concatenate([*residues, amides[is_bonded]])
    return replace(
        chain,
        atom_names=np.append(chain.atom_names, np.full(len(added), "H")),
        atom_residues=np.append(chain.atom_residues, added),
        coordinates=np.vstack([chain.coordinates, *positions]),
    )


@cache
def _places(name: str) -> tuple[np.ndarray, np.ndarray]:
    """For each hydrogen but the amide's: three heavy atoms, and where it lies in their frame."""
    template, anchors, places = templates()[name], [], []
    for atom in definitions()[name].iter("atom"):
        label = atom.findtext("name") or ""
        if label.startswith("H") and label != "H" and (name, label) not in _LEFT_OUT:
            position = np.array([atom.findtext(axis) for axis in "xyz"], float)
            parent = np.linalg.norm(template.coordinates - position, axis=1).argmin()
            anchors.append(np.argsort(template.steps[parent], kind="stable")[:3])
            places.append(
                _frames(*template.coordinates[anchors[-1]]) @ (position - template.coordinates[parent])
            )
    return np.array(anchors), np.array(places)


def _frames(origin: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    along = _unit(one - origin)
    normal = _unit(np.cross(along, other - origin))
    return np.stack([along, np.cross(normal, along), normal], axis=-2)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)

"""The charge that a group of atoms has near pH 7, as far as its heavy atoms tell."""

from collections.abc import Sequence

import numpy as np

from surfdom.structure.chemistry import element_of
from surfdom.structure.entry import Atom

_MAX_ATOMS = 500  # more are no one molecule
_BOND = {"P": 1.9, "S": 1.9}
_SINGLE_BOND = 1.42  # Å; from carbon to nitrogen or oxygen, an aromatic or double one is shorter


def formal_charge(atoms: Sequence[Atom], ignored: Sequence[str] = ()) -> int:
    """Phosphates, sulfates, carboxylates, amines and guanidines count, unless their centre is `ignored`."""
    atoms = atoms[:_MAX_ATOMS]
    elements, positions = [element_of(atom) for atom in atoms], np.array([atom.position for atom in atoms])
    distances = np.linalg.norm(positions[:, None] - positions, axis=2)
    reach = np.array([_BOND.get(element, 1.7) for element in elements])
    bonded = [
        np.flatnonzero(row) for row in (distances > 0) & (distances < np.maximum(reach[:, None], reach))
    ]

    def tips(at: int, element: str) -> int:
        return sum(elements[other] == element and len(bonded[other]) == 1 for other in bonded[at])

    def is_saturated(at: int) -> bool:
        partners = (other for other in bonded[at] if elements[other] in "NO")
        return elements[at] == "C" and all(distances[at, other] > _SINGLE_BOND for other in partners)

    total = 0
    for at, element in enumerate(elements):
        oxygens, around = tips(at, "O"), [elements[other] for other in bonded[at]]
        if atoms[at].name in ignored:
            continue
        if element in "PS" and oxygens >= 2:
            total -= oxygens - 1 if element == "P" else max(oxygens - 2, len(around) == 3)
        elif element == "C":
            total += (around == ["N"] * 3 and len(atoms) > 3 and not _in_ring(at, bonded)) - (oxygens == 2)
        elif element == "N" and around and all(map(is_saturated, bonded[at].tolist())):
            total += 1
    return total


def _in_ring(at: int, bonded: list[np.ndarray]) -> bool:
    """Of at most six atoms, as guanine's third nitrogen-bound carbon is."""
    paths = [[at]]
    for _ in range(6):
        paths = [[*path, int(step)] for path in paths for step in bonded[path[-1]] if step not in path[1:]]
        if any(path[-1] == at and len(path) > 3 for path in paths):
            return True
        paths = [path for path in paths if path[-1] != at][:200]
    return False

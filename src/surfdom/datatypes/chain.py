"""A protein chain, or several, as flat arrays of atoms."""

from dataclasses import dataclass, replace
from itertools import cycle
from string import ascii_letters, digits

import numpy as np
from Bio.Data.PDBData import protein_letters_3to1

_METALS = (
    "LI NA MG AL K CA V CR MN FE CO NI CU ZN GA RB SR Y MO RU RH PD AG CD CS BA LA CE PR SM EU GD TB HO YB"
)
METALS = frozenset(f"{_METALS} LU W RE OS IR PT AU HG TL PB U".split())


@dataclass(frozen=True, eq=False)
class Chain:
    """Atoms in residue order: the amino acids of one or more molecules, then any caps, links and ions.

    Charges and radii exist once the chain is protonated.
    """

    residue_names: tuple[str, ...]
    residue_labels: tuple[str, ...]  # the author's numbers, with any insertion code: "46A"
    atom_names: np.ndarray
    atom_residues: np.ndarray  # index into the tuples of residues
    coordinates: np.ndarray
    charges: np.ndarray | None = None
    radii: np.ndarray | None = None
    residue_chains: tuple[str, ...] = ()  # empty for one molecule
    d_residues: tuple[int, ...] = ()

    @property
    def is_amino_acid(self) -> np.ndarray:
        return np.array([name in protein_letters_3to1 for name in self.residue_names])[self.atom_residues]

    @property
    def is_ion(self) -> np.ndarray:
        is_alone = np.bincount(self.atom_residues)[self.atom_residues] == 1
        return is_alone & ~self.is_amino_acid & np.isin(self.atom_names, list(METALS))

    @property
    def is_heavy(self) -> np.ndarray:
        return ~np.char.startswith(self.atom_names, "H") | self.is_ion

    @property
    def alpha_carbons(self) -> np.ndarray:
        return self.coordinates[(self.atom_names == "CA") & self.is_amino_acid]

    @property
    def sequence(self) -> str:
        return "".join(protein_letters_3to1.get(name, "") for name in self.residue_names)

    def residue_tag(self, at: int) -> str:
        chain = f"{self.residue_chains[at]}:" if self.residue_chains else ""
        return f"{chain}{self.residue_names[at]}{self.residue_labels[at]}"

    @property
    def net_charge(self) -> float:
        assert self.charges is not None
        return float(self.charges.sum())

    def shifted(self, offset: np.ndarray) -> "Chain":
        return replace(self, coordinates=np.round(self.coordinates + offset, 3) + 0.0)

    def moved(self, rotation: np.ndarray, translation: np.ndarray) -> "Chain":
        return replace(self, coordinates=self.coordinates @ rotation.T).shifted(translation)

    def subset(self, keep: np.ndarray) -> "Chain":
        """The chosen atoms, by mask or index. Residues keep their indices."""
        return replace(
            self,
            atom_names=self.atom_names[keep],
            atom_residues=self.atom_residues[keep],
            coordinates=self.coordinates[keep],
            charges=None if self.charges is None else self.charges[keep],
            radii=None if self.radii is None else self.radii[keep],
        )

    def pdb_text(self, author_numbers: bool = False) -> str:
        """The plainest PDB text, for programs that misread anything else: chain A, numbered from 1."""
        numbers = [f"{number} " for number in range(1, len(self.residue_labels) + 1)]
        chains = ["A"] * len(numbers)
        if author_numbers:
            numbers = [label + " " * label[-1].isdigit() for label in self.residue_labels]
            spare = cycle(
                letter for letter in ascii_letters + digits + "#" if letter not in self.residue_chains
            )
            letters = {
                name: name if len(name) == 1 else next(spare) for name in dict.fromkeys(self.residue_chains)
            }
            chains = [letters[name] for name in self.residue_chains] or chains
        lines = [
            f"ATOM  {serial % 100_000:5d} {padded_name(name)} {self.residue_names[residue][:3]:>3} "
            f"{chains[residue]}{numbers[residue][-5:]:>5}   "
            f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           {name[0]}\n"
            for serial, (name, residue, (x, y, z)) in enumerate(self.atoms(), 1)
        ]
        return "".join(lines) + "TER\nEND\n"

    def atoms(self) -> zip:
        """Each atom's name, residue index and position."""
        return zip(
            self.atom_names.tolist(), self.atom_residues.tolist(), self.coordinates.tolist(), strict=True
        )


def padded_name(atom_name: str) -> str:
    return atom_name if len(atom_name) == 4 else f" {atom_name:<3}"

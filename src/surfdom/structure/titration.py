"""Driving pdb2pqr through what its own command gets wrong: chain ends, D-residues and metal sites."""

import copy
import io
from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from pdb2pqr import main, pdb
from pdb2pqr.biomolecule import Biomolecule, pka_key
from pdb2pqr.io import get_definitions
from pdb2pqr.structures import Atom

from surfdom.datatypes.chain import Chain

_NO_END = SimpleNamespace(name="NME", map={})  # pdb2pqr gives no charge to an end that a cap stands for
_NEVER_PROTONATED = -99.0


@dataclass(frozen=True)
class Ends:
    """A molecule's first and last residue, each with the position of what closes it, if anything does."""

    first: int
    last: int
    before: np.ndarray | None
    after: np.ndarray | None


class _Molecule(Biomolecule):
    residues: list[Any]
    d_residues: tuple[int, ...]
    ligands: Mapping[int, str]  # the atom of each residue that binds a metal

    def close(self, ends: list[Ends]) -> None:
        for end in ends:
            if end.before is None:
                self.assign_termini(SimpleNamespace(residues=[self.residues[end.first], _NO_END]))
            if end.after is None:
                self.assign_termini(SimpleNamespace(residues=[_NO_END, self.residues[end.last]]))
        self.update_bonds()
        for end in ends:
            self.residues[end.first].peptide_c = _atom_at(end.before)
            self.residues[end.last].peptide_n = _atom_at(end.after)

    def update_ss_bridges(self) -> None:
        """Two sulfurs on one metal are no disulfide, however close."""
        everything = self.residues
        self.residues = [residue for at, residue in enumerate(everything) if self.ligands.get(at) != "SG"]
        super().update_ss_bridges()
        self.residues = everything

    def apply_pka_values(self, force_field: str, ph: float, pkadic: dict[str, float]) -> None:
        for residue in (self.residues[at] for at in self.ligands):
            pkadic[pka_key(residue.name, residue.res_seq, residue.chain_id, residue.ins_code)] = (
                _NEVER_PROTONATED
            )
            residue.stateboolean = {"FIXEDSTATE": False}  # no flip away from the metal
        super().apply_pka_values(force_field, ph, pkadic)

    def add_hydrogens(self, hlist: Any = None) -> None:
        for residue in (self.residues[at] for at in self.d_residues):
            residue.reference = copy.deepcopy(residue.reference)
            for atom in residue.reference.map.values():
                atom.x = -atom.x
        super().add_hydrogens(hlist)

    def set_states(self) -> None:
        for at, binding in self.ligands.items():
            for name in ("ND1", "NE2") if self.residues[at].name == "HIS" else ():
                atom = self.residues[at].get_atom(name)
                atom.hacceptor, atom.hdonor = name == binding, name != binding
        super().set_states()


def titrate(
    chain: Chain, ends: list[Ends], ligands: Mapping[int, str], ph: float, force_field: str
) -> tuple[list[Any], list[Any]]:
    """All atoms, and those that the force field does not know. Raises ValueError if pdb2pqr gives up."""
    options = [
        f"--ff={force_field}",
        "--titration-state-method=propka",
        f"--with-ph={ph}",
        "in.pdb",
        "out.pqr",
    ]
    arguments = main.transform_arguments(main.build_main_parser().parse_args(options))
    definitions = get_definitions()
    molecule = _Molecule(pdb.read_pdb(io.StringIO(chain.pdb_text()))[0], definitions)
    molecule.d_residues, molecule.ligands = chain.d_residues, ligands
    molecule.close(ends)
    unknown = main.non_trivial(arguments, molecule, None, definitions, False)["missed_residues"]
    return molecule.atoms, unknown


def _atom_at(position: np.ndarray | None) -> Any:
    if position is None:
        return None
    atom = Atom()
    atom.x, atom.y, atom.z = position.tolist()
    return atom

"""Which residues of an entry are meant: chains, an assembly, ranges, and the confident part of a model."""

import re
from dataclasses import dataclass

from surfdom.datatypes.residues import parse_ranges
from surfdom.errors import StructureError
from surfdom.structure.assembly import assembled
from surfdom.structure.domain import cut_domain
from surfdom.structure.entry import Entry
from surfdom.structure.polymer import Residue, polymer_residues, protein_chains

MAX_RESIDUES = 9000
BLANK = "(blank)"


@dataclass(frozen=True)
class Part:
    chain: str | None = None  # one id, several with commas between, or "all"
    residues: str | None = None
    assembly: str | None = None


@dataclass(frozen=True, eq=False)
class Chosen:
    entry: Entry  # the assembly, if one was asked for
    chains: dict[str, list[Residue]]
    polymer: set[tuple[str, str]]  # the chain and label of those chains' residues, within the ranges or not
    whole_ids: frozenset[str]  # of the chains, of any kind, from which nothing was meant to be cut


def choose(entry: Entry, part: Part) -> Chosen:
    ranges = parse_ranges(part.residues) if part.residues else []
    named = ",".join(dict.fromkeys(wanted.chain for wanted in ranges if wanted.chain))
    text = part.chain or named or ("all" if part.assembly else part.chain)
    ids = {chain: chain for chain in _chain_ids(entry, text)}
    for wanted in ranges:
        if wanted.chain and wanted.chain not in ids and list(ids) != [""]:
            raise StructureError("clean", f"the range {wanted} is of a chain that was not chosen")
    if part.assembly:
        entry = assembled(entry, part.assembly, ids, MAX_RESIDUES)
        ids = {chain: chain if chain in ids else chain.rpartition("-")[0] for chain in protein_chains(entry)}
        if not ids:
            raise StructureError("clean", f"assembly {part.assembly} has none of the chosen protein chains")

    by_chain: dict[str, list] = {chain: [] for chain in ids}
    for atom in entry.atoms:
        if atom.chain in by_chain:
            by_chain[atom.chain].append(atom)
    chains, polymer, whole = {}, set(), set()
    for chain, original in ids.items():
        residues = polymer_residues(by_chain[chain], entry, is_one_of_several=len(ids) > 1)
        polymer |= {(chain, residue.label) for residue in residues}
        if own := [wanted for wanted in ranges if wanted.chain in ("", original) or not original]:
            inside = {
                r for wanted in own for r in cut_domain(residues, wanted, entry.sequences.get(chain, []))
            }
            residues = [residue for residue in residues if residue in inside]
        else:
            whole.add(chain)
        chains[chain] = residues
    if not ranges and (text or "").lower() == "all":
        whole = {atom.chain for atom in entry.atoms}
    return Chosen(entry, chains, polymer, frozenset(whole))


def trimmed(residues: list[Residue], min_plddt: float | None) -> list[Residue]:
    """Either number may be on a scale of 1 or of 100. B-factors that are on neither are no confidence."""
    values = [residue.b_factor for residue in residues]
    if not min_plddt or not values or not 0 <= min(values) <= max(values) <= 100 or max(values) == 0:
        return residues
    scale = 100 if max(values) <= 1 else 1
    least = round(min_plddt * 100 if min_plddt <= 1 else min_plddt, 4)
    confident = [residue for residue in residues if round(residue.b_factor * scale, 4) >= least]
    if len(confident) < 3:
        raise StructureError(
            "clean",
            f"{len(confident)} of {len(residues)} residues have a pLDDT of at least {least:g} (min_plddt)",
        )
    return confident


def _chain_ids(entry: Entry, text: str | None) -> list[str]:
    proteins = protein_chains(entry)
    listed = ", ".join(chain or BLANK for chain in proteins[:50])
    if not proteins:
        raise StructureError("clean", "no protein chain")
    if text in proteins:
        return [text]
    if text and text.lower() == "all":
        return proteins
    wanted = ["" if name == BLANK else name for name in re.split(r"[\s,;+]+", text or "") if name]
    # A lone chain without an id is the one that a catalog calls A, or anything else.
    if len(proteins) == 1 and (not wanted or (proteins == [""] and len(wanted) == 1)):
        return proteins
    if not wanted:
        raise StructureError("clean", f"several protein chains ({listed}); name one, several, or all")
    for name in (name for name in wanted if name not in proteins):
        exists = any(atom.chain == name for atom in entry.atoms)
        problem = f"chain {name} is not a protein" if exists else f"no chain {name}"
        raise StructureError("clean", f"{problem}; the protein chains are {listed}")
    return [chain for chain in proteins if chain in wanted]

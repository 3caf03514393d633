"""Reading mmCIF with Biopython."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from Bio.PDB.MMCIF2Dict import MMCIF2Dict

from surfdom.structure.chemistry import WATERS
from surfdom.structure.entry import Atom, Copies, Entry

_ATOM_HEADER = re.compile(r"(?:^[ \t]*_atom_site\.\S+[ \t]*\n)+", re.MULTILINE)
_ASSEMBLY = re.compile(r"^(?:loop_\s*)?_pdbx_struct_(?:assembly_gen|oper_list)\.(?s:.*?)^#.*\n", re.MULTILINE)
_ANISOTROPY = re.compile(r"^loop_[ \t]*\n(?:_atom_site_anisotrop\.\S+[ \t]*\n)+(?: *\d.*\n)+", re.MULTILINE)


def parse_mmcif(text: str, alpha_carbons_only: bool = False) -> Entry:
    """Raises ValueError, with the cause, on a damaged file."""
    try:
        tokens = MMCIF2Dict(io.StringIO(_without_unused_rows(text, alpha_carbons_only)))
    except (ValueError, ZeroDivisionError, IndexError) as error:
        raise ValueError(f"damaged: {error}") from None
    data = {key.lower(): values for key, values in tokens.items()}
    if len({len(values) for key, values in data.items() if key.startswith("_atom_site.")}) > 1:
        raise ValueError("cut short: its last atom record is incomplete")

    entry = Entry([])
    entities: dict[str, str] = {}
    columns = (
        "auth_asym_id|label_asym_id auth_seq_id|label_seq_id pdbx_pdb_ins_code label_comp_id|auth_comp_id "
        "label_atom_id|auth_atom_id label_alt_id occupancy group_pdb label_seq_id label_entity_id "
        "pdbx_pdb_model_num cartn_x cartn_y cartn_z b_iso_or_equiv type_symbol label_asym_id"
    )
    rows = list(_rows(data, "atom_site", columns))
    for chain, number, code, residue, name, altloc, occupancy, group, index, entity, model, *rest in rows:
        x, y, z, b_factor, element, unit = rest
        if model != rows[0][10] or residue.upper() in WATERS:
            continue
        try:
            identity = (chain, f"{int(number or 0)}{code.upper()}", residue.upper(), name.upper(), altloc)
            position = (round(float(x), 3), round(float(y), 3), round(float(z), 3))
            details = (float(occupancy or 1), group == "HETATM", position, float(b_factor or 0))
            place = int(index) if index else None
        except ValueError:
            raise ValueError(
                f"damaged: atom {name} of residue {number} has a field that is no number"
            ) from None
        entry.atoms.append(Atom(*identity, *details, element.upper(), place, unit or chain))
        if index:
            entities.setdefault(chain, entity)
    if not entry.atoms:
        raise ValueError("no atoms: the mmCIF file has no atom_site records, or is cut short before them")

    for residue, parent in _rows(data, "pdbx_struct_mod_residue", "label_comp_id parent_comp_id"):
        entry.parents[residue] = parent
    sequences: dict[str, dict[str, str]] = {}
    for entity, index, residue in _rows(data, "entity_poly_seq", "entity_id num mon_id"):
        sequences.setdefault(entity, {}).setdefault(index, residue)
    entry.sequences = {
        chain: list(sequences[entity].values()) for chain, entity in entities.items() if entity in sequences
    }
    ends = " ".join(f"ptnr{n}_auth_asym_id ptnr{n}_auth_seq_id pdbx_ptnr{n}_pdb_ins_code" for n in (1, 2))
    for kind, *fields in _rows(data, "struct_conn", f"conn_type_id {ends}"):
        if kind == "disulf":
            entry.disulfides.add(frozenset((fields[at], fields[at + 1] + fields[at + 2]) for at in (0, 3)))
    entry.method = " ".join(data.get("_exptl.method", [])).strip("?. ")
    entry.assemblies = _assemblies(data)
    return entry


def _assemblies(data: dict[str, list[str]]) -> dict[str, list[Copies]]:
    """A part has no operators if any is damaged, which matters only to whoever asks for that assembly."""
    columns = " ".join(f"matrix[{i}][1] matrix[{i}][2] matrix[{i}][3] vector[{i}]" for i in "123")
    matrices = {}
    for name, *numbers in _rows(data, "pdbx_struct_oper_list", f"id {columns}"):
        with suppress(ValueError):
            matrices[name] = np.array([*numbers, 0, 0, 0, 1], float).reshape(4, 4)
    assemblies: dict[str, list[Copies]] = {}
    for name, expression, units in _rows(
        data, "pdbx_struct_assembly_gen", "assembly_id oper_expression asym_id_list"
    ):
        factors = [
            _operator_names(factor, len(matrices)) for factor in re.findall(r"[^()\s][^()]*", expression)
        ]
        operators = [[matrices[n] for n in names] if set(names) <= set(matrices) else [] for names in factors]
        assemblies.setdefault(name, []).append(Copies(re.findall(r"[^,\s]+", units), operators or [[]]))
    return assemblies


def _operator_names(text: str, most: int) -> list[str]:
    """As in `1,2,5-9`."""
    names: list[str] = []
    for part in re.findall(r"[^,\s]+", text):
        span = re.fullmatch(r"(\d{1,9})-(\d{1,9})", part)
        names += map(str, range(int(span[1]), int(span[2]) + 1)[: most + 1]) if span else [part]
    return names


def _rows(data: dict[str, list[str]], category: str, columns: str) -> Iterator[tuple[str, ...]]:
    """Rows of the named columns, each the first present of its alternatives. What is missing is empty."""
    found = [
        next((data[key] for name in names.split("|") if (key := f"_{category}.{name}") in data), [])
        for names in columns.split()
    ]
    count = max(map(len, found))
    filled = [["" if value in (".", "?") else value for value in column] or [""] * count for column in found]
    return zip(*filled, strict=False)


def _without_unused_rows(text: str, alpha_carbons_only: bool) -> str:
    """Drop later models and anisotropy, which are most of many files, before the slow tokeniser sees them."""
    header = _ATOM_HEADER.search(text)
    if header is None:
        return text
    names = header[0].split()
    lines = _ANISOTROPY.sub("", text[header.end() :]).splitlines(keepends=True)
    if alpha_carbons_only:
        lines = [line for line in lines if " CA " in line and len(line.split()) == len(names)]
        operators = "".join(_ASSEMBLY.findall(text))
        return f"data_x\n{operators}loop_\n{header[0]}{''.join(lines)}"
    if "_atom_site.pdbx_PDB_model_num" in names and lines and len(lines[0].split()) == len(names):
        column = names.index("_atom_site.pdbx_PDB_model_num")
        first = lines[0].split()[column]

        def is_later_model(line: str) -> bool:
            fields = line.split()
            return len(fields) == len(names) and fields[0] in ("ATOM", "HETATM") and fields[column] != first

        lines = [line for line in lines if not is_later_model(line)]
    return text[: header.end()] + "".join(lines)

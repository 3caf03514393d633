"""What is known at each vertex of a small mesh."""

from dataclasses import dataclass

import numpy as np
from Bio.SeqUtils.ProtParamData import kd
from scipy.spatial import KDTree

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.surface.topology import directed_edges


@dataclass(frozen=True)
class Feature:
    unit: str
    meaning: str


FEATURES = {
    "shape_index": Feature("", "From -1 in a pit, through 0 on a saddle, to 1 on a cap"),
    "mean_curvature": Feature("1/Å", "Positive where convex, at the scale of the mesh's edges"),
    "gaussian_curvature": Feature("1/Å²", "The product of the two principal curvatures"),
    "hydropathy": Feature("", "Of the nearest residue, on Kyte and Doolittle's scale of -4.5 to 4.5"),
    "donor": Feature("", "1 if the nearest heavy atom is a nitrogen or oxygen with a hydrogen"),
    "acceptor": Feature("", "1 if it is an oxygen, or a histidine's nitrogen without a hydrogen"),
    "potential": Feature("kT/e", "At the nearest vertex of the full mesh"),
}


def feature_names(has_potential: bool) -> list[str]:
    return [name for name in FEATURES if has_potential or name != "potential"]


def principal_curvatures(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """The larger and the smaller, from how the normal turns along the edges at each vertex."""
    normals, (here, there) = mesh.vertex_normals, directed_edges(mesh)
    first = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    first /= np.maximum(np.linalg.norm(first, axis=1, keepdims=True), 1e-12)
    frames = np.stack([first, np.cross(normals, first)], axis=1)[here]
    (u, v), turns = (
        np.einsum("eij,ej->ie", frames, values[there] - values[here]) for values in (mesh.vertices, normals)
    )
    zero = np.zeros_like(u)
    rows = np.array([[u, v, zero], [zero, u, v]])  # times the operator's three entries, they give the turns
    left, right = np.zeros((len(normals), 3, 3)), np.zeros((len(normals), 3))
    np.add.at(left, here, np.einsum("kie,kje->eij", rows, rows))
    np.add.at(right, here, np.einsum("kie,ke->ei", rows, turns))
    a, b, c = np.linalg.solve(left + 1e-9 * np.eye(3), right[..., None])[..., 0].T
    spread = np.hypot((a - c) / 2, b)
    return (a + c) / 2 + spread, (a + c) / 2 - spread


def item_arrays(light: Mesh, full: Mesh, chain: Chain) -> dict[str, np.ndarray]:
    larger, smaller = principal_curvatures(light)
    heavy = chain.subset(chain.is_heavy)
    to_heavy = KDTree(heavy.coordinates).query(chain.coordinates)[1]
    nearest = to_heavy[KDTree(chain.coordinates).query(light.vertices)[1]]
    residues, elements = (
        heavy.atom_residues[nearest],
        np.where(heavy.is_ion, "", heavy.atom_names.astype("U1")),
    )
    has_hydrogen = np.bincount(to_heavy) > 1
    is_ring_nitrogen = (np.array(chain.residue_names)[heavy.atom_residues] == "HIS") & (
        heavy.atom_names != "N"
    )
    letters = chain.sequence.ljust(len(chain.residue_names), "X")
    columns = {
        "shape_index": np.arctan2(larger + smaller, larger - smaller) * 2 / np.pi,
        "mean_curvature": (larger + smaller) / 2,
        "gaussian_curvature": larger * smaller,
        "hydropathy": np.array([kd.get(letter, 0.0) for letter in letters])[residues],
        "donor": (np.isin(elements, ["N", "O"]) & has_hydrogen)[nearest],
        "acceptor": ((elements == "O") | ((elements == "N") & is_ring_nitrogen & ~has_hydrogen))[nearest],
    }
    if full.potential is not None:
        tree = KDTree(full.vertices, compact_nodes=False, balanced_tree=False)
        columns["potential"] = full.potential[tree.query(light.vertices)[1]]
    return {
        "vertices": light.vertices,
        "faces": light.faces.astype(np.uint16 if len(light.vertices) <= 2**16 else np.int32),
        "normals": light.vertex_normals.astype(np.float32),
        "features": np.column_stack(list(columns.values())).astype(np.float32),
        "residues": residues.astype(np.int16),
        "residue_names": np.array([chain.residue_tag(at) for at in range(len(chain.residue_names))]),
    }

"""The triangle mesh that stages and methods share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Mesh:
    """A surface in Å with outward faces, and optionally a potential in kT/e at each vertex."""

    vertices: np.ndarray
    faces: np.ndarray
    potential: np.ndarray | None = None
    repairs: tuple[str, ...] = ()  # what was mended when it was read

    @cached_property
    def face_vectors(self) -> np.ndarray:
        """Each face's normal, scaled to its area."""
        a, b, c = (self.vertices.take(corner, axis=0) for corner in self.faces.T)
        return np.cross(b - a, c - a).astype(np.float64) / 2

    @cached_property
    def face_areas(self) -> np.ndarray:
        return np.sqrt(np.einsum("ij,ij->i", self.face_vectors, self.face_vectors))

    @cached_property
    def vertex_normals(self) -> np.ndarray:
        sums = np.column_stack([self._sum_at_vertices(axis) for axis in self.face_vectors.T])
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)

    @cached_property
    def vertex_areas(self) -> np.ndarray:
        return self._sum_at_vertices(self.face_areas) / 3

    @property
    def area(self) -> float:
        return float(self.face_areas.sum())

    @cached_property
    def face_volumes(self) -> np.ndarray:
        """The signed volume of the cone between each face and one fixed vertex."""
        corners = self.vertices.take(self.faces[:, 0], axis=0) - self.vertices[0]
        return np.einsum("ij,ij->i", corners, self.face_vectors) / 3

    @property
    def volume(self) -> float:
        """The enclosed volume, negative if the faces point inward."""
        return float(self.face_volumes.sum())

    def moved(self, rotation: np.ndarray, translation: np.ndarray) -> "Mesh":
        """The mesh after x -> rotation @ x + translation."""
        return Mesh((self.vertices @ rotation.T + translation).astype(np.float32), self.faces, self.potential)

    def flipped(self) -> "Mesh":
        return Mesh(self.vertices, np.ascontiguousarray(self.faces[:, ::-1]), self.potential)

    def with_faces(self, keep: np.ndarray) -> "Mesh":
        """The mesh of the chosen faces, without the vertices that they do not use."""
        faces = self.faces[keep]
        used = np.bincount(faces.ravel(), minlength=len(self.vertices)) > 0
        renumbered = (np.cumsum(used, dtype=np.int32) - 1)[faces]
        return Mesh(self.vertices[used], renumbered, None if self.potential is None else self.potential[used])

    def _sum_at_vertices(self, per_face: np.ndarray) -> np.ndarray:
        return np.bincount(self.faces.ravel(), np.repeat(per_face, 3), len(self.vertices))

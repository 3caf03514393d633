"""Polishing poses against the target's field, by robust Gauss-Newton steps.

A pose is a 3 by 4 matrix that takes the query's points into the target's grid. Loops run over points with
float32 throughout and no branches, so that they compile to vector code.
"""

import numpy as np

from surfdom.cache.kernels import kernel
from surfdom.methods.fit.grids import DISTANCE_STEP, SLOPE_STEP

# Without inlining, fresh and cached code call differently optimised copies, which round differently.
_kernel = kernel(fastmath=True, error_model="numpy", inline="always")
f32 = np.float32
_ARM = 10.0  # Å; turns are solved for as shifts at this radius, which balances the equations
_DAMPING = 0.002
_OVERSHOOT = 1.5  # robust weights make plain steps too short


@_kernel
def look_up(cells: np.ndarray, surface: np.ndarray, pose: np.ndarray, seen: np.ndarray) -> None:
    """Fill the rows of `seen` with each point's distance from the target and the cosine between normals.

    `surface` has a column per point: position, normal and weight. Rows 2 to 5 of `seen` are scratch.
    """
    flat, count = cells.ravel(), seen.shape[1]
    last_x, last_y, last_z = f32(cells.shape[0] - 1), f32(cells.shape[1] - 1), f32(cells.shape[2] - 1)
    size_y, size_z = np.int32(cells.shape[1]), np.int32(cells.shape[2])
    (xx, xy, xz, tx), (yx, yy, yz, ty), (zx, zy, zz, tz) = pose[0], pose[1], pose[2]
    where = seen[5].view(np.int32)
    for at in range(count):
        px, py, pz = surface[0, at], surface[1, at], surface[2, at]
        x, y, z = (
            xx * px + xy * py + xz * pz + tx,
            yx * px + yy * py + yz * pz + ty,
            zx * px + zy * py + zz * pz + tz,
        )
        i = np.rint(min(max(x, f32(0)), last_x))
        j = np.rint(min(max(y, f32(0)), last_y))
        k = np.rint(min(max(z, f32(0)), last_z))
        seen[2, at], seen[3, at], seen[4, at] = x - i, y - j, z - k
        where[at] = (np.int32(i) * size_y + np.int32(j)) * size_z + np.int32(k)
    for at in range(count):
        where[at] = flat[np.uint32(where[at])]
    for at in range(count):
        cell = where[at]
        gx, gy, gz = f32(np.int8(cell >> 8)), f32(np.int8(cell >> 16)), f32(np.int8(cell >> 24))
        along = gx * seen[2, at] + gy * seen[3, at] + gz * seen[4, at]
        seen[0, at] = f32(DISTANCE_STEP) * f32(np.int8(cell)) + f32(SLOPE_STEP) * along
        nx, ny, nz = surface[3, at], surface[4, at], surface[5, at]
        facing = (
            gx * (xx * nx + xy * ny + xz * nz)
            + gy * (yx * nx + yy * ny + yz * nz)
            + gz * (zx * nx + zy * ny + zz * nz)
        )
        seen[1, at] = facing / np.sqrt(gx * gx + gy * gy + gz * gz + f32(100))


@_kernel
def refine(cells: np.ndarray, surface: np.ndarray, poses: np.ndarray, widths: np.ndarray) -> None:
    """Change `poses` in place, by one step for each tolerance in `widths`."""
    count = surface.shape[1]
    seen, jacobian = np.empty((6, count), f32), np.empty((6, count), f32)
    for axis in range(3):
        after, last = (axis + 1) % 3, (axis + 2) % 3
        for at in range(count):
            moment = surface[after, at] * surface[3 + last, at] - surface[last, at] * surface[3 + after, at]
            jacobian[axis, at], jacobian[3 + axis, at] = moment / f32(_ARM), surface[3 + axis, at]
    system, turn = np.empty((6, 7), f32), np.empty((3, 3), f32)
    for pose in poses:
        for width in widths:
            look_up(cells, surface, pose, seen)
            _normal_equations(jacobian, surface[6], seen, width, system)
            _solve(system)
            _move(pose, system[:, 6], turn)


@_kernel
def agreement(cells: np.ndarray, surface: np.ndarray, poses: np.ndarray, width: float) -> np.ndarray:
    """For each pose, the weighted mean over points of how near the target is and how alike it faces."""
    count = surface.shape[1]
    seen, scores, inverse = np.empty((6, count), f32), np.empty(len(poses), f32), f32(1 / width)
    for number, pose in enumerate(poses):
        look_up(cells, surface, pose, seen)
        total = f32(0)
        for at in range(count):
            total += surface[6, at] * bell(seen[0, at] * inverse) * max(seen[1, at], f32(0))
        scores[number] = total / count
    return scores


@_kernel
def bell(x: np.float32) -> np.float32:
    """Close to exp(-x² / 2), in a form that vectorises."""
    root = f32(1) / (f32(1) + x * x * f32(0.125))
    return root * root * root * root


@_kernel
def _normal_equations(
    jacobian: np.ndarray, weights: np.ndarray, seen: np.ndarray, width: np.float32, system: np.ndarray
) -> None:
    """The slope is taken from the query's normals, so the Jacobian is the same at every pose."""
    count, inverse = seen.shape[1], f32(1) / width
    for at in range(count):
        seen[2, at] = weights[at] * bell(seen[0, at] * inverse) * max(seen[1, at], f32(0))
    for row in range(6):
        total = f32(0)
        for at in range(count):
            seen[3, at] = seen[2, at] * jacobian[row, at]
            total -= seen[3, at] * seen[0, at]
        system[row, 6] = total * f32(_OVERSHOOT)
        for column in range(row, 6):
            total = f32(0)
            for at in range(count):
                total += seen[3, at] * jacobian[column, at]
            system[row, column] = total
        system[row, row] += f32(_DAMPING * count)


@_kernel
def _solve(system: np.ndarray) -> None:
    """Leave the solution of a positive definite system, given by its upper half, in its last column."""
    for pivot in range(6):
        inverse = f32(1) / system[pivot, pivot]
        for row in range(pivot + 1, 6):
            factor = system[pivot, row] * inverse
            for column in range(row, 7):
                system[row, column] -= factor * system[pivot, column]
    for row in range(5, -1, -1):
        for column in range(row + 1, 6):
            system[row, 6] -= system[row, column] * system[column, 6]
        system[row, 6] /= system[row, row]


@_kernel
def _move(pose: np.ndarray, step: np.ndarray, turn: np.ndarray) -> None:
    """Apply a small turn and shift, given in the query's frame. Cayley's form keeps the turn exact."""
    x, y, z = step[0] / f32(2 * _ARM), step[1] / f32(2 * _ARM), step[2] / f32(2 * _ARM)
    scale = f32(2) / (f32(1) + x * x + y * y + z * z)
    turn[0, 0], turn[0, 1], turn[0, 2] = -y * y - z * z, x * y - z, x * z + y
    turn[1, 0], turn[1, 1], turn[1, 2] = x * y + z, -x * x - z * z, y * z - x
    turn[2, 0], turn[2, 1], turn[2, 2] = x * z - y, y * z + x, -x * x - y * y
    for row in range(3):
        a, b, c = pose[row, 0], pose[row, 1], pose[row, 2]
        pose[row, 3] += a * step[3] + b * step[4] + c * step[5]
        for column in range(3):
            pose[row, column] += scale * (a * turn[0, column] + b * turn[1, column] + c * turn[2, column])

// A small depth-buffered renderer. It draws without WebGL, which remote desktops and clusters often lack.
const drawing = (() => {
  const WHITE = [250, 250, 250];
  const RED = [200, 35, 45], BLUE = [30, 90, 205], GREEN = [0, 130, 90];

  const decode = (text, Type) => new Type(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
  const dot = (axis, array, at) => axis[0] * array[at] + axis[1] * array[at + 1] + axis[2] * array[at + 2];

  function unpack(packed) {
    if (packed.mesh) return packed.mesh;
    const points = Float32Array.from(decode(packed.vertices, Int16Array), (value) => value * packed.step);
    const faces = decode(packed.faces, Uint16Array);
    const normals = new Float32Array(points.length);
    for (let face = 0; face < faces.length; face += 3) {
      const [a, b, c] = [0, 1, 2].map((corner) => 3 * faces[face + corner]);
      for (let k = 0; k < 3; k++) {
        const i = (k + 1) % 3, j = (k + 2) % 3;
        const part = (points[b + i] - points[a + i]) * (points[c + j] - points[a + j])
          - (points[b + j] - points[a + j]) * (points[c + i] - points[a + i]);
        for (const corner of [a, b, c]) normals[corner + k] += part;
      }
    }
    let radius = 0;
    for (let at = 0; at < points.length; at += 3) {
      radius = Math.max(radius, Math.hypot(...points.subarray(at, at + 3)));
      const length = Math.hypot(...normals.subarray(at, at + 3)) || 1;
      for (let k = 0; k < 3; k++) normals[at + k] /= length;
    }
    const potential = packed.potential && decode(packed.potential, Int8Array);
    const match = packed.match && decode(packed.match, Int8Array);
    return (packed.mesh = { points, faces, normals, potential, match, radius });
  }

  // Screen x, y, depth and shaded colour: six numbers for each vertex.
  function project(mesh, plainColour, size, { axes, radius }) {
    const out = new Float32Array(2 * mesh.points.length), scale = (0.49 * size) / radius;
    for (let at = 0; at < mesh.points.length; at += 3) {
      const [x, y, z] = axes.map((axis) => dot(axis, mesh.points, at));
      const [nx, ny, nz] = axes.map((axis) => dot(axis, mesh.normals, at));
      const light = (0.42 + 0.6 * Math.max(0.88 * nz + 0.38 * ny - 0.28 * nx, 0)) * (0.9 + 0.16 * Math.max(-1.5, Math.min(z / radius, 1)));
      const values = mesh.match || mesh.potential, charge = plainColour || !values ? 0 : values[at / 3] / 127;
      const base = plainColour || WHITE, extreme = mesh.match ? GREEN : charge < 0 ? RED : BLUE;
      const colour = base.map((value, k) => light * (value + Math.abs(charge) * (extreme[k] - value)));
      out.set([size / 2 + scale * x, size / 2 - scale * y, z, ...colour], 2 * at);
    }
    return out;
  }

  function fill(v, a, b, c, image, depths) {
    const size = image.width, area = (v[b] - v[a]) * (v[c + 1] - v[a + 1]) - (v[c] - v[a]) * (v[b + 1] - v[a + 1]);
    if (area === 0) return;
    const [left, top] = [0, 1].map((k) => Math.max(Math.ceil(Math.min(v[a + k], v[b + k], v[c + k])), 0));
    const [right, bottom] = [0, 1].map((k) => Math.min(Math.max(v[a + k], v[b + k], v[c + k]), size - 1));
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const wa = ((v[b] - x) * (v[c + 1] - y) - (v[c] - x) * (v[b + 1] - y)) / area;
        const wb = ((v[c] - x) * (v[a + 1] - y) - (v[a] - x) * (v[c + 1] - y)) / area;
        const wc = 1 - wa - wb, pixel = y * size + x, depth = wa * v[a + 2] + wb * v[b + 2] + wc * v[c + 2];
        if (Math.min(wa, wb, wc) < -1e-6 || depth <= depths[pixel]) continue;
        depths[pixel] = depth;
        for (let k = 3; k < 6; k++) image.data[4 * pixel + k - 3] = wa * v[a + k] + wb * v[b + k] + wc * v[c + k];
        image.data[4 * pixel + 3] = 255;
      }
    }
  }

  // A layer is a mesh, a plain colour if any, and whether to draw only its site. Nothing nearer than `front` shows.
  function draw(canvas, layers, camera) {
    canvas.parentElement.hidden = layers.length === 0;
    const image = new ImageData(canvas.width, canvas.height);
    const depths = new Float32Array(canvas.width * canvas.height).fill(-Infinity);
    for (const [mesh, colour, onlySite] of layers) {
      const v = project(mesh, colour, canvas.width, camera), f = mesh.faces;
      for (let at = 0; at < f.length; at += 3) {
        if ((onlySite && !mesh.match[f[at]]) || v[6 * f[at] + 2] > camera.front) continue;
        fill(v, 6 * f[at], 6 * f[at + 1], 6 * f[at + 2], image, depths);
      }
    }
    canvas.getContext("2d").putImageData(image, 0, 0);
  }

  return { unpack, draw };
})();

// The chosen query and hit in 3D, under the mouse and the keyboard.
(() => {
  const byId = (id) => document.getElementById(id);
  const scenes = JSON.parse(byId("scenes").textContent);
  const GREY = [205, 210, 216], ORANGE = [235, 125, 30], STEP = Math.PI / 18;
  const currentScene = () => scenes[byId("query").selectedIndex];
  let axes, zoom, frame = 0;

  function show() {
    const scene = currentScene(), hit = scene.hits[byId("hit").selectedIndex], isSite = Boolean(scene.facing);
    const query = drawing.unpack(scene.mesh), target = hit && drawing.unpack(hit.mesh);
    const radius = (scene.reach ?? Math.max(query.radius, target?.radius ?? 0)) / zoom;
    const camera = { axes, radius, front: scene.reach ?? Infinity };
    drawing.draw(byId("view-query"), [[query]], camera);
    drawing.draw(byId("view-hit"), target ? [[target]] : [], camera);
    drawing.draw(byId("view-both"), hit?.fit ? [[target, GREY], [query, ORANGE, isSite]] : [], camera);
    byId("caption-query").textContent = `Query ${scene.name}${isSite ? ", with its site in green" : ""}`;
    if (!hit) return;
    byId("caption-hit").textContent = `Hit ${hit.name}${target.match ? ", green where it matches" : ""}`;
    byId("caption-both").textContent = `${isSite ? "The site of " : ""}${scene.name}, in orange, on ${hit.name}: ${hit.fit}`;
  }

  function turn(moving, angle) {
    const [a, z] = [axes[moving], axes[2]], [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    axes[moving] = a.map((value, k) => cos * value + sin * z[k]);
    axes[2] = z.map((value, k) => cos * value - sin * a[k]);
  }

  function reset() {
    const [x, y, z] = currentScene().facing ?? [0, 0, 1];
    [axes, zoom] = [[[1, 0, 0], [0, 1, 0], [0, 0, 1]], 1];
    turn(0, -Math.atan2(x, z));
    turn(1, -Math.atan2(y, Math.hypot(x, z)));
  }

  const magnify = (factor) => (zoom = Math.min(Math.max(zoom * factor, 0.25), 12));
  const KEYS = {
    ArrowLeft: () => turn(0, -STEP), ArrowRight: () => turn(0, STEP), ArrowUp: () => turn(1, STEP), ArrowDown: () => turn(1, -STEP),
    "+": () => magnify(1.25), "=": () => magnify(1.25), "-": () => magnify(0.8), 0: reset,
  };

  function act(event, change) {
    event.preventDefault();
    change();
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(show);
  }

  for (const canvas of document.querySelectorAll(".views canvas")) {
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (event.buttons) act(event, () => (turn(0, event.movementX / 100), turn(1, -event.movementY / 100)));
    };
    canvas.onwheel = (event) => {
      if (event.ctrlKey || document.activeElement === canvas) act(event, () => magnify(event.deltaY < 0 ? 1.12 : 1 / 1.12));
    };
    canvas.onkeydown = (event) => {
      if (event.key in KEYS && !event.ctrlKey && !event.metaKey && !event.altKey) act(event, KEYS[event.key]);
    };
  }
  for (const button of document.querySelectorAll("[data-key]")) button.onclick = (event) => act(event, KEYS[button.dataset.key]);

  function chooseQuery() {
    byId("hit").replaceChildren(...currentScene().hits.map((hit, rank) => new Option(`${rank + 1}: ${hit.name}`)));
    reset();
    show();
  }

  byId("query").append(...scenes.map((scene) => new Option(scene.name)));
  byId("query").onchange = chooseQuery;
  byId("hit").onchange = show;
  chooseQuery();
})();

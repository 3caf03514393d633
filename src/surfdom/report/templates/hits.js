// The table of the chosen query's hits.
(() => {
  const byId = (id) => document.getElementById(id);
  const scenes = JSON.parse(byId("scenes").textContent);
  const headings = [...document.querySelectorAll("#hits th")];
  const eValue = headings.findIndex((heading) => heading.textContent === "E-value");
  let column = 0, direction = 1;

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function track(row) {
    const bars = row.spans.map(([start, end]) => {
      const bar = element("i");
      bar.style.cssText = `left: ${(100 * start) / row.length}%; width: ${(100 * (end - start)) / row.length}%`;
      return bar;
    });
    if (!row.length) return [];
    return [element("span", { className: "chain" }, ...bars), element("small", {}, `${row.ranges || "none"} of ${row.length} residues`)];
  }

  function fill() {
    const scene = scenes[byId("query").selectedIndex];
    const rows = scene.rows.map((row, rank) => {
      const start = row.spans.length ? row.spans[0][0] / row.length : null;
      const keys = [rank, row.name, ...row.cells.map(([value]) => value), start];
      const name = rank < scene.hits.length ? element("button", {}, row.name) : row.name;
      const line = element(
        "tr", { className: eValue >= 0 && (keys[eValue] ?? 1) < 1 ? "" : "unsure" },
        element("td", {}, rank + 1),
        element("td", { className: "text" }, name, element("small", {}, row.label)),
        ...row.cells.map(([, text]) => element("td", {}, text)),
        element("td", { className: "text" }, ...track(row)),
      );
      line.onclick = () => {
        if (rank >= scene.hits.length) return;
        byId("hit").selectedIndex = rank;
        byId("hit").dispatchEvent(new Event("change", { bubbles: true }));
        byId("query").scrollIntoView({ block: "nearest" });
      };
      return { key: keys[column], line };
    });
    rows.sort((a, b) => (a.key === null) - (b.key === null) || direction * ((a.key > b.key) - (a.key < b.key)));
    document.querySelector("#hits tbody").replaceChildren(...rows.map((row) => row.line));
    headings.forEach((heading, at) => (heading.ariaSort = at !== column ? null : direction > 0 ? "ascending" : "descending"));
  }

  headings.forEach((heading, at) => {
    heading.onclick = () => {
      [column, direction] = [at, at === column ? -direction : 1];
      fill();
    };
  });
  byId("query").addEventListener("change", fill);
  fill();
})();

// Tables as TSV and LaTeX, and figures as SVG.
(() => {
  const isNumber = (text) => /^[+-]?[\d,]*\.?\d+(e[+-]?\d+)?$/.test(text);
  const ownText = (cell) => [...cell.childNodes].filter((node) => node.nodeName !== "SMALL").map((node) => node.textContent).join("");

  function read(cell) {
    const text = ownText(cell).trim().replace(/\s+/g, " "), isText = cell.matches(".text, th") || !isNumber(text);
    return {
      isText,
      text: isText ? (text === "–" ? "" : text) : text.replace(/^\+|,/g, ""),
      shown: text,
      interval: cell.dataset.interval?.split(" "),
      note: cell.dataset.interval ? "" : (cell.querySelector("small")?.textContent ?? ""),
    };
  }

  // An interval's ends and a note get columns of their own. Text that a spreadsheet would run gets an apostrophe.
  function tsv(table, isWanted = () => true) {
    const [head, ...body] = [...table.rows].filter((row, at) => !at || isWanted(row)).map((row) => [...row.cells].map(read));
    const safe = (text) => (/^'*[=+\-@]/.test(text) ? `'${text}` : text).replace(/^".*/, (all) => `"${all.replaceAll('"', '""')}"`);
    const columns = head.flatMap(({ text: name }, at) => {
      const cells = body.map((row) => row[at]), extra = [];
      if (cells.some((cell) => cell.interval)) {
        extra.push(...["low", "high"].map((end, k) => [safe(`${name} ${end}`), ...cells.map((cell) => cell.interval?.[k] ?? "")]));
      }
      if (cells.some((cell) => cell.note)) extra.push([safe(`${name} note`), ...cells.map((cell) => safe(cell.note))]);
      return [[safe(name), ...cells.map((cell) => (cell.isText ? safe(cell.text) : cell.text))], ...extra];
    });
    return columns[0].map((_, row) => `${columns.map((column) => column[row]).join("\t")}\n`).join("");
  }

  const TEX = {
    "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "<": "\\textless{}", ">": "\\textgreater{}",
    "|": "\\textbar{}", "[": "{[}", "*": "{*}", "–": "--", "−": "$-$", "Σ": "$\\Sigma$", "α": "$\\alpha$", "Å": "\\AA{}", "≥": "$\\geq$",
  };
  const escaped = (text) => text.replace(/[\\~^<>|[*–−ΣαÅ≥&%$#_{}]/g, (letter) => TEX[letter] ?? `\\${letter}`);

  function latex(table, title) {
    const [head, ...body] = [...table.rows].map((row) => {
      const cells = [...row.cells].map((element) => {
        const cell = read(element), number = (text) => escaped(text.replace(/^-/, "−"));
        const text = cell.isText ? escaped(cell.shown) : number(cell.shown);
        const extra = cell.interval?.map(number).join(", ") ?? escaped(cell.note);
        return (element.matches(".best") ? `\\textbf{${text}}` : text) + (extra && ` {\\scriptsize(${extra})}`);
      });
      return `${cells.join(" & ")} \\\\`;
    });
    const alignment = [...table.rows[0].cells].map((cell) => (cell.matches(".text") ? "l" : "r")).join("");
    const lines = [`% ${title.replace(/\s+/g, " ")}`, `\\begin{tabular}{${alignment}}`, "\\hline", head, "\\hline", ...body];
    return [...lines, "\\hline", "\\end{tabular}", ""].join("\n");
  }

  function download(title, ending, type, text) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text], { type })) });
    link.download = `${title.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "").slice(0, 90)}.${ending}`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
  }

  document.addEventListener("click", ({ target: button }) => {
    const block = button.closest(".block"), kind = button.dataset.save;
    if (!kind) return;
    const table = block.querySelector("table"), title = block.dataset.title ?? block.querySelector("h3").textContent;
    if (kind === "svg") download(title, kind, "image/svg+xml", new XMLSerializer().serializeToString(block.querySelector("svg")));
    if (kind === "tsv") download(title, kind, "text/tab-separated-values", tsv(table));
    if (kind === "tex") download(title, kind, "application/x-tex", latex(table, title));
    if (kind === "copy") {
      getSelection().selectAllChildren(table);
      document.execCommand("copy");
    }
  });

  // Several rows of one table, selected by hand or by the button.
  document.addEventListener("copy", (event) => {
    const isSelected = (element) => element.checkVisibility() && getSelection().containsNode(element, true);
    const tables = [...document.querySelectorAll("table")].filter(isSelected);
    if (tables.length !== 1 || [...tables[0].rows].filter(isSelected).length < 2) return;
    event.clipboardData.setData("text/plain", tsv(tables[0], isSelected));
    event.preventDefault();
  });
})();

// Showing the parts of the report that belong to the chosen protocol, track and method.
(() => {
  const chosen = (name) => document.querySelector(`input[name=${name}]:checked, select[name=${name}]`)?.value;
  const isShown = (element) => element.checkVisibility();
  const LANDMARKS = "h2, summary, .block";

  function show() {
    for (const part of document.querySelectorAll("[data-protocol], [data-track], [data-base]")) {
      part.hidden = Object.entries(part.dataset).some(([name, value]) => value !== chosen(name));
    }
    document.body.dataset.highlight = chosen("highlight");
  }

  // The reader's place is the nth landmark of a section or of a folded part, which every view has too.
  function showInPlace() {
    const top = document.querySelector("nav").getBoundingClientRect().bottom;
    const within = (root) => [...root.querySelectorAll(LANDMARKS)].filter(isShown);
    const mark = within(document.querySelector("main")).find((each) => each.getBoundingClientRect().bottom > top + 20);
    const root = mark?.closest("details, section"), before = mark?.getBoundingClientRect().top;
    const place = root && within(root).indexOf(mark), wasAtTop = scrollY === 0;
    show();
    if (!root || wasAtTop) return;
    const now = within(root);
    scrollBy(0, (now[place] ?? now.at(-1) ?? root).getBoundingClientRect().top - before);
  }

  document.addEventListener("change", (event) => event.target.name && showInPlace());
  show();
})();

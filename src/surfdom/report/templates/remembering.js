// Keeping the reader's choices through Back and Reload. Browsers would put them back without telling the page.
(() => {
  const controls = [...document.querySelectorAll("select, input[type=radio]")];
  const keyOf = (control) => (control.type === "radio" ? "checked" : "selectedIndex");
  const choices = history.state?.choices ?? [];
  controls.forEach((control, at) => {
    if (!(at in choices) || choices[at] === false || control[keyOf(control)] === choices[at]) return;
    if (control.options && !control.options[choices[at]]) return;
    control[keyOf(control)] = choices[at];
    control.dispatchEvent(new Event("change", { bubbles: true }));
  });
  const remember = () => history.replaceState({ choices: controls.map((control) => control[keyOf(control)]) }, "");
  for (const type of ["change", "hashchange"]) addEventListener(type, remember);
})();

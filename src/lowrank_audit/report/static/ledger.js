// Filtering the ledger.
"use strict";

(() => {
  const form = document.getElementById("filters");
  const { words, clear, shown } = form.elements;
  const menus = [...form.querySelectorAll("select")];
  const fields = [...menus, words];
  const rows = [...document.querySelectorAll("#ledger .claim")];
  const entries = rows.map((row) =>
    search.entry(
      row.dataset.statements.split(" ").filter(Boolean),
      `${row.querySelector("summary").textContent} ${row.dataset.words}`,
    ),
  );
  const testFor = search.over(entries);

  function filter() {
    const found = testFor(words.value);
    rows.forEach((row, i) => {
      const chosen = menus.every((menu) => ["", row.dataset[menu.name]].includes(menu.value));
      row.hidden = !(chosen && found(entries[i]));
    });
    for (const group of document.querySelectorAll("#ledger .group")) {
      group.hidden = !group.querySelector(".claim:not([hidden])");
    }
    shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} claims`;
  }

  function restore(query = new URLSearchParams()) {
    for (const field of fields) field.value = query.get(field.name) ?? "";
    for (const menu of menus) menu.selectedIndex = Math.max(menu.selectedIndex, 0);
    filter();
  }

  address.keep({
    restore,
    save: (query) => fields.forEach((field) => field.value && query.set(field.name, field.value)),
    reveal: (target) => rows.includes(target) && target.hidden && restore(),
  });

  form.addEventListener("input", ({ target }) => {
    filter();
    address.record("ledger", target === words ? words : null);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  clear.addEventListener("click", () => {
    restore();
    address.record("ledger");
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='?']");
    if (!link || !address.plainClick(event)) return;
    event.preventDefault(); // loading it afresh would lose the explorer's settings
    restore(new URLSearchParams(link.search));
    address.record("ledger");
    address.arrive();
  });
  form.hidden = false;
})();

// Filters the ledger's rows by the menus and the search box of templates/ledger.html.
"use strict";

(() => {
  const form = document.getElementById("filters");
  const { words: searchBox, clear: clearButton, shown: counter } = form.elements;
  const menus = [...form.querySelectorAll("select")];
  const fields = [...menus, searchBox];
  const rows = [...document.querySelectorAll("#ledger .claim")];
  const entries = rows.map((row) => {
    const statements = row.dataset.statements.split(" ").filter(Boolean);
    return search.entry(statements, `${row.querySelector("summary").textContent} ${row.dataset.words}`);
  });
  const matcherFor = search.over(entries);

  function applyFilters() {
    const matchesSearch = matcherFor(searchBox.value);
    rows.forEach((row, i) => {
      const matchesMenus = menus.every((menu) => menu.value === "" || menu.value === row.dataset[menu.name]);
      row.hidden = !(matchesMenus && matchesSearch(entries[i]));
    });
    for (const group of document.querySelectorAll("#ledger .group")) {
      group.hidden = !group.querySelector(".claim:not([hidden])");
    }
    counter.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} claims`;
  }

  function setFilters(query) {
    for (const field of fields) field.value = query.get(field.name) ?? "";
    for (const menu of menus) {
      if (menu.selectedIndex < 0) menu.selectedIndex = 0; // the query's value is not in the menu
    }
    applyFilters();
  }

  const clearFilters = () => setFilters(new URLSearchParams());

  address.keep({
    restore: setFilters,
    save(query) {
      for (const field of fields) {
        if (field.value) query.set(field.name, field.value);
      }
    },
    reveal(target) {
      if (rows.includes(target) && target.hidden) clearFilters();
    },
  });

  form.addEventListener("input", ({ target }) => {
    applyFilters();
    address.record("ledger", target === searchBox ? searchBox : null);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  clearButton.addEventListener("click", () => {
    clearFilters();
    address.record("ledger");
  });
  // The findings link to a filtered ledger, as in "?verdict=refuted#ledger".
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='?']");
    if (!link || !address.isPlainClick(event)) return;
    event.preventDefault(); // loading the page afresh would lose the explorer's settings
    setFilters(new URLSearchParams(link.search));
    address.record("ledger");
    address.goToFragment();
  });
  form.hidden = false;
})();

// Filtering the ledger, and opening the claim that the address names.
"use strict";

(() => {
  const form = document.getElementById("filters");
  const { group, verdict, words, clear, shown } = form.elements;
  // "T₂" matches "t2", and "lemma c.2" matches "lemma-c.2".
  const plain = (text) => text.normalize("NFKD").toLowerCase().replaceAll("-", " ");
  const claims = [...document.querySelectorAll(".claim")].map((element) => ({
    element,
    group: element.parentElement.dataset.group,
    verdict: element.dataset.verdict,
    text: plain(`${element.querySelector("summary").textContent} ${element.dataset.words}`),
  }));

  function filter() {
    const wanted = plain(words.value).split(/\s+/);
    for (const claim of claims) {
      claim.element.hidden = !(
        ["", claim.group].includes(group.value) &&
        ["", claim.verdict].includes(verdict.value) &&
        wanted.every((word) => claim.text.includes(word))
      );
    }
    for (const section of document.querySelectorAll("#ledger .group")) {
      section.hidden = !section.querySelector(".claim:not([hidden])");
    }
    shown.value = `${claims.filter((claim) => !claim.element.hidden).length} of ${claims.length} claims`;
  }

  function show(chosen = {}) {
    group.value = chosen.group ?? "";
    verdict.value = chosen.verdict ?? "";
    words.value = "";
    filter();
  }

  function reveal(hash) {
    const element = document.getElementById(hash.slice(1));
    if (!element?.matches(".claim")) return;
    if (element.hidden) show();
    element.open = true;
    element.scrollIntoView();
    element.querySelector("summary").focus({ preventScroll: true });
  }

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  clear.addEventListener("click", () => show());
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (link?.dataset.verdict) show(link.dataset);
    else if (link?.hash === location.hash) reveal(link.hash); // the address will not change
  });
  addEventListener("hashchange", () => reveal(location.hash));
  // The explorer above takes its height only once every script has run.
  addEventListener("load", () => reveal(location.hash));
  form.hidden = false;
  filter();
})();

// Sorting, and the keyboard for panels. Everything else works without a script.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(header) {
  const numeric = header.classList.contains("num");
  const present = header.getAttribute("aria-sort");
  const descending = present ? present === "ascending" : numeric;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const body = header.closest("table").tBodies[0];
  const rows = Array.from(body.rows, (row) => {
    const cell = row.cells[header.cellIndex];
    return { row, key: cell?.dataset.sort ?? cell?.textContent.trim() ?? "" };
  });
  const compare = numeric ? (a, b) => a - b : collator.compare;
  rows.sort((a, b) => !a.key - !b.key || (descending ? -1 : 1) * compare(a.key, b.key));
  body.append(...rows.map(({ row }) => row));
}

for (const header of document.querySelectorAll("table.sortable > thead th")) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  header.addEventListener("click", () => sortBy(header));
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && document.querySelector(":target")?.closest(".panel")) location.hash = "close";
});

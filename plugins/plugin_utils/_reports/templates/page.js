// Sorting, modal dialogs and copying. Everything can be read without a script.
"use strict";

document.documentElement.classList.add("scripted");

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

// Opens the dialog that holds this id, if one does. An article is shown without the others.
function openDialog(id, opener) {
  const target = document.getElementById(id);
  const dialog = target?.closest("dialog");
  if (!dialog) return false;
  for (const article of dialog.querySelectorAll("article")) article.hidden = target !== dialog && article !== target;
  opener?.focus({ preventScroll: true }); // the browser returns the focus there
  dialog.showModal();
  dialog.scrollTop = 0;
  return true;
}

async function copy(button) {
  const text = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected: press Ctrl+C";
  }
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest("a[href^='#']");
  const onBackdrop = target.matches("dialog") && event.clientX < target.getBoundingClientRect().left;
  if (onBackdrop || target.matches(".close")) target.closest("dialog").close();
  else if (target.dataset.copy) copy(target);
  else if (link && openDialog(link.getAttribute("href").slice(1), link)) event.preventDefault();
});

openDialog(location.hash.slice(1));

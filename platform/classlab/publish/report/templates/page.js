"use strict";

const byWords = new Intl.Collator("en", { numeric: true }).compare;

// Figures sort from the largest first, words from A. A cell with no figure goes last either way.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const cell = (row) => row.cells[heading.cellIndex];
  const rows = [...body.rows];
  const numeric = rows.some((row) => "order" in cell(row).dataset);
  const was = heading.getAttribute("aria-sort");
  const sign = (was ? was === "descending" : !numeric) ? 1 : -1;
  rows.sort((first, second) => {
    if (!numeric) return sign * byWords(cell(first).textContent, cell(second).textContent);
    const [a, b] = [first, second].map((row) => Number(cell(row).dataset.order));
    return Number.isNaN(a) - Number.isNaN(b) || sign * (a - b) || 0;
  });
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  body.append(...rows);
}

function filterBy(input) {
  const words = input.value.toLowerCase().split(/\s+/);
  for (const row of input.closest(".table").querySelectorAll("tbody tr")) {
    const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
}

for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
for (const input of document.querySelectorAll(".table input")) input.addEventListener("input", () => filterBy(input));
for (const button of document.querySelectorAll("figure button")) {
  button.addEventListener("click", () => button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") !== "true"));
}

// MLflow shows the page in a sandboxed frame, where following even a link within it is refused.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener("click", (event) => {
    if (window.parent === window) return;
    event.preventDefault();
    const target = document.getElementById(link.hash.slice(1));
    const padding = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
    window.scrollBy(0, target.getBoundingClientRect().top - padding); // scrollIntoView would move MLflow's page too.
  });
}

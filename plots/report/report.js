// Sorts by the chosen column: numbers first, and words and blanks after them either way.
const table = document.getElementById("results");
const heads = [...table.tHead.rows[0].cells];
heads.forEach((head, column) => head.addEventListener("click", () => {
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  heads.forEach(other => other.removeAttribute("aria-sort"));
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = [...table.tBodies[0].rows].map(row => ({
    row, number: parseFloat(row.cells[column].dataset.value), text: row.cells[column].textContent,
  }));
  rows.sort((a, b) => isNaN(a.number) - isNaN(b.number) ||
    sign * (isNaN(a.number) ? a.text.localeCompare(b.text) : a.number - b.number));
  table.tBodies[0].append(...rows.map(entry => entry.row));
}));

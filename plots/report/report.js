const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, members) => Object.assign(document.createElement(tag), members);

for (const figure of all("figure:has(img)")) {
  figure.querySelector("a.drawing").href = figure.querySelector("img").src;
  const button = make("button", {textContent: "Enlarge"});
  button.onclick = () => {
    button.textContent = figure.classList.toggle("enlarged") ? "Show it whole" : "Enlarge";
  };
  figure.querySelector("figcaption").prepend(button);
}

// Warnings go in the shorter column, to stay on the first screen.
addEventListener("load", () => {
  const [answer, warnings, figure] =
    [".answer", ".warnings", ".opening figure"].map(selector => document.querySelector(selector));
  if (warnings && figure?.offsetLeft > answer.offsetLeft && figure.offsetHeight < answer.offsetHeight) {
    figure.after(warnings);
  }
});

// Where the clipboard is denied, the text is at least selected.
// A line would otherwise break at any of a flag's dashes.
for (const command of all("pre.command")) {
  command.replaceChildren(...command.textContent.split(/(--\S+)/).map((part, i) =>
    i % 2 ? make("span", {className: "flag", textContent: part}) : part));
}

for (const code of all(".code pre")) {
  const button = make("button", {textContent: "Copy"});
  button.onclick = () => {
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent).then(() => { button.textContent = "Copied"; }, () => {});
  };
  code.after(button);
}

// Numbers first, and words and blanks after them either way.
function makeSortable(table, heads) {
  for (const head of heads.filter(head => head.querySelector("button"))) {
    head.onclick = () => {
      const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      heads.forEach(other => other.removeAttribute("aria-sort"));
      head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const rows = [...table.tBodies[0].rows].map(row => {
        const cell = row.cells[head.cellIndex];
        return {row, number: parseFloat(cell.dataset.value), text: cell.textContent};
      });
      rows.sort((a, b) => isNaN(a.number) - isNaN(b.number) ||
        sign * (isNaN(a.number) ? a.text.localeCompare(b.text) : a.number - b.number));
      table.tBodies[0].append(...rows.map(entry => entry.row));
    };
  }
}

// A row stays if it has every chosen value, and every typed word in its settings or notes.
function addFilters(table, heads) {
  const rows = [...table.tBodies[0].rows];
  const search = make("input", {type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows"});
  const count = make("output");
  const menus = heads.filter(head => head.className === "s").map(head => {
    const menu = make("select", {ariaLabel: head.textContent, column: head.cellIndex});
    const values = [...new Set(rows.map(row => row.cells[head.cellIndex].textContent))];
    menu.append(new Option(`any ${head.textContent}`, ""),
      ...values.map(value => new Option(`${head.textContent}: ${value}`, value)));
    return menu;
  });
  const texts = rows.map(row => all(".s, .notes", row)
    .map(cell => `${cell.dataset.name ?? ""}=${cell.textContent}`).join(" ").toLowerCase());
  const bar = make("div", {className: "filters"});
  bar.append(search, ...menus, count);
  bar.oninput = bar.onchange = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    rows.forEach((row, i) => {
      row.hidden = !words.every(word => texts[i].includes(word)) ||
        menus.some(menu => menu.value && menu.value !== row.cells[menu.column].textContent);
    });
    count.value = `${rows.filter(row => !row.hidden).length} of ${rows.length} rows`;
  };
  bar.oninput();
  table.parentElement.before(bar);
}

// Paper cannot be measured, so the table is tried at the width that its smaller type has there.
function keepWhole(table) {
  const PAPER_WIDTH = 1050;
  table.style.width = "min-content";
  const onScreen = table.offsetWidth;
  const onPaper = onScreen - (table.querySelector("th.again")?.offsetWidth ?? 0);
  table.style.width = "";
  let printing = false;
  const fit = () => table.classList.toggle("cards",
    printing ? onPaper > PAPER_WIDTH : onScreen > table.parentElement.clientWidth);
  addEventListener("resize", fit);
  addEventListener("beforeprint", () => { printing = true; fit(); });
  addEventListener("afterprint", () => { printing = false; fit(); });
  fit();
}

const table = document.getElementById("results");
if (table) {
  const heads = [...table.tHead.rows[0].cells];
  makeSortable(table, heads);
  addFilters(table, heads);
  keepWhole(table);
}

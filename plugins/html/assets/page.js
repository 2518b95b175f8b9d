"use strict";
// The page is whole without this script. It adds sorting, quick tooltips and folding.

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Sorting

const PREFIXES = { k: 1, K: 1, M: 2, G: 3, T: 4, P: 5 };
const SECONDS = { ms: 1e-3, s: 1, m: 60, min: 60, h: 3600, d: 86400 };
const DURATION = /(\d+(?:\.\d+)?) ?(ms|min|s|m|h|d)(?![a-z])/g;
const collator = new Intl.Collator("en", { numeric: true });

// The size of a cell such as "-5.2%", "1.5 GiB" or "1h 05m"; NaN if it has none.
function quantity(text) {
  const spans = [...text.matchAll(DURATION)];
  if (spans.length) return spans.reduce((sum, [, n, unit]) => sum + n * SECONDS[unit], 0);
  const [, digits, prefix, binary] = text.match(/(-?\d+\.?\d*(?:e[-+]?\d+)?) ?([kKMGTP]?)(i?)/) ?? [];
  return digits * (binary ? 1024 : 1000) ** (PREFIXES[prefix] ?? 0);
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";

  const body = heading.closest("table").tBodies[0];
  const numeric = heading.classList.contains("r");
  const entries = [...body.rows].map((row) => {
    const text = row.cells[heading.cellIndex].textContent;
    const size = numeric ? quantity(text) : NaN;
    return { row, text, size, blank: numeric ? isNaN(size) : text === "" };
  });
  entries.sort((a, b) =>
    a.blank - b.blank || sign * (a.size - b.size || collator.compare(a.text, b.text)));
  for (const { row } of entries) body.append(row);
}

for (const heading of document.querySelectorAll(".table th")) {
  heading.replaceChildren(element("button", "", heading.textContent));
  heading.addEventListener("click", () => sortBy(heading));
}

// A table that is too wide loses its least important columns, as it does in a terminal.

function fitColumns(scroll) {
  const table = scroll.firstElementChild;
  const spare = [...table.tHead.rows[0].cells]
    .filter((heading) => heading.dataset.priority > 1)
    .sort((a, b) => a.dataset.priority - b.dataset.priority);
  while (spare.length && table.offsetWidth > scroll.clientWidth) {
    const { cellIndex } = spare.pop();
    for (const row of table.rows) row.cells[cellIndex].classList.add("spared");
  }
  if (!table.querySelector(".spared")) return;
  const button = element("button", "more", "Show all columns");
  button.addEventListener("click", () => {
    table.classList.add("complete");
    button.remove();
  });
  scroll.after(button);
}

document.querySelectorAll(".table .scroll").forEach(fitColumns);

// Tooltips: the browser's own come late, and never on a touch screen.

const tooltip = document.body.appendChild(element("div", "tooltip", ""));
const tips = new WeakMap();
tooltip.hidden = true;

function tipOf(node) {
  for (; node?.matches("svg *, .sign"); node = node.parentElement) {
    const title = node.querySelector(":scope > title") ?? node.getAttributeNode("title");
    if (title?.textContent) {
      tips.set(node, title.textContent);
      node.ariaLabel = title.textContent;
      title.textContent = "";
    }
    if (tips.has(node)) return tips.get(node);
  }
  return "";
}

function showTip({ target, clientX, clientY, pageX, pageY }) {
  tooltip.textContent = tipOf(target);
  tooltip.hidden = !tooltip.textContent;
  if (tooltip.hidden) return;
  const { offsetWidth, offsetHeight } = tooltip;
  const room = document.documentElement.clientWidth - clientX - offsetWidth - 8;
  tooltip.style.left = `${pageX + Math.min(12, room)}px`;
  tooltip.style.top = `${pageY + (clientY > offsetHeight + 20 ? -offsetHeight - 12 : 20)}px`;
}

addEventListener("pointermove", showTip);
addEventListener("pointerdown", showTip);

// Folding, so that a long list does not bury what follows it.

function unfold(part) {
  if (!part?.classList.contains("folded")) return;
  part.classList.remove("folded");
  part.nextElementSibling.remove();
}

const isLong = (part) => part.offsetHeight > (part.closest("header") ? 420 : 1200);
for (const part of [...document.querySelectorAll(".fold")].filter(isLong)) {
  const button = element("button", "more", "Show all");
  button.addEventListener("click", () => unfold(part));
  part.classList.add("folded");
  part.after(button);
}

function revealCase() {
  const target = document.querySelector("details:target");
  if (!target) return;
  unfold(target.closest(".fold"));
  target.open = true;
  target.scrollIntoView();
}

addEventListener("hashchange", revealCase);
addEventListener("load", revealCase);

// Paper cannot be clicked.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  const show = (open) => closed.forEach((part) => (part.open = open));
  show(true);
  addEventListener("afterprint", () => show(false), { once: true });
});

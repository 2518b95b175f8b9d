// What a reader finds on the open page, as data for the tests.
(() => {
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const text = (node) => node?.textContent.replaceAll("\u00a0", " ").trim() ?? null;
  const texts = (root, selector) => all(root, selector).map(text);
  const box = (node) => node.getBoundingClientRect();
  const centre = (node) => ({
    x: box(node).x + box(node).width / 2,
    y: box(node).y + box(node).height / 2,
  });
  const shape = (node) => ({
    ...centre(node),
    left: box(node).left,
    right: box(node).right,
    width: box(node).width,
    colour: getComputedStyle(node).color,
    tip: text(node.querySelector("title")),
  });
  const ticks = (root, selector) =>
    all(root, selector).map((node) => ({ label: text(node), ...centre(node) }));
  const overlap = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom - 3 && b.top < a.bottom - 3;
  const crowded = (svg) =>
    all(svg, "text").flatMap((a, i, labels) =>
      labels.slice(0, i).some((b) => overlap(box(a), box(b))) ? [text(a)] : []);

  const panel = (node) => ({
    title: text(node.querySelector("h3")),
    x_title: text(node.querySelector(".x-title")),
    y_title: text(node.querySelector(".y-title")),
    x: ticks(node, ".x text"),
    y: ticks(node, ".y text"),
    lines: all(node, "polyline").length,
    marks: all(node, "use").map(shape),
    shades: all(node, "rect").map(shape),
  });
  const row = (node) => ({
    name: text(node.querySelector(".name")),
    figure: text(node.querySelector(".figure")),
    bars: all(node, ".bar").map(shape),
    intervals: all(node, ".interval").map(shape),
    dot: all(node, "circle").map(shape)[0],
    guide: all(node, ".guide").map(shape)[0],
  });
  const cells = (root) => all(root, "tr").map((line) => texts(line, "th, td"));

  return {
    title: document.title,
    opening: texts(document, "header .conclusions li"),
    notes: texts(document, "header .notes li"),
    gate: text(document.querySelector(".gate")),
    winner: texts(document, "header pre"),
    charts: all(document, "figure").map((node) => ({
      kind: node.classList[0],
      title: text(node.querySelector("h2")),
      legend: texts(node, ".legend li"),
      panels: all(node, ".panel").map(panel),
      rows: all(node, ".row").map(row),
      grid: cells(node),
      signs: all(node, "a.sign").map((sign) => sign.title.replaceAll("\u00a0", " ")),
    })),
    tables: Object.fromEntries(all(document, ".table").map((t) => [t.dataset.table, cells(t)])),
    machines: texts(document, "#machines dd"),
    commands: texts(document, "#cases .command"),
    logs: texts(document, ".log"),
    tags: [...new Set(all(document, "*").map((node) => node.localName))],
    scripts: document.scripts.length,
    crowded: all(document, ".plot, .ruler").flatMap(crowded),
    overflows: document.documentElement.scrollWidth > innerWidth,
    ink: getComputedStyle(document.body).color,
    paper: getComputedStyle(document.body).backgroundColor,
  };
})();

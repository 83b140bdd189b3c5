"use strict";
// Users' text enters the document only as text nodes. The page's policy forbids markup made from a string.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const against = data.referenceRows !== null;

const ENTRIES_AT_ONCE = 50;
const MEMBERS_AT_FIRST = 6;
// For each text. Hundreds of them, in each of hundreds of texts, would take seconds to lay out.
const STAND_INS = 10;
const MATCHES = { exact: "exact", near_copy: "near copy", paraphrase: "paraphrase" };

const number = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const rowCount = (entries) => entries.reduce((sum, entry) => sum + entry.count, 0);
const threshold = String(Number(data.summary.threshold.toFixed(3)));

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Through the object model, because the policy forbids style attributes.
function placed(node, fractions) {
  for (const [name, value] of Object.entries(fractions)) node.style[name] = `${100 * value}%`;
  return node;
}

// Summary

function drawSummary() {
  const { rows, kept, duplicates, matches } = data.summary;
  const figure = (name, value) => element("div", "", element("dt", "", name), element("dd", "", value));
  byId("figures").append(
    figure("Rows", number(rows)),
    figure("Kept", number(kept)),
    figure("Duplicates", number(duplicates)),
    figure("Clusters", number(data.clusters.total)),
    figure("Threshold", threshold),
    against ? figure("Reference rows", number(data.referenceRows)) : "",
  );
  byId("matches").append(
    figure("Exact copies", number(matches.exact)),
    figure("Near copies", number(matches.near_copy)),
    figure("Paraphrases", number(matches.paraphrase)),
  );
}

// Histogram

// The many rows that resemble nothing would flatten every other bar on a linear scale.
function verticalScale(tallest) {
  if (tallest > 20) {
    const powers = Math.ceil(Math.log10(tallest));
    // Half a power of ten lies under 1, so that a single row has a bar.
    const height = (count) => (Math.log10(count) + 0.5) / (powers + 0.5);
    return { logarithmic: true, height, levels: Array.from({ length: powers + 1 }, (_, power) => 10 ** power) };
  }
  const step = [1, 2, 5].find((size) => 4 * size >= tallest);
  const steps = Math.ceil(tallest / step);
  const levels = Array.from({ length: steps }, (_, index) => step * (index + 1));
  return { logarithmic: false, height: (count) => count / (step * steps), levels };
}

function drawBin(index, scale) {
  const { edges, misses, merges } = data.histogram;
  const [from, to, kept, merged] = [edges[index], edges[index + 1], misses[index], merges[index]];
  if (!kept && !merged) return;
  const bar = (kind, count) => (count ? placed(element("div", `bar ${kind}`), { height: scale.height(count) }) : "");
  const range = `${from.toFixed(3)} to ${to.toFixed(3)}`;
  const bin = element("div", "bin", bar("miss", kept), bar("merge", merged));
  bin.title = `${range}: ${number(kept)} kept, ${number(merged)} merged`;
  byId("chart").append(placed(bin, { left: from, width: to - from }));
  const cells = [range, number(kept), number(merged)].map((cell) => element("td", "", cell));
  byId("bins").append(element("tr", "", ...cells));
}

function drawHistogram() {
  const { misses, merges } = data.histogram;
  const chart = byId("chart");
  const tallest = Math.max(...misses, ...merges);
  if (!tallest) {
    chart.previousElementSibling.lastElementChild.hidden = byId("chart-details").hidden = true;
    chart.replaceWith(element("p", "muted", "No pair was scored, apart from any exact copies."));
    return;
  }
  const scale = verticalScale(tallest);
  const level = (label, bottom) => placed(element("div", "level", element("span", "", label)), { bottom });
  chart.append(level(scale.logarithmic ? "" : "0", 0));
  chart.append(...scale.levels.map((count) => level(compact(count), scale.height(count))));
  chart.append(...[0, 0.2, 0.4, 0.6, 0.8, 1].map((left) => placed(element("div", "tick", left), { left })));
  merges.forEach((_, index) => drawBin(index, scale));
  const label = element("span", "", `threshold ${threshold}`);
  // Shifted by its own position, the label stays inside the chart at either end.
  label.style.transform = `translateX(${-100 * data.summary.threshold}%)`;
  chart.append(placed(element("div", "threshold", label), { left: data.summary.threshold }));
  const axis = scale.logarithmic ? "Rows by score, on a log scale" : "Rows by score";
  byId("chart-note").append(`${axis}, without exact copies`);
}

// Texts. A passage is a list of plain strings, [marked strings], and counts of characters that are left out.

// Line breaks, or a run of one character that shows nothing or turns the text around. The joiners are left
// alone, because emoji and several scripts need them.
const UNSEEN = /([\r\n]\s*)|(?!\t)([\p{Cc}\p{Cs}\xad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff])\2*/gu;

function standIn([run, isBreak], allowance) {
  if (allowance.left-- <= 0) return isBreak ? " " : "\ufffd";
  if (isBreak) return element("span", "break", " ");
  const node = element("span", "invisible");
  const code = run.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  node.dataset.label = run.length > 1 ? `U+${code} ×${run.length}` : `U+${code}`;
  return node;
}

function visible(text, allowance) {
  const nodes = [];
  let done = 0;
  for (const found of text.matchAll(UNSEEN)) {
    nodes.push(text.slice(done, found.index), standIn(found, allowance));
    done = found.index + found[0].length;
  }
  return [...nodes, text.slice(done)];
}

function drawPiece(piece, allowance) {
  if (typeof piece === "string") return visible(piece, allowance);
  if (typeof piece === "number") {
    return Object.assign(element("span", "cut", `[${counted(piece, "character")} left out]`), { dir: "ltr" });
  }
  if (piece[0]) return element("mark", "", ...visible(piece[0], allowance));
  return Object.assign(element("span", "gap"), { title: "Only the other text has words here" });
}

function drawText(passage) {
  if (!passage) return element("div", "text same", "The same text");
  const allowance = { left: STAND_INS };
  const node = element("div", "text", ...passage.flatMap((piece) => drawPiece(piece, allowance)));
  node.normalize();
  return Object.assign(node, { dir: "auto" });
}

// Clusters and pairs

function drawOriginal({ row, text }, ...verdict) {
  const rows = element("div", "rows", against ? `Reference row ${row}` : `Row ${row}`);
  return element("div", "line original", rows, drawText(text), element("div", "verdict", ...verdict));
}

function drawMember({ rows, count, text, score, match }) {
  const label = count === 1
    ? [`Row ${rows[0]}`]
    : [element("span", "count", `×${number(count)}`), ` Rows ${rows.join(", ")}${count > rows.length ? ", …" : ""}`];
  const verdict = [element("span", "", MATCHES[match] ?? "kept"), " ", element("b", "", score.toFixed(3))];
  const cells = [element("div", "rows", ...label), drawText(text), element("div", "verdict", ...verdict)];
  return element("div", "line", ...cells);
}

// Draws the first items, and a button for the next ones.
function drawGradually(parent, items, first, draw) {
  const button = element("button", "more");
  let drawn = 0;
  const drawNext = (count) => {
    const nodes = items.slice(drawn, drawn + count).map(draw);
    drawn += nodes.length;
    const left = items.length - drawn;
    button.before(...nodes);
    button.textContent = `Show ${Math.min(left, ENTRIES_AT_ONCE)} more`;
    if (left > ENTRIES_AT_ONCE) button.append(` of ${number(left)}`);
    if (!left) button.remove();
    return nodes[0];
  };
  button.addEventListener("click", () => {
    // The keyboard carries on from the first new item.
    Object.assign(drawNext(ENTRIES_AT_ONCE), { tabIndex: -1 }).focus({ preventScroll: true });
  });
  parent.append(button);
  drawNext(first);
}

function drawCluster(cluster, query) {
  const size = element("h3", "", counted(cluster.duplicates + (against ? 0 : 1), "row"));
  const card = element("article", "card entry cluster", drawOriginal(cluster, against ? "" : "kept ", size));
  const note = (text) => card.append(element("p", "note muted", text));
  const members = holds(cluster, query) ? cluster.members : cluster.members.filter((member) => holds(member, query));
  drawGradually(card, members, MEMBERS_AT_FIRST, drawMember);
  const unmatched = rowCount(cluster.members) - rowCount(members);
  if (unmatched) note(`The search hides ${counted(unmatched, "row")} of this cluster.`);
  const [texts, rows] = [cluster.different - cluster.members.length, cluster.duplicates - rowCount(cluster.members)];
  if (texts) note(`This page leaves out ${counted(texts, "more text")} of this cluster, in ${counted(rows, "row")}.`);
  return card;
}

const drawPair = (pair) => element("article", "card entry", drawOriginal(pair.original), drawMember(pair));

// Search

const fold = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\p{Cf}\u0300-\u036f]/gu, "").replace(/ς/g, "σ").replace(/\s+/g, " ");

function holds(item, query) {
  if (!query) return true;
  // No query holds a line break, so none matches across a cut.
  item.folded ??= (item.text ?? [])
    .reduce((runs, piece) => {
      if (typeof piece === "number") runs.push("");
      else runs[runs.length - 1] += piece;
      return runs;
    }, [""])
    .map(fold)
    .join("\n");
  return item.folded.includes(query);
}

// Tabs

const pairHolds = (pair, query) => holds(pair, query) || holds(pair.original, query);

const LISTS = [
  {
    ...data.clusters,
    name: "Clusters",
    unit: "cluster",
    listed: data.clusters.entries.length,
    about: against
      ? "Each reference row with the rows that repeat it, largest first."
      : "Each kept row with the rows that repeat it, largest first.",
    partly: (listed, total) => `the largest ${listed} of ${total} clusters`,
    none: "No duplicates were found.",
    holds: (cluster, query) => holds(cluster, query) || cluster.members.some((member) => holds(member, query)),
    draw: drawCluster,
  },
  {
    ...data.merges,
    name: "Weakest merges",
    unit: "pair",
    listed: rowCount(data.merges.entries),
    about: "Lowest score first. If these are not duplicates, raise the threshold.",
    partly: (listed, total) => `the weakest ${listed} of ${total} merged rows that are not exact copies`,
    none: "No rows were merged, apart from any exact copies.",
    holds: pairHolds,
    draw: drawPair,
  },
  {
    ...data.misses,
    name: "Nearest misses",
    unit: "pair",
    listed: rowCount(data.misses.entries),
    about: "Highest score first. If these are duplicates, lower the threshold.",
    partly: (listed, total) => `the nearest ${listed} of ${total} kept rows that had a candidate`,
    none: "No kept row had a candidate.",
    holds: pairHolds,
    draw: drawPair,
  },
];

function describe(list, found, query) {
  if (!list.total) return list.none;
  const sentences = [query ? `Found in ${number(found)} of ${counted(list.entries.length, list.unit)}.` : list.about];
  if (list.listed < list.total) {
    sentences.push(`This page holds ${list.partly(number(list.listed), number(list.total))}.`);
  }
  if (query) sentences.push("The search covers only the text that this page holds, not the whole input.");
  return sentences.join(" ");
}

let current = LISTS[0];

function drawLists() {
  const query = fold(byId("search").value).trim();
  const scrolledPast = byId("lists").getBoundingClientRect().top < 0;
  for (const list of LISTS) {
    list.found = list.entries.filter((entry) => list.holds(entry, query));
    list.tab.lastChild.textContent = number(list.found.length);
    list.tab.setAttribute("aria-selected", list === current);
    list.tab.tabIndex = list === current ? 0 : -1;
  }
  const { tab, found, draw } = current;
  byId("panel").setAttribute("aria-labelledby", tab.id);
  byId("status").textContent = describe(current, found.length, query);
  byId("entries").replaceChildren();
  drawGradually(byId("entries"), found, ENTRIES_AT_ONCE, (entry) => draw(entry, query));
  if (scrolledPast) byId("lists").scrollIntoView();
}

function select(index) {
  current = LISTS.at(index % LISTS.length);
  drawLists();
  current.tab.focus();
}

function drawTabs() {
  LISTS.forEach((list, index) => {
    list.tab = Object.assign(element("button", "", list.name, " ", element("span")), { id: `tab-${index}` });
    list.tab.setAttribute("role", "tab");
    list.tab.setAttribute("aria-controls", "panel");
    list.tab.addEventListener("click", () => select(index));
    list.tab.addEventListener("keydown", (event) => {
      const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      select(next);
    });
    byId("tabs").append(list.tab);
  });
}

function startSearch() {
  const search = byId("search");
  search.addEventListener("input", drawLists);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.focus();
  });
  byId("coverage").append(
    "The summary and the histogram count every row. The search (press /) ignores case and accents, and covers ",
    "the three lists, drawn yet or not, but no other rows. ",
    `A text shows at most ${number(data.shownCharacters)} characters, and only those are searched.`,
  );
}

drawSummary();
drawHistogram();
drawTabs();
startSearch();
drawLists();

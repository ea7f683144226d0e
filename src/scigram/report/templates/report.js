const formatName = (name) => name.replaceAll("_", " ");
const isKept = (row) => !row.rejected;
const diagramsByHash = new Map(data.diagrams.map((diagram) => [diagram.sha256, diagram]));
const drawOutdatedTag = (table) =>
  data.outdated.includes(table) && el("span", { className: "tag stale" }, "outdated");

// Searching

const normalizeText = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collectStrings = (value) =>
  value && typeof value === "object" ? Object.values(value).flatMap(collectStrings) : [String(value ?? "")];
const normalizedTexts = new WeakMap();
const PUNCTUATION_AROUND = /^["'“‘]+|["'”’?!.,;:…]+$/gu;

function matchesQuery(item, query) {
  if (!query.length) return true;
  if (!normalizedTexts.has(item)) normalizedTexts.set(item, normalizeText(collectStrings(item).join("\n")));
  return query.every((word) => normalizedTexts.get(item).includes(word));
}

// Exact phrase matches come first.
function search(items, input) {
  const words = normalizeText(input.value).trim().split(/\s+/);
  const query = words.map((word) => word.replace(PUNCTUATION_AROUND, "")).filter(Boolean);
  const exact = new Set(items.filter((item) => query.length && matchesQuery(item, [words.join(" ").replace(PUNCTUATION_AROUND, "")])));
  return [...exact, ...items.filter((item) => !exact.has(item) && matchesQuery(item, query))];
}

// Only a page of results is ever drawn at once.
function showList(name, items, draw, pageSize) {
  const list = byId(`${name}-list`);
  const more = byId(`${name}-more`);
  more.onclick = () => {
    const drawn = list.children.length;
    list.append(...items.slice(drawn, drawn + (drawn ? 4 : 1) * pageSize).map(draw));
    more.hidden = list.children.length === items.length;
  };
  list.replaceChildren();
  more.onclick();
  byId(`${name}-count`).textContent = `${items.length.toLocaleString("en")} found`;
}

// One row of any table

function drawRejectionReason(table, reason) {
  const about = data.reasons[table]?.[reason] ?? { sentence: "", parameters: [] };
  return el(
    "div",
    { className: "why" },
    el("b", {}, `Rejected: ${formatName(reason)}. `),
    about.sentence,
    about.parameters.map((parameter) => el("code", {}, parameter)),
  );
}

function drawRow(row, table, { before, after } = {}) {
  const detail = ([name, value]) => el("span", {}, `${formatName(name)} `, el("b", {}, value), " ");
  const body = el(
    "div",
    {},
    el("p", {}, isKept(row) && [el("span", { className: "tag in" }, "kept"), " "], row.text),
    row.options?.length > 0 && drawOptions(row.options, row.answer),
    row.answer_text && el("ul", { className: "options" }, el("li", { className: "key" }, row.answer_text)),
    row.explanation && el("p", { className: "faint" }, row.explanation),
    el("p", { className: "details" }, row.details.map(detail), after, drawOutdatedTag(table)),
  );
  const subject = el("div", { className: "subject" }, before, body);
  return el("div", { className: "row" }, subject, row.rejected && drawRejectionReason(table, row.rejected));
}

// One diagram

const getTitle = (diagram) => diagram.topic ?? diagram.name;
const CONTENT_TAGS = { book: "synthetic", practice: "practice" };
const drawContentTags = (diagram) =>
  [CONTENT_TAGS[diagram.content], diagram.is_counterfactual && "counterfactual"]
    .filter(Boolean)
    .flatMap((name) => [el("span", { className: "tag" }, name), " "]);

function drawGroupLinks(diagram) {
  const others = data.diagrams.filter((other) => other !== diagram && other.group && other.group === diagram.group);
  const drawLink = (other) => {
    const text = other.is_counterfactual ? "Open a counterfactual" : "Open the original";
    return [el("button", { className: "link", onclick: () => openDiagram(other, []) }, text), " "];
  };
  return others.length > 0 && el("p", {}, others.flatMap(drawLink));
}

function drawImage(sha256, alt) {
  const src = data.images[sha256];
  return src && el("img", { src, alt, loading: "lazy", decoding: "async" });
}

function drawMask([letter, [left, top, right, bottom]], { width, height }) {
  const box = el("div", { className: "mask" }, el("b", {}, letter));
  const fractions = [top / height, 1 - right / width, 1 - bottom / height, left / width];
  box.style.inset = fractions.map((share) => `${100 * share}%`).join(" ");
  return box;
}

function drawSource(diagram) {
  const drawLink = (href) =>
    diagram.links?.includes(href) ? el("a", { href, target: "_blank", rel: "noreferrer" }, href) : href;
  const entries = [
    ["Source", drawLink(diagram.url)],
    ["Page", drawLink(diagram.page)],
    ["Content", diagram.description],
    ["Scene graph", diagram.scene],
    ["Licence", !diagram.description && (diagram.license ?? "not known")],
    ["Author", diagram.author],
    ["Its own text", diagram.book_text],
    ["SHA-256", el("code", {}, diagram.sha256)],
  ];
  const entry = ([name, value]) => [el("dt", {}, name), el("dd", {}, value)];
  return el("dl", {}, entries.filter(([, value]) => value).flatMap(entry));
}

function drawDiagramDetails(diagram, imageBox) {
  const fact = ([text, relevance]) =>
    el("li", {}, text, el("span", { className: "faint", title: "relevance" }, ` ${relevance}`));
  const heldOut = diagram.held_out && el("span", { className: "tag" }, "held out for testing");
  return el(
    "div",
    {},
    el("h2", {}, getTitle(diagram), " ", drawContentTags(diagram), heldOut, drawOutdatedTag("diagrams")),
    imageBox,
    drawGroupLinks(diagram),
    el("p", {}, diagram.terms.flatMap((term) => [el("span", { className: "tag" }, term), " "])),
    drawSource(diagram),
    diagram.facts.length > 0 &&
      el("h3", {}, `Facts: the ${diagram.facts.length} most relevant of ${diagram.fact_count}`),
    el("ul", { className: "facts" }, diagram.facts.map(fact)),
  );
}

function drawGeneratedRows(diagram, table, imageBox, matchingRows) {
  const rows = diagram[table];
  const draw = (row) => {
    const element = drawRow(row, table);
    element.classList.toggle("found", matchingRows.includes(row));
    element.tabIndex = 0;
    element.onmouseenter = element.onfocus = () => {
      imageBox.querySelectorAll(".mask").forEach((box) => box.remove());
      imageBox.append(...(row.masks ?? []).map((mask) => drawMask(mask, diagram)));
      if (row.bbox) imageBox.append(drawMask(["key", row.bbox], { width: 100, height: 100 }));
    };
    return element;
  };
  const title = `${table[0].toUpperCase()}${table.slice(1)}`;
  const hint = "Point at a question to see which labels its image hides behind letters.";
  return [
    el("h3", {}, `${title}: ${rows.filter(isKept).length} kept of ${rows.length}`),
    rows.some((row) => row.masks) && el("p", { className: "details" }, hint),
    ...rows.map(draw),
  ];
}

function openDiagram(diagram, matchingRows) {
  const imageBox = el("div", { className: "picture" }, drawImage(diagram.sha256, diagram.book_text));
  imageBox.style.maxWidth = `${(56 * diagram.width) / diagram.height}vh`;
  const made = ["captions", "questions"].flatMap((table) => drawGeneratedRows(diagram, table, imageBox, matchingRows));
  const parts = [drawDiagramDetails(diagram, imageBox), el("div", { className: "made" }, made)];
  byId("diagram-parts").replaceChildren(...parts);
  if (!byId("diagram").open) byId("diagram").showModal();
  byId("diagram").querySelector(".found")?.focus();
}

// The gallery

const FILTERS = {
  all: () => true,
  figure: (diagram) => !diagram.description,
  book: (diagram) => diagram.content === "book",
  practice: (diagram) => diagram.content === "practice",
  counterfactual: (diagram) => diagram.is_counterfactual,
  rejectedQuestion: (diagram) => !diagram.questions.every(isKept),
  noQuestion: (diagram) => !diagram.questions.some(isKept),
  noCaption: (diagram) => !diagram.is_counterfactual && !diagram.captions.some(isKept),
  noLicence: (diagram) => !diagram.description && !diagram.license,
  heldOut: (diagram) => diagram.held_out,
};

function drawThumbnail(diagram) {
  const input = byId("gallery-search");
  const rows = [...diagram.captions, ...diagram.questions];
  const onclick = () => openDiagram(diagram, input.value.trim() ? search(rows, input) : []);
  const drawCounts = (table) => {
    const rejected = diagram[table].filter((row) => row.rejected).length;
    const kept = `${table} ${diagram[table].length - rejected}`;
    return el("small", {}, kept, rejected > 0 && el("em", {}, ` · ${rejected} rejected`));
  };
  return el(
    "button",
    { className: "thumb", onclick },
    drawImage(diagram.sha256, ""),
    el("b", {}, getTitle(diagram)),
    ["captions", "questions"].map(drawCounts),
    drawContentTags(diagram),
  );
}

function showGallery() {
  const diagrams = data.diagrams.filter(FILTERS[byId("gallery-filter").value]);
  showList("gallery", search(diagrams, byId("gallery-search")), drawThumbnail, 12);
}

// What was rejected, questions first

const rejected = Object.entries(data.rejected)
  .sort(([a], [b]) => (b === "questions") - (a === "questions"))
  .flatMap(([table, rows]) => rows.map((row) => ({ ...row, table })));

function drawRejected(row) {
  const diagram = row.table !== "images" && diagramsByHash.get(row.sha256);
  const same = (other) => other.text === row.text && other.rejected === row.rejected;
  const onclick = () => openDiagram(diagram, diagram[row.table]?.filter(same) ?? []);
  return drawRow(row, row.table, {
    before: drawImage(row.sha256, ""),
    after: [
      el("span", { className: "tag" }, formatName(row.table)),
      diagram && el("button", { className: "link", onclick }, "Open its diagram"),
    ],
  });
}

function showRejected() {
  const [table, reason] = ["table", "reason"].map((name) => byId(`rejected-${name}`).value);
  const isRequested = (row) => (!table || row.table === table) && (!reason || row.rejected === reason);
  showList("rejected", search(rejected.filter(isRequested), byId("rejected-search")), drawRejected, 5);
}

function selectReason(table, reason = "") {
  const option = (value) => el("option", { value }, formatName(value) || "All reasons");
  const rows = rejected.filter((row) => !table || row.table === table);
  const reasons = new Set(["", ...rows.map((row) => row.rejected).sort()]);
  byId("rejected-reason").replaceChildren(...[...reasons].map(option));
  byId("rejected-table").value = table;
  byId("rejected-reason").value = reason;
  showRejected();
}

if (byId("gallery")) {
  byId("gallery-search").oninput = byId("gallery-filter").onchange = showGallery;
  showGallery();
}
if (byId("rejected")) {
  byId("rejected-search").oninput = byId("rejected-reason").onchange = showRejected;
  byId("rejected-table").onchange = (event) => selectReason(event.target.value);
  selectReason("");
}
for (const link of document.querySelectorAll("a[data-reason]")) {
  link.onclick = () => {
    byId("rejected-search").value = "";
    selectReason(link.dataset.table, link.dataset.reason);
  };
}
byId("diagram").onclick = (event) => event.target === byId("diagram") && byId("diagram").close();

const { items, sample } = data;
// A free-form question shows its answer as its only option.
const isSkipped = (item, criterion) => item.options.length === 1 && data.option_criteria.includes(criterion.name);
const getCriteria = (item) =>
  data.criteria.filter((criterion) => criterion.kind === item.kind && !isSkipped(item, criterion));
const getAnswerKey = (item, criterion) => `${item.item} ${criterion.name}`;
let rater = null;
let answers = {};
let itemIndex = 0;
let criterionIndex = 0;

// Browsers can forbid storage, or have none left. The page then works until it is closed.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    byId("no-storage").hidden = false;
    return null;
  }
}
const getStorageKey = (...parts) => ["scigram review 1", sample, ...parts].join("/");
const loadValue = (...key) => withStorage((store) => JSON.parse(store.getItem(getStorageKey(...key))));
const storeValue = (value, ...key) =>
  withStorage((store) => store.setItem(getStorageKey(...key), JSON.stringify(value)));
const getRaterKey = (what) => [what, rater.toLowerCase()];

function startSession(name) {
  rater = name;
  storeValue(rater, "rater");
  byId("welcome").hidden = Boolean(rater);
  byId("work").hidden = byId("session").hidden = !rater;
  if (!rater) return byId("rater").select();
  byId("change-rater").textContent = rater;
  answers = loadValue(...getRaterKey("answers")) ?? {};
  showItem(loadValue(...getRaterKey("place")) ?? 0);
}

function showItem(to) {
  itemIndex = Math.max(0, Math.min(items.length - 1, to));
  storeValue(itemIndex, ...getRaterKey("place"));
  const item = items[itemIndex];
  const sameKind = items.filter((other) => other.kind === item.kind);
  const kind = item.kind[0].toUpperCase() + item.kind.slice(1);
  byId("heading").textContent = `${kind} ${sameKind.indexOf(item) + 1} of ${sameKind.length}`;
  Object.assign(byId("picture"), { src: data.pictures[item.image], className: "" });
  byId("subject").replaceChildren(
    ...(item.text ? [el("p", {}, item.text)] : []),
    ...(item.options.length ? [drawOptions(item.options, item.answer)] : []),
  );
  byId("criteria").replaceChildren(...getCriteria(item).map(drawCriterion));
  criterionIndex = Math.max(0, getCriteria(item).findIndex((criterion) => !answers[getAnswerKey(item, criterion)]));
  updatePage();
}

function drawCriterion(criterion, line) {
  const button = (choice) => {
    const onclick = () => setAnswer(line, choice === getAnswerAt(line) ? null : choice);
    return el("button", { onclick }, choice);
  };
  const className = criterion.answers.length > 2 ? "answers scale" : "answers";
  return el(
    "div",
    { className: "criterion", role: "group", ariaLabel: criterion.question },
    el("span", {}, criterion.question),
    el("div", { className }, criterion.answers.map(button)),
  );
}

const getAnswerKeyAt = (line) => getAnswerKey(items[itemIndex], getCriteria(items[itemIndex])[line]);
const getAnswerAt = (line) => answers[getAnswerKeyAt(line)];

function setAnswer(line, choice) {
  answers[getAnswerKeyAt(line)] = choice;
  storeValue(answers, ...getRaterKey("answers"));
  criterionIndex = choice ? line + 1 : line;
  updatePage();
}

function getState(item) {
  const given = getCriteria(item).map((criterion) => answers[getAnswerKey(item, criterion)]);
  return given.every(Boolean) ? "complete" : given.some(Boolean) ? "begun" : "open";
}

function updatePage() {
  [...byId("criteria").children].forEach((row, line) => {
    row.classList.toggle("marked", line === criterionIndex);
    for (const button of row.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.textContent === getAnswerAt(line));
    }
  });
  const states = items.map(getState);
  cells.forEach((cell, index) => (cell.className = states[index] + (index === itemIndex ? " here" : "")));
  const complete = states.filter((state) => state === "complete").length;
  Object.assign(byId("progress"), { max: items.length, value: complete });
  byId("done").textContent = `${complete} of ${items.length} complete`;
  byId("previous").disabled = itemIndex === 0;
  byId("next").disabled = itemIndex === items.length - 1;
  byId("next-open").disabled = complete === items.length;
}

function showNextIncomplete() {
  const open = [...items.keys()].filter((index) => getState(items[index]) !== "complete");
  showItem(open.find((index) => index > itemIndex) ?? open[0]);
}

function downloadRatings() {
  const rows = items.flatMap((item) =>
    getCriteria(item).map((criterion) => {
      return [sample, rater, item.item, criterion.name, answers[getAnswerKey(item, criterion)] ?? ""];
    }),
  );
  const formula = new RegExp(data.formula_start, "g");
  const cell = (text) => `"${text.replace(formula, "'").replaceAll('"', '""')}"`;
  const lines = [["sample", "rater", "item", "criterion", "answer"], ...rows];
  // Without the byte order mark, Excel garbles accents.
  const text = "\ufeff" + lines.map((row) => row.map(cell).join(",") + "\r\n").join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  const name = rater.replace(/[^\p{L}\p{N}]+/gu, "_");
  el("a", { href, download: `ratings-${name}-${sample}.csv` }).click();
}

function handleKey(event) {
  if (!rater || event.ctrlKey || event.metaKey || event.altKey) return;
  const criteria = getCriteria(items[itemIndex]);
  const choice = criteria[criterionIndex]?.answers[Number(event.key) - 1];
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (choice) setAnswer(criterionIndex, choice);
  else if (move) showItem(itemIndex + move);
  else if (step) {
    criterionIndex = Math.max(0, Math.min(criteria.length - 1, criterionIndex + step));
    updatePage();
  } else return;
  event.preventDefault();
}

const cells = items.map((item, index) => {
  if (item.kind !== items[index - 1]?.kind) byId("map").append(el("h3", {}, `${item.kind}s`));
  const onclick = () => {
    showItem(index);
    scrollTo(0, 0);
  };
  return byId("map").appendChild(el("button", { ariaLabel: `Item ${index + 1}`, onclick }));
});
byId("welcome").onsubmit = (event) => {
  event.preventDefault();
  startSession(byId("rater").value.trim());
};
byId("change-rater").onclick = () => startSession(null);
byId("previous").onclick = () => showItem(itemIndex - 1);
byId("next").onclick = () => showItem(itemIndex + 1);
byId("next-open").onclick = showNextIncomplete;
byId("save").onclick = downloadRatings;
byId("picture").onclick = () => byId("picture").classList.toggle("zoomed");
addEventListener("keydown", handleKey);
// The same page in a second tab must not write older answers over these.
addEventListener("storage", (event) => {
  if (!rater || event.key !== getStorageKey(...getRaterKey("answers"))) return;
  answers = JSON.parse(event.newValue) ?? {};
  updatePage();
});
startSession(loadValue("rater"));

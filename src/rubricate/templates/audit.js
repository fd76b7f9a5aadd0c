"use strict";
const sections = [...document.querySelectorAll("section")];
const storageKey = `rubricate-audit-${document.body.dataset.key}`;
const byId = (id) => document.getElementById(id);
let answers = {};

function withStorage(work) {
  try {
    work();
  } catch {
    byId("unkept").hidden = false;
  }
}

function load() {
  withStorage(() => (answers = JSON.parse(localStorage.getItem(storageKey)) ?? answers));
}

const answerTo = (section) => answers[section.dataset.id] ?? {};

function remember(change) {
  load(); // The page may be open in another tab too.
  answers[sections[current].dataset.id] = { ...answerTo(sections[current]), ...change };
  withStorage(() => localStorage.setItem(storageKey, JSON.stringify(answers)));
}

function show(index) {
  current = Math.max(0, Math.min(sections.length - 1, index));
  sections.forEach((section, each) => (section.hidden = each !== current));
  const section = sections[current];
  const { verdict, note } = answerTo(section);
  for (const button of section.querySelectorAll("button[value]")) {
    button.setAttribute("aria-pressed", button.value === verdict);
  }
  section.querySelector("input").value = note ?? "";
  const answered = sections.filter((each) => answerTo(each).verdict).length;
  byId("place").textContent = `${current + 1} of ${sections.length}`;
  byId("progress").textContent = `${answered} answered`;
  byId("intro").hidden = answered > 0;
  byId("done").hidden = answered < sections.length;
  scrollTo(0, 0);
}

// Labels count in the order of the draws, so the page goes back to the first that is missing.
function firstOpen() {
  const index = sections.findIndex((section) => !answerTo(section).verdict);
  return index < 0 ? current : index;
}

function choose(verdict) {
  remember({ verdict });
  show(firstOpen());
}

// A spreadsheet would run a cell that starts like a formula.
function cell(text = "") {
  const inert = /^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

function save() {
  const rows = sections.map((section) => {
    const { id, conversation, criterion } = section.dataset;
    const { verdict, note } = answerTo(section);
    return [id, conversation, criterion, verdict, note].map((text) => cell(text)).join(",");
  });
  const text = ["\ufeffid,conversation,criterion,verdict,note", ...rows, ""].join("\r\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = "audit.csv";
  link.click();
}

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.id === "save") save();
  else if (button?.value) choose(button.value);
  else if (button?.dataset.move) show(current + Number(button.dataset.move));
});

addEventListener("input", ({ target }) => remember({ note: target.value }));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input")) {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) event.target.blur();
    return;
  }
  const section = sections[current];
  const actions = {
    ArrowLeft: () => show(current - 1),
    ArrowRight: () => show(current + 1),
    n: () => section.querySelector("input").focus(),
    s: save,
  };
  for (const button of section.querySelectorAll("button[value]")) {
    actions[button.dataset.key] = () => choose(button.value);
  }
  const action = actions[event.key] ?? actions[event.key.toLowerCase()];
  if (action) {
    event.preventDefault();
    action();
  }
});

let current = 0;
load();
show(firstOpen());

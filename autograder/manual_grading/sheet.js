"use strict";

const REUSE_KEYS = "qwertyuiop";
const ITEM_KEYS = "123456789";

const $ = (id) => document.getElementById(id);
const sheet = JSON.parse($("data").textContent);
const answers = sheet.questions.flatMap((question) =>
  question.answers.map((answer, place) => ({ ...answer, question, place })),
);
const marks = new Map(answers.filter((a) => a.mark).map((a) => [a.key, a.mark]));
const reusable = new Map(sheet.questions.map((question) => [question, new Set()]));
const prefix = `autograder-marking:${sheet.sheet}:`;
let at = 0;
let unsaved = false;

// Keeping. Each mark has an entry of its own, so two tabs cannot undo each other's work.

function isMark(mark) {
  return (
    Array.isArray(mark?.items) &&
    typeof mark.comment === "string" &&
    Number.isFinite(mark.extra) &&
    Number.isInteger(mark.at)
  );
}

function merge(key, mark) {
  const isNewer = isMark(mark) && mark.at > (marks.get(key)?.at ?? -1);
  if (isNewer) marks.set(key, mark);
  return isNewer;
}

function storing(action) {
  try {
    action(localStorage);
  } catch {
    unsaved = true;
    $("no-storage").hidden = false;
  }
}

function restore() {
  storing((storage) => {
    for (const name of Object.keys(storage).filter((each) => each.startsWith(prefix))) {
      merge(name.slice(prefix.length), JSON.parse(storage.getItem(name)));
    }
  });
}

function keep(key) {
  storing((storage) => storage.setItem(prefix + key, JSON.stringify(marks.get(key))));
}

function download() {
  const { assignment, marker } = sheet;
  const saved = { assignment, marker, sheet: sheet.sheet, marks: Object.fromEntries(marks) };
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(saved)], { type: "application/json" }));
  link.download = `${assignment}-${marker}-marks.json`;
  link.click();
  unsaved = false;
  say(`Saved ${link.download}, with ${answers.filter(isDone).length} marks. Send that file back.`);
}

async function upload(file) {
  let saved;
  try {
    saved = JSON.parse(await file.text());
  } catch {
    saved = null;
  }
  if (saved?.sheet !== sheet.sheet) return say("That file does not hold marks from this sheet.");
  const newer = Object.entries(saved.marks).filter(([key, mark]) => merge(key, mark));
  for (const [key] of newer) keep(key);
  begin();
  say(`Loaded ${newer.length} newer marks.`);
}

// Marking.

function markOf(answer) {
  const { version, question } = answer;
  const blank = { version, at: 0, items: [], extra: 0, from_full: question.from_full, comment: "" };
  return marks.get(answer.key) ?? blank;
}

function isDone(answer) {
  const mark = markOf(answer);
  const known = (name) => answer.question.items.some((item) => item.name === name);
  const isTyped = mark.extra !== 0 || !answer.question.items.length;
  const fits = mark.items.every(known) && !(isTyped && mark.out_of !== answer.question.points);
  return Boolean(mark.done) && mark.version === answer.version && fits;
}

function scoreOf(answer) {
  const { items, points } = answer.question;
  const mark = markOf(answer);
  const ticked = items.filter((item) => mark.items.includes(item.name));
  const total = ticked.reduce((sum, item) => sum + item.worth, mark.from_full ? points : 0);
  return Math.min(Math.max(total + mark.extra, 0), points);
}

function change(changes) {
  const answer = answers[at];
  const before = markOf(answer);
  const scored = Boolean(before.scored || before.done);
  const mark = { ...before, scored, done: isDone(answer), ...changes };
  mark.items = answer.question.items.map((i) => i.name).filter((n) => mark.items.includes(n));
  // Later than the last even if this computer's clock is behind.
  mark.at = Math.max(Date.now(), before.at + 1);
  marks.set(answer.key, { ...mark, version: answer.version, out_of: answer.question.points });
  keep(answer.key);
  say("");
  showMark();
}

function toggled(list, member) {
  return list.includes(member) ? list.filter((each) => each !== member) : [...list, member];
}

function tick(item) {
  if (item) change({ items: toggled(markOf(answers[at]).items, item.name), scored: true });
}

function giveFull() {
  const { items, points, from_full } = answers[at].question;
  const earning = items.filter((item) => item.worth > 0).map((item) => item.name);
  change({ items: earning, extra: items.length ? 0 : points, from_full, scored: true });
  showFields();
}

function tickNone() {
  change({ items: [], extra: 0, from_full: answers[at].question.from_full, scored: true });
  showFields();
}

function linesOf(comment) {
  return comment.split("\n").map((line) => line.trim()).filter(Boolean);
}

function reuse(line) {
  if (!line) return;
  change({ comment: toggled(linesOf(markOf(answers[at]).comment), line).join("\n") });
  showFields();
}

function typedPoints() {
  const { items, points } = answers[at].question;
  const typed = $("extra").value.trim().replace(",", ".").replace("−", "-");
  const value = /^[-+]?(\d+\.?\d*|\.\d+)?$/.test(typed) ? Number(typed) : NaN;
  return value <= points && value >= (items.length ? -points : 0) ? value : null;
}

function enterPoints() {
  const { items, points } = answers[at].question;
  const extra = typedPoints();
  const given = extra !== null && (items.length > 0 || $("extra").value.trim() !== "");
  // While the box holds no score, the answer is unmarked: "12" out of 8 must not stand as 1.
  change(given ? { extra, scored: true } : { extra: 0, scored: false, done: false });
  if (extra === null) say(`Type a number from ${items.length ? -points : 0} to ${points}.`);
}

function finish() {
  const answer = answers[at];
  const mark = markOf(answer);
  if (typedPoints() === null) return enterPoints();
  if (!mark.scored && !mark.done) {
    const how = answer.question.items.length ? "Tick an item, or press 0 for none" : "Type a score";
    return say(`${how}. To skip this answer, press →.`);
  }
  if (!isDone(answer)) change({ done: true });
  const ahead = answers.findIndex((each, index) => index > at && !isDone(each));
  const next = ahead >= 0 ? ahead : answers.findIndex((each) => !isDone(each));
  go(next >= 0 ? next : at + 1);
  if (next < 0) say("All marked. Press S to save your marks, and send the file back.");
}

// Showing. The HTML in the data has been sanitized, and the page's policy runs this script alone.

function say(message) {
  $("message").textContent = message;
}

function number(value) {
  return String(Math.round(value * 100) / 100).replace("-", "−");
}

function choice(key, action) {
  const button = $("choice").content.firstElementChild.cloneNode(true);
  button.querySelector("kbd").textContent = key?.toUpperCase() ?? "";
  button.onclick = action;
  return button;
}

function showQuestion(question) {
  $("question").selectedIndex = sheet.questions.indexOf(question);
  $("prompt").innerHTML = question.html;
  $("items").replaceChildren(
    ...question.items.map((item, index) => {
      const button = choice(ITEM_KEYS[index], () => tick(item));
      button.querySelector(".worth").textContent = (item.worth < 0 ? "" : "+") + number(item.worth);
      button.querySelector(".words").innerHTML = item.html;
      button.classList.add(item.worth < 0 ? "none" : "full");
      return button;
    }),
  );
  $("nothing").hidden = !question.items.length;
  $("extra-label").textContent = question.items.length ? "Adjust by" : "Score";
}

function showMark() {
  const answer = answers[at];
  const { question } = answer;
  const mark = markOf(answer);
  question.items.forEach((item, index) => {
    $("items").children[index].ariaPressed = mark.items.includes(item.name);
  });
  const score = mark.scored || mark.done ? number(scoreOf(answer)) : "–";
  $("score").textContent = `${score} / ${number(question.points)}`;
  $("state").textContent = isDone(answer) ? "marked" : "not marked yet";
  let notice = answer.notice;
  if (mark.done && !isDone(answer)) {
    const what = mark.version === answer.version ? "The rubric or the points have" : "This work has";
    notice = `${what} changed since you marked it. Check your ticks, then press Enter.`;
  }
  $("notice").textContent = notice;
  const lines = linesOf(mark.comment);
  $("reusable").replaceChildren(
    ...[...reusable.get(question)].map((line, index) => {
      const button = choice(REUSE_KEYS[index], () => reuse(line));
      button.querySelector(".words").textContent = line;
      button.ariaPressed = lines.includes(line);
      return button;
    }),
  );
  const done = answers.filter(isDone).length;
  Object.assign($("progress"), { max: answers.length, value: done });
  $("count").textContent = `${done} of ${answers.length} marked`;
}

function showFields() {
  const answer = answers[at];
  const mark = markOf(answer);
  const isScore = !answer.question.items.length && (mark.scored || mark.done);
  $("extra").value = mark.extra || isScore ? mark.extra : "";
  $("comment").value = mark.comment;
}

function remember(answer) {
  for (const line of linesOf(markOf(answer).comment)) reusable.get(answer.question).add(line);
}

function go(index) {
  remember(answers[at]);
  at = Math.min(Math.max(index, 0), answers.length - 1);
  const answer = answers[at];
  showQuestion(answer.question);
  $("place").textContent = `Answer ${answer.place + 1} of ${answer.question.answers.length}`;
  $("label").textContent = answer.label;
  $("answer").innerHTML = answer.html;
  $("empty").hidden = Boolean(answer.html);
  $("rest").textContent = answer.rest;
  Object.assign($("others"), { hidden: !answer.rest, open: !answer.html });
  $("work").scrollTop = 0;
  document.activeElement.blur();
  say("");
  showFields();
  showMark();
}

function begin() {
  answers.forEach(remember);
  $("notes").open = !marks.size;
  go(answers.findIndex((answer) => !isDone(answer)));
}

// Keys.

const COMMANDS = {
  arrowleft: () => go(at - 1),
  arrowright: () => go(at + 1),
  a: giveFull,
  c: () => $("comment").focus(),
  x: () => $("extra").select(),
  s: download,
};

function press(event) {
  const { target } = event;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") return target.blur();
  const action = event.key === "Enter" ? onEnter(event) : onKey(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action();
}

function onEnter({ target, shiftKey }) {
  return !shiftKey && !target.matches("button, summary, a, select") && finish;
}

function onKey(event) {
  if (event.target.matches("input, textarea, select")) return null;
  const { question } = answers[at];
  // By position, since some keyboards need Shift for their digits.
  const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
  if (!question.items.length && /^[\d.]$/.test(key)) {
    return () => {
      $("extra").value = key;
      $("extra").focus();
      enterPoints();
    };
  }
  if (key === "0") return tickNone;
  if (key.length === 1 && ITEM_KEYS.includes(key)) {
    return () => tick(question.items[ITEM_KEYS.indexOf(key)]);
  }
  if (key.length === 1 && REUSE_KEYS.includes(key)) {
    return () => reuse([...reusable.get(question)][REUSE_KEYS.indexOf(key)]);
  }
  return COMMANDS[key];
}

function listen() {
  document.addEventListener("keydown", press);
  // After a click, Enter must still mean "next", and not press that control again.
  document.addEventListener("click", (event) => {
    if (event.detail) event.target.closest("button, summary, a")?.blur();
  });
  const clicks = { full: giveFull, nothing: tickNone, finish, save: download };
  Object.assign(clicks, { back: COMMANDS.arrowleft, skip: COMMANDS.arrowright });
  clicks.load = () => $("file").click();
  for (const [id, action] of Object.entries(clicks)) $(id).onclick = action;
  $("file").onchange = () => upload($("file").files[0]).finally(() => ($("file").value = ""));
  $("extra").oninput = enterPoints;
  $("comment").oninput = () => change({ comment: $("comment").value });
  $("question").onchange = () => {
    const theirs = answers.filter((a) => a.question === sheet.questions[$("question").selectedIndex]);
    go(answers.indexOf(theirs.find((answer) => !isDone(answer)) ?? theirs[0]));
  };
  window.addEventListener("storage", () => {
    restore();
    showFields();
    showMark();
  });
  window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}

if (answers.length) {
  $("question").append(...sheet.questions.map((question) => new Option(question.title)));
  restore();
  listen();
  begin();
} else {
  document.body.replaceChildren(`There is nothing for ${sheet.marker} to mark.`);
}

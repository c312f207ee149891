// The pages work without this file. It adds the keys and sliders, and keeps answers on screen when a save fails.
const byId = (id) => document.getElementById(id);
const answerForm = () => byId("pair") ?? byId("item");
const questions = () => [...document.querySelectorAll(".question")];
const ANSWERS = { a: "A", b: "B", n: "tie", 1: "A", 2: "B", 3: "tie" };
let cursor = 0;
let keysOn = remembered("localStorage", "keys") !== "off";
let lastClicked, focusedBeforeSending;

// A browser that blocks storage throws on any use of it.
function remembered(storage, name, value) {
  try {
    return value ? window[storage].setItem(name, value) : window[storage].getItem(name);
  } catch {
    return null;
  }
}

function moveTo(index) {
  const all = questions();
  cursor = Math.max(0, Math.min(index, all.length - 1));
  all.forEach((question, n) => question.classList.toggle("current", keysOn && n === cursor));
}

// A slider has no thumb until its field has a number, so it suggests no answer.
function follow(slider) {
  const number = Number(inLatinDigits(fieldOf(slider).value.trim()) || NaN);
  const onScale = Number.isInteger(number) && number >= slider.min && number <= slider.max;
  slider.classList.toggle("untouched", !onScale);
  if (onScale) slider.value = number;
}

function fieldOf(slider) {
  return slider.parentElement.querySelector("[type=text]");
}

// The server reads the digits of every script. Arabic's and Persian's end in their value.
function inLatinDigits(text) {
  return text.normalize("NFKC").replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => digit.charCodeAt() % 16);
}

function slide(slider) {
  fieldOf(slider).value = slider.value;
  follow(slider);
  keepUnsaved();
}

function prepare() {
  for (const slider of document.querySelectorAll("[type=range]")) {
    slider.hidden = false;
    follow(slider);
  }
  if (!byId("pair")) return;
  document.querySelector(".keys").hidden = false;
  byId("use-keys").checked = keysOn;
  moveTo(questions().findIndex((question) => !question.querySelector(":checked")));
}

// The tab keeps unsaved answers, in case it is reloaded or left for the withdrawal page.
function pageOnScreen() {
  const place = ["assignment", "revises", "item"].map((name) => new FormData(answerForm()).get(name));
  return [...place, document.querySelector(".replies, #item .claim")?.textContent].join();
}

function keepUnsaved() {
  // While they change their last pair, the one that they left stays kept.
  if (answerForm().elements.draft) return;
  const filledIn = Object.fromEntries(new FormData(answerForm()));
  remembered("sessionStorage", location.pathname, JSON.stringify({ pair: pageOnScreen(), filledIn }));
}

function restoreUnsaved() {
  const { pair, filledIn } = JSON.parse(remembered("sessionStorage", location.pathname)) ?? {};
  if (!answerForm() || pair !== pageOnScreen()) return;
  for (const field of answerForm().querySelectorAll("[type=text]")) field.value = filledIn[field.name] ?? "";
  for (const field of answerForm().querySelectorAll("[type=radio], [type=checkbox]")) {
    field.checked = filledIn[field.name] === field.value;
  }
  if (!filledIn.comment) return;
  byId("pair").elements.comment.value = filledIn.comment;
  byId("remark").open = true;
}

// Left in the address, a parameter would have its effect again on reloading.
function dropFromAddress(parameter) {
  const address = new URL(location);
  if (!address.searchParams.has(parameter)) return;
  address.searchParams.delete(parameter);
  history.replaceState(null, "", address);
}

function tell(message) {
  byId("notice").textContent = document.body.dataset[message];
  byId("notice").scrollIntoView({ block: "nearest" });
}

function choose(radio) {
  radio.focus();
  radio.click();
  moveTo(cursor + 1);
}

function comment() {
  if (!byId("remark")) return;
  byId("remark").open = true;
  byId("pair").elements.comment.focus();
}

// A Latin letter counts as itself, wherever the layout puts it. Other keys count by their place:
// digits, which AZERTY shifts, letters of other scripts, and keys that the browser cannot name,
// such as Arabic's lam-alef or any that an input method has taken.
function keyName({ key, code }) {
  const unnamed = ["", "Process", "Unidentified"].includes(key);
  const otherScript = /^(?!\p{Script=Latin})[\p{L}\p{M}]/u.test(key);
  const byPlace = unnamed || otherScript || (code.startsWith("Digit") && !(key in ANSWERS));
  return (byPlace ? code.replace(/^(Key|Digit|Numpad)/, "") : key).toLowerCase();
}

function actionFor(name, target) {
  const radio = questions()[cursor].querySelector(`input[value="${ANSWERS[name]}"]`);
  if (radio) return () => choose(radio);
  if (name === "enter" && !target.matches("a, button, summary")) return () => byId("pair").requestSubmit();
  return { backspace: () => moveTo(cursor - 1), u: () => byId("undo")?.click(), c: comment }[name];
}

document.addEventListener("keydown", (event) => {
  if (!byId("pair") || !keysOn || event.altKey || event.isComposing) return;
  const modified = event.ctrlKey || event.metaKey;
  const typing = event.target.matches("textarea");
  if (typing ? !(modified && event.key === "Enter") : modified) return;
  const action = actionFor(keyName(event), event.target);
  if (!action) return;
  event.preventDefault();
  // A held key would run on into the next pair.
  if (!event.repeat && !byId("pair").inert) action();
});

document.addEventListener("focusin", ({ target }) => {
  const question = target.closest(".question");
  if (question) moveTo(questions().indexOf(question));
});

// The second click of a double click may land on the next page.
function isStray({ detail, target }) {
  return detail > 1 && (target.closest("button") || !lastClicked?.isConnected);
}

// A slider moves before the click is over.
document.addEventListener("mousedown", (event) => {
  if (event.target.matches("[type=range]") && isStray(event)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const question = event.target.closest(".question");
  if (isStray(event)) return event.preventDefault();
  lastClicked = event.target;
  // A click on the very value that it holds sends no "input".
  if (event.target.matches("[type=range]")) slide(event.target);
  if (question && event.target.matches("input") && event.detail) moveTo(questions().indexOf(question) + 1);
});

document.addEventListener("input", ({ target }) => {
  const slider = target.closest(".scale")?.querySelector("[type=range]");
  if (slider) (target === slider ? slide : follow)(slider);
  if (target.closest("#pair, #item")) keepUnsaved();
});

document.addEventListener("change", ({ target }) => {
  if (target.id !== "use-keys") return;
  keysOn = target.checked;
  remembered("localStorage", "keys", keysOn ? "on" : "off");
  moveTo(cursor);
});

// A change made while the form is on its way would look taken, and be lost.
document.addEventListener("htmx:beforeSend", () => {
  focusedBeforeSending = document.activeElement;
  answerForm().inert = true;
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const ours = Boolean(detail.xhr.getResponseHeader("X-Cnstudy"));
  detail.shouldSwap = ours;
  detail.isError = !ours;
});

document.addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  if (answerForm()?.inert) {
    answerForm().inert = false;
    focusedBeforeSending.focus({ preventScroll: true });
  }
  if (xhr.getResponseHeader("X-Cnstudy")) return;
  if (requestConfig.formData.has("undo") || requestConfig.formData.has("keep")) tell("unreachable");
  else tell(xhr.status > 0 && xhr.status < 500 ? "intercepted" : "unconfirmed");
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id === "notice") return target.scrollIntoView({ block: "nearest" });
  dropFromAddress("undo");
  if (answerForm()) keepUnsaved();
  else remembered("sessionStorage", location.pathname, "{}");
  prepare();
  window.scrollTo(0, 0);
  (document.querySelector("#stage [autofocus]") ?? document.querySelector("#stage h1")).focus();
});

dropFromAddress("note");
restoreUnsaved();
prepare();

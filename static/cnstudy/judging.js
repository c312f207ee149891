// The pages work without this file. It adds the keys, and keeps answers on screen when a save fails.
const byId = (id) => document.getElementById(id);
const questions = () => [...document.querySelectorAll(".question")];
const ANSWERS = { a: "A", b: "B", n: "tie", Digit1: "A", Digit2: "B", Digit3: "tie", Numpad1: "A", Numpad2: "B", Numpad3: "tie" };
let cursor = 0;
let keysOn = remembered("keys") !== "off";

// A browser that blocks storage throws on any use of it.
function remembered(name, value) {
  try {
    return value ? localStorage.setItem(name, value) : localStorage.getItem(name);
  } catch {
    return null;
  }
}

function moveTo(index) {
  const all = questions();
  cursor = Math.max(0, Math.min(index, all.length - 1));
  all.forEach((question, n) => question.classList.toggle("current", keysOn && n === cursor));
}

function prepare() {
  if (!byId("pair")) return;
  document.querySelector(".keys").hidden = false;
  byId("use-keys").checked = keysOn;
  moveTo(0);
}

function tell(message) {
  byId("notice").textContent = document.body.dataset[message];
  byId("notice").scrollIntoView({ block: "nearest" });
}

function choose(radio) {
  radio.focus();
  radio.checked = true;
  moveTo(cursor + 1);
}

function comment() {
  byId("remark").open = true;
  byId("pair").elements.comment.focus();
}

function actionFor({ key, code, target }) {
  const answer = ANSWERS[key.toLowerCase()] ?? ANSWERS[code];
  const radio = answer && questions()[cursor].querySelector(`input[value="${answer}"]`);
  if (radio) return () => choose(radio);
  if (key === "Enter" && !target.matches("a, button, summary")) return () => byId("pair").requestSubmit();
  return { backspace: () => moveTo(cursor - 1), u: () => byId("undo")?.click(), c: comment }[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  if (!byId("pair") || !keysOn || event.altKey || event.isComposing) return;
  const modified = event.ctrlKey || event.metaKey;
  const typing = event.target.matches("textarea");
  if (typing ? !(modified && event.key === "Enter") : modified) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A held key would run on into the next pair, and a change made while saving would be lost.
  if (!event.repeat && !document.querySelector(".htmx-request")) action();
});

document.addEventListener("focusin", ({ target }) => {
  const question = target.closest(".question");
  if (question) moveTo(questions().indexOf(question));
});

document.addEventListener("click", (event) => {
  const question = event.target.closest(".question");
  // The second click of a double click may land on the next pair.
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  else if (question && event.target.matches("input") && event.detail) moveTo(questions().indexOf(question) + 1);
});

document.addEventListener("change", ({ target }) => {
  if (target.id !== "use-keys") return;
  keysOn = target.checked;
  remembered("keys", keysOn ? "on" : "off");
  moveTo(cursor);
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const ours = Boolean(detail.xhr.getResponseHeader("X-Cnstudy"));
  detail.shouldSwap = ours;
  detail.isError = !ours;
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const { xhr, requestConfig } = detail;
  if (xhr.getResponseHeader("X-Cnstudy")) return;
  if (requestConfig.verb === "get") tell("unreachable");
  else tell(xhr.status > 0 && xhr.status < 500 ? "intercepted" : "unconfirmed");
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id === "notice") return target.scrollIntoView({ block: "nearest" });
  prepare();
  document.querySelector("#stage h1").focus({ preventScroll: true });
});

prepare();

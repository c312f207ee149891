// The admin works without this file. It adds copying, confirmation, and guards on double clicks
// and on leaving unsaved work.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const input = button.previousElementSibling;
  input.select();
  // Browsers offer the clipboard only over HTTPS or on this computer.
  await (navigator.clipboard?.writeText(input.value) ?? document.execCommand("copy"));
  button.textContent = "Copied";
});

// A menu opens in sight, and closes on a click outside it or on Escape.
const openMenus = () => [...document.querySelectorAll(".downloads[open], .more[open]")];
document.addEventListener("toggle", (event) => {
  if (openMenus().includes(event.target)) event.target.querySelector("ul").scrollIntoView({ block: "nearest" });
}, true);
document.addEventListener("click", (event) => {
  for (const menu of openMenus()) menu.open = menu.contains(event.target);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// The form whose sending is taking the browser to the next page.
let leavingBy = null;

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  const form = event.target;
  const { confirm: question, sent } = form.dataset;
  if (sent || (question && !window.confirm(question))) return event.preventDefault();
  if (form.closest(".cn")) form.dataset.sent = "yes";
  leavingBy = form;
});

function allowSending() {
  document.querySelectorAll("form[data-sent]").forEach((form) => delete form.dataset.sent);
}
window.addEventListener("pageshow", allowSending);

// The admin's two-box chooser rebuilds its options, so they forget what was chosen at first.
const chosenAtFirst = new Map();
const optionsOf = (box) => [...box.options].map((option) => option.value).sort().join();
window.addEventListener("load", () => setTimeout(() => {
  document.querySelectorAll(".selector-chosen select").forEach((box) => chosenAtFirst.set(box, optionsOf(box)));
}));

function isEdited(field) {
  if (field.closest(".selector")) return chosenAtFirst.has(field) && chosenAtFirst.get(field) !== optionsOf(field);
  if (field.matches("[type=checkbox], [type=radio]")) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  const options = [...field.options];
  if (field.multiple) return options.some((option) => option.selected !== option.defaultSelected);
  return field.selectedIndex > -1 && field.selectedIndex !== Math.max(0, options.findIndex((option) => option.defaultSelected));
}

function holdsUnsavedWork(form) {
  // Ticks in a list, a login and an import's choices are quickly made again.
  if (form.matches("#changelist-form, #login-form") || form.querySelector("[type=file]")) return false;
  const fields = [...form.querySelectorAll("textarea, select, input:not([type=hidden], [type=password]), [name=api_key]")];
  // A page that was refused or redrawn comes back with the unsaved work as its fields' first values.
  const refused = form.querySelector(".notice.error[role=alert], .errornote, [data-unsaved]");
  return fields.some((field) => refused || isEdited(field));
}

window.addEventListener("beforeunload", (event) => {
  const left = [...document.querySelectorAll("form[method=post]")].filter((form) => form !== leavingBy);
  leavingBy = null;
  if (!left.some(holdsUnsavedWork)) return;
  event.preventDefault();
  // Whoever stays may press the same button again.
  allowSending();
});

// After Back or a reload, a browser would put old choices into a page that passes for fresh.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelector("[name=as_opened]")?.form?.setAttribute("autocomplete", "off");
});

// data-shown-if="allocation shared": the field matters only while that one has one of those values.
function showRelevantFields() {
  for (const row of document.querySelectorAll("[data-shown-if]")) {
    const [name, ...values] = row.dataset.shownIf.split(" ");
    row.hidden = !values.includes(row.closest("form").elements[name].value);
  }
}
document.addEventListener("change", showRelevantFields);
window.addEventListener("pageshow", showRelevantFields);

// data-submits: the rest of the form depends on this choice, so the server draws it again.
document.addEventListener("change", (event) => {
  if (!event.target.matches("[data-submits]")) return;
  const { form } = event.target;
  form.noValidate = true;
  form.requestSubmit();
  form.noValidate = false;
});

// A long list of checkboxes gets buttons that tick all or none.
document.addEventListener("DOMContentLoaded", () => {
  const lists = new Map();
  for (const box of document.querySelectorAll(".cn .fields input[type=checkbox]")) {
    lists.set(box.name, [...(lists.get(box.name) ?? []), box]);
  }
  for (const boxes of lists.values()) {
    if (boxes.length < 5) continue;
    const buttons = Object.assign(document.createElement("div"), { className: "tick" });
    for (const [textContent, checked] of [["Tick all", true], ["Tick none", false]]) {
      const button = Object.assign(document.createElement("button"), { type: "button", textContent });
      button.addEventListener("click", () => {
        boxes.forEach((box) => (box.checked = checked));
        boxes[0].dispatchEvent(new Event("change", { bubbles: true }));
        boxes[0].dispatchEvent(new Event("input", { bubbles: true }));
      });
      buttons.append(button);
    }
    let list = boxes[0];
    while (!list.contains(boxes.at(-1))) list = list.parentElement;
    list.before(buttons);
  }
});

// A link to a field. The theme hides the page while it loads, so the browser's own jump is lost.
window.addEventListener("pageshow", () => {
  const field = document.querySelector(".cn .fields :target");
  if (!field) return;
  field.closest("details")?.setAttribute("open", "");
  field.scrollIntoView({ block: "center" });
});

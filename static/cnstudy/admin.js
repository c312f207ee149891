// The admin works without this file. It adds copying, confirmation, and a guard on double clicks.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const input = button.previousElementSibling;
  input.select();
  // Browsers offer the clipboard only over HTTPS or on this computer.
  await (navigator.clipboard?.writeText(input.value) ?? document.execCommand("copy"));
  button.textContent = "Copied";
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.closest(".cn")) return;
  const { confirm: question, sent } = form.dataset;
  if (sent || (question && !window.confirm(question))) event.preventDefault();
  else form.dataset.sent = "yes";
});

window.addEventListener("pageshow", () => {
  document.querySelectorAll("form[data-sent]").forEach((form) => delete form.dataset.sent);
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
      });
      buttons.append(button);
    }
    let list = boxes[0];
    while (!list.contains(boxes.at(-1))) list = list.parentElement;
    list.before(buttons);
  }
});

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

// The pages work without this file. It reports a failed save, and moves focus to each new pair.
document.addEventListener("htmx:afterRequest", (event) => {
  const notice = document.getElementById("not-saved");
  if (notice && !event.detail.successful) notice.hidden = false;
});

document.addEventListener("htmx:afterSwap", () => {
  document.querySelector("#stage h1")?.focus({ preventScroll: true });
});

// A model's page. Choosing a provider fills in its settings, and hides those that it does not take.
// Only the buttons contact the model's server.
document.addEventListener("DOMContentLoaded", () => {
  const byId = (id) => document.getElementById(id);
  const form = byId("modelprofile_form");
  const fields = form.elements;
  const presets = JSON.parse(byId("presets").textContent);
  const PRICES = ["input_price", "output_price", "cache_read_price", "cache_write_price"];
  const NO_PRICES = PRICES.map(() => null);
  // What belongs to one provider. It comes back if that provider is chosen again.
  const OWN = ["base_url", "key_env", "api_key", "model_id", "workspace", "temperature", "reasoning_effort",
    "context_tokens", "concurrency", "requests_per_minute", "tokens_per_minute"];
  const typedFor = new Map();
  let provider = fields.provider.value;
  let modelId = fields.model_id.value;
  // Saved prices stay as they are until the model changes.
  let mayFillPrices = false;

  function showParts() {
    const preset = presets[provider];
    form.querySelector("[data-needs-provider]").hidden = !preset;
    if (!preset) return;
    for (const part of form.querySelectorAll("[data-part]")) {
      const inUse = part.querySelector(".errors") || [...part.querySelectorAll("input:not([type=hidden], [type=checkbox]), select")].some((field) => field.value);
      part.hidden = preset.hidden.includes(part.dataset.part) && !inUse;
    }
    for (const group of form.querySelectorAll("details.group")) group.hidden = !group.querySelector("[data-part]:not([hidden])");
    for (const option of fields.reasoning_effort.options) option.hidden = option.value && !preset.efforts.includes(option.value);
    fields.base_url.placeholder = preset.values.base_url;
  }

  function warnOfKey() {
    const notice = byId("key-goes");
    if (!notice) return;
    const address = (url) => (url.trim() || presets[provider]?.values.base_url || "").replace(/\/+$/, "");
    const stays = provider === notice.dataset.provider && address(fields.base_url.value) === address(notice.dataset.baseUrl);
    byId("key-stays").hidden = !stays;
    notice.hidden = stays || Boolean(fields.api_key?.value);
  }

  function chooseProvider() {
    const own = OWN.filter((name) => fields[name]);
    if (provider) typedFor.set(provider, Object.fromEntries(own.map((name) => [name, fields[name].value])));
    provider = fields.provider.value;
    const values = typedFor.get(provider) ?? presets[provider]?.values ?? {};
    for (const name of own) fields[name].value = values[name] ?? "";
    if (fields.context_tokens.value) fields.context_tokens.closest("details").open = true;
    byId("model-menu").replaceChildren();
    htmx.trigger("#model-menu", "provider-chosen");
    chooseModel();
    showParts();
  }

  const typedPrices = () => PRICES.map((name) => (fields[name].value === "" ? null : Number(fields[name].value)));
  const showsPrices = (prices) => typedPrices().every((price, place) => price === prices[place]);
  const pricesAreUntouched = () => showsPrices(JSON.parse(fields.suggested.value || "null") ?? NO_PRICES);
  const suggestion = () => JSON.parse(byId("suggestion")?.textContent ?? "null");

  function fillPrices(prices) {
    PRICES.forEach((name, place) => (fields[name].value = prices[place] ?? ""));
    fields.suggested.value = JSON.stringify(prices);
    byId("saved-source")?.remove();
  }

  function offerSuggestion() {
    if (suggestion()) byId("use-suggestion").hidden = showsPrices(suggestion());
  }

  // A test's result is for the settings that it tried, even if it is still on its way.
  function forgetTest() {
    htmx.trigger("#test", "htmx:abort");
    byId("tested").replaceChildren();
  }

  byId("test").addEventListener("htmx:beforeSend", ({ detail }) => {
    const started = Date.now();
    const timeout = fields.timeout_seconds.value;
    const tell = () => (byId("testing").textContent =
      `Waiting for the model: ${Math.round((Date.now() - started) / 1000)} s. Each of up to three tries may take ${timeout} s.`);
    const clock = setInterval(tell, 1000);
    detail.xhr.addEventListener("loadend", () => {
      clearInterval(clock);
      byId("testing").replaceChildren();
    });
    byId("tested").replaceChildren();
    tell();
  });

  function chooseModel() {
    mayFillPrices = true;
    // A name that was the model's id must not outlast that model.
    if (fields.name.value === modelId && fields.model_id.value !== modelId) fields.name.value = "";
    modelId = fields.model_id.value;
    if (pricesAreUntouched()) fillPrices(NO_PRICES);
    forgetTest();
    byId("price-note").replaceChildren();
    htmx.trigger("#price-note", "model-chosen");
  }

  function pickModel(id) {
    fields.model_id.value = id;
    chooseModel();
  }

  form.addEventListener("change", ({ target }) => {
    if (target === fields.provider) chooseProvider();
    else if (target === fields.model_id || target === fields.base_url) chooseModel();
    else if (target.matches("select.menu") && target.value) pickModel(target.value);
    warnOfKey();
  });

  form.addEventListener("input", ({ target }) => {
    if (![...PRICES, "name"].includes(target.name)) forgetTest();
    if (PRICES.includes(target.name)) byId("saved-source")?.remove();
    offerSuggestion();
    warnOfKey();
  });

  form.addEventListener("click", ({ target }) => {
    if (!target.matches("#use-suggestion button")) return;
    fillPrices(suggestion());
    offerSuggestion();
  });

  byId("price-note").addEventListener("htmx:afterSwap", () => {
    if (mayFillPrices && suggestion() && pricesAreUntouched()) fillPrices(suggestion());
    offerSuggestion();
  });

  byId("model-menu").addEventListener("htmx:afterSwap", () => {
    const options = form.querySelector("[data-from-server]")?.options;
    if (options?.length === 2 && !fields.model_id.value) pickModel(options[1].value);
  });

  showParts();
  warnOfKey();
  htmx.process(form);
  if (provider) {
    htmx.trigger("#model-menu", "provider-chosen");
    htmx.trigger("#price-note", "model-chosen");
  }
});

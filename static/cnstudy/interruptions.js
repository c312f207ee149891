// When a part of an admin page cannot be fetched, the page keeps what it shows and says why.
// Left to itself, htmx would swap in the login page, and pass over any other failure in silence.
(() => {
  // By the element that asked. Those that poll go on asking, and so mend by themselves.
  const failures = new Map();
  let loginHasEnded = false;
  let shown = null;

  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const pageOf = (xhr) => new DOMParser().parseFromString(xhr.responseText, "text/html");

  function loginLink(address, keepThisPage) {
    const url = new URL(address);
    url.searchParams.set("next", location.pathname + location.search);
    const words = keepThisPage ? "Log in, in a new tab" : "Log in again";
    return make("a", { className: "button primary", href: url, target: keepThisPage ? "_blank" : "" }, words);
  }

  function tryAgain() {
    const failed = [...failures];
    failures.clear();
    draw();
    // Sending a form is for the researcher to repeat.
    for (const [source, { verb, path }] of failed) if (verb === "get") htmx.ajax(verb, path, { source });
  }

  function draw() {
    for (const source of failures.keys()) if (!source.isConnected) failures.delete(source);
    const [failure] = failures.values();
    // Drawn again at each poll, it would be read out again and take the focus from its buttons.
    if (failure?.title === shown?.title) return;
    shown = failure;
    document.getElementById("interruption")?.remove();
    if (!failure) return;
    const sending = failure.verb !== "get";
    const buttons = make("div", { className: "buttons" });
    if (failure.login) buttons.append(loginLink(failure.login, sending));
    buttons.append(make("button", { type: "button", className: "button", onclick: tryAgain }, sending ? "Close" : "Try again"));
    const effect = sending ? "What you entered is still on this page." : "What this page shows may be out of date.";
    const notice = make("div", { className: "notice error", role: "alert" },
      make("strong", {}, failure.title), make("p", {}, `${failure.reason} ${effect}`), buttons);
    document.body.append(make("div", { id: "interruption", className: "cn" }, notice));
  }

  function fail({ requestConfig: { elt, verb, path } }, failure) {
    failures.set(elt, { verb, path, ...failure });
    draw();
  }

  const AWAY = { title: "cnstudy does not answer", reason: "The server may be restarting, or your connection may be down." };
  document.addEventListener("htmx:sendError", ({ detail }) => fail(detail, AWAY));

  // cnstudy's error pages say what is wrong, as does its server of an upload. Any other is a proxy's.
  document.addEventListener("htmx:responseError", ({ detail }) => {
    if ([408, 413, 507].includes(detail.xhr.status) && detail.xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) {
      return fail(detail, { title: "The upload did not arrive", reason: detail.xhr.responseText.trim() });
    }
    const title = pageOf(detail.xhr).querySelector(".cn .title");
    const reason = title?.nextElementSibling.textContent.trim();
    fail(detail, title ? { title: title.textContent.trim(), reason } : { ...AWAY, reason: `The server's reply was error ${detail.xhr.status}. It may be restarting.` });
  });

  document.addEventListener("htmx:beforeOnLoad", (event) => {
    const { xhr, requestConfig } = event.detail;
    if (xhr.status >= 400) return;
    const redirected = new URL(xhr.responseURL).pathname !== new URL(requestConfig.path, location).pathname;
    if (redirected && pageOf(xhr).querySelector("[type=password]")) {
      event.preventDefault();
      loginHasEnded = true;
      fail(event.detail, { title: "Your login has ended", reason: "Log in to go on.", login: xhr.responseURL });
    } else {
      failures.delete(requestConfig.elt);
      draw();
    }
  });

  // Logging in changes the token that forms must send, and this page holds the old one.
  const TOKEN = "csrfmiddlewaretoken";
  const newToken = () => loginHasEnded && document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  document.addEventListener("submit", ({ target }) => {
    if (newToken() && target.elements[TOKEN]) target.elements[TOKEN].value = newToken();
  }, true);
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (newToken() && detail.verb !== "get") detail.parameters[TOKEN] = newToken();
  });
})();

// Small helpers for every view. Text only ever enters the page as text nodes, so labels cannot become markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Screen readers announce every write to a live region, so unchanged text is left alone.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function notify(message) {
  $("notice-text").textContent = message;
  $("notice").hidden = !message;
}

// Handles an event, and shows what went wrong.
export function on(target, type, handler) {
  (typeof target === "string" ? $(target) : target).addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    if (event.target.ariaDisabled === "true") return;
    if (type === "submit" || type === "click") notify("");
    try {
      await handler(event);
    } catch (error) {
      notify(error.message);
    }
  });
}

export const address = (path, query = {}) => `/api/${path}?${new URLSearchParams(query)}`;

export async function call(method, path, { query, json, body } = {}) {
  const content = json ? { body: JSON.stringify(json), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(address(path, query), { method, ...content }).catch(() => {
    throw new Error("The studio does not answer. Is handspell studio still running?");
  });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  return response.status === 204 ? null : response.json();
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

// Events: "view", "model", "set", "open" (a new stream has begun), "closed" and "reply".
export const events = new EventTarget();
export const announce = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));
export const shown = () => document.body.dataset.shown;

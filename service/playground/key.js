// The API key: asked for when the server wants one, and kept for this tab only.

import { byId, onSubmit } from "./dom.js";

const STORAGE_NAME = "syntagma-api-key";
const form = byId("key-form");
const field = byId("key");
const forget = byId("forget-key");

let key = withStorage((storage) => storage.getItem(STORAGE_NAME));
let waiting = [];
let focusedBefore = null;

function withStorage(action) {
  try {
    return action(sessionStorage);
  } catch {
    return null; // Storage is blocked, so the key lasts until the page is left.
  }
}

export const currentKey = () => key;

/** Resolves once the user has given another key. */
export function askForKey() {
  if (form.hidden) {
    byId("key-hint").textContent = key
      ? "The server did not accept that key. Try another."
      : "This server needs an API key. It is kept in this tab only.";
    keep(null);
    focusedBefore = document.activeElement;
    form.hidden = false;
    field.focus();
  }
  return new Promise((resolve) => waiting.push(resolve));
}

function keep(newKey) {
  key = newKey;
  forget.hidden = !key;
  withStorage((storage) =>
    key ? storage.setItem(STORAGE_NAME, key) : storage.removeItem(STORAGE_NAME),
  );
}

onSubmit(form, () => {
  keep(field.value.trim());
  form.reset();
  form.hidden = true;
  focusedBefore?.focus();
  for (const resume of waiting) resume();
  waiting = [];
});

forget.hidden = !key;
forget.addEventListener("click", () => {
  keep(null);
  location.reload();
});

// Starts the page, and keeps its parts in step with the text and the model.

import { byId, element, onSubmit } from "./dom.js";
import { clearLatents, offerLatents } from "./latents.js";
import { Output } from "./output.js";
import { parse } from "./parse.js";
import { clearRewrites, offerRewrites, rewrite } from "./rewrite.js";
import { loadTagHelp, prefillTags, releaseTags } from "./tags.js";

const TYPING_PAUSE_MS = 300;

const picker = byId("model");
let typingTimer = null;
let parsing = null;

function parseNow() {
  clearTimeout(typingTimer);
  typingTimer = null;
  parsing = parse(prefillTags);
}

function forgetSource() {
  releaseTags();
  clearRewrites();
  clearLatents();
}

function useModel({ models, limits }) {
  const model = models.find(({ name }) => name === picker.value);
  forgetSource();
  offerRewrites(model, limits);
  offerLatents(model, limits);
  parseNow();
  loadTagHelp();
}

function start(info) {
  const names = info.models.map(({ name }) => name);
  picker.replaceChildren(...names.map((name) => element("option", { value: name }, name)));
  if (names.includes("en")) picker.value = "en";
  picker.addEventListener("change", () => useModel(info));
  byId("model-picker").hidden = names.length < 2;
  byId("workspace").hidden = false;
  useModel(info);
}

byId("text").addEventListener("input", () => {
  forgetSource();
  clearTimeout(typingTimer);
  typingTimer = setTimeout(parseNow, TYPING_PAUSE_MS);
});

onSubmit(byId("parse-form"), () => {
  releaseTags();
  parseNow();
});

onSubmit(byId("rewrite-form"), async () => {
  // The tags may still be those of an earlier text.
  if (typingTimer) parseNow();
  await parsing;
  rewrite();
});

new Output("server-output").run([{ path: "info" }], start);

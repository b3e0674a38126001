// The editor of the target's tags, and its help.

import { button, byId, element } from "./dom.js";
import { Output } from "./output.js";
import { source } from "./source.js";

const TAGSETS = { penn: "Penn tags", treebank: "The treebank's tags", universal: "Universal tags" };

const field = byId("tags");
const output = new Output("tags-output");
let meanings = new Map();
let isEdited = false;

export const targetTags = () => field.value;

/** Lets the next parse replace the tags. */
export function releaseTags() {
  isEdited = false;
}

export function prefillTags(words) {
  if (isEdited) return;
  field.value = words.map((word) => (word.xpos === "_" ? word.upos : word.xpos)).join(" ");
}

export function loadTagHelp() {
  const path = `tags?${new URLSearchParams({ model: source().model })}`;
  return output.run([{ path }], ({ tags }) => {
    meanings = new Map(tags.map(({ tag, meaning }) => [tag.toUpperCase(), meaning]));
    return [...new Set(tags.map(({ tagset }) => tagset))].map((name) => [
      element("h3", {}, TAGSETS[name] ?? name),
      element("ul", { class: "tag-list" }, tags.filter(({ tagset }) => tagset === name).map(entry)),
    ]);
  });
}

function entry({ tag, meaning, examples }) {
  const add = button(tag, () => insert(tag), { "aria-label": `Insert ${tag}` });
  const instances = element("i", {}, examples.join(" "));
  return element("li", {}, add, element("span", {}, meaning, " ", instances));
}

function insert(tag) {
  const before = `${field.value.slice(0, field.selectionStart).trimEnd()} ${tag}`.trimStart();
  field.value = `${before} ${field.value.slice(field.selectionEnd).trimStart()}`.trimEnd();
  field.setSelectionRange(before.length, before.length);
  isEdited = true;
}

function explainTagAtCaret() {
  const before = field.value.slice(0, field.selectionStart).split(/\s/).pop();
  const [after] = field.value.slice(field.selectionStart).split(/\s/);
  const tag = (before + after).split("/").pop().toUpperCase();
  byId("tag-meaning").textContent = meanings.get(tag) ? `${tag} = ${meanings.get(tag)}` : "";
}

field.addEventListener("input", () => {
  isEdited = true;
});
for (const type of ["input", "keyup", "click"]) field.addEventListener(type, explainTagAtCaret);

// The trees and the table of words.

import { element, scroller, warnings } from "./dom.js";
import { Output } from "./output.js";
import { source } from "./source.js";

const MOST_SENTENCES = 20;
const COLUMNS = {
  "#": (word) => word.id,
  Word: (word) => word.form,
  Lemma: (word) => word.lemma,
  UPOS: (word) => word.upos,
  XPOS: (word) => word.xpos,
  Head: (word) => word.head,
  Relation: (word) => word.deprel,
  Features: (word) => Object.entries(word.feats).map(([name, value]) => `${name}=${value} `),
};

const output = new Output("parse-output");
// The same element in every result, so that it stays open while the user types.
const wordList = element("details");

/** Calls `onWords` with the words of the text, unless a newer parse has begun. */
export function parse(onWords) {
  const body = source();
  const requests = [
    { name: "words", path: "parse", body },
    { name: "tree", path: "parse", body: { ...body, format: "svg" } },
  ];
  return output.run(requests, ({ results: [parsed] }, { results: [drawn] }) => {
    onWords(parsed.sentences.flatMap((sentence) => sentence.words));
    const count = parsed.sentences.length;
    if (!count) return element("p", { class: "hint" }, "Type a sentence to see its tree.");
    const tables = parsed.sentences.slice(0, MOST_SENTENCES).map(table);
    wordList.replaceChildren(element("summary", {}, "Words, lemmas and features"), ...tables);
    return [
      warnings(parsed),
      drawn.svg.slice(0, MOST_SENTENCES).map(tree),
      count > MOST_SENTENCES &&
        element("p", { class: "hint" }, `These are the first ${MOST_SENTENCES} of ${count} trees.`),
      wordList,
    ];
  });
}

function tree(svg) {
  return scroller("Tree", new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
}

function table(sentence) {
  const heads = Object.keys(COLUMNS).map((name) => element("th", { scope: "col" }, name));
  const rows = sentence.words.map((word) =>
    element("tr", {}, Object.values(COLUMNS).map((cell) => element("td", {}, cell(word)))),
  );
  const head = element("thead", {}, element("tr", {}, heads));
  return scroller("Words", element("table", {}, head, element("tbody", {}, rows)));
}

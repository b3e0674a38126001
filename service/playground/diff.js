// Which words differ between two sentences.

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** Both texts as pieces `{text, isChanged}` that spell them, whitespace included. */
export function diffWords(before, after) {
  const sides = [before, after].map((text) =>
    Array.from(segmenter.segment(text), ({ segment }) => ({ text: segment, isChanged: false })),
  );
  const [old, fresh] = sides.map((pieces) => pieces.filter(({ text }) => text.trim()));
  // A word that only gains or loses the sentence's capital is the same word.
  const same = (i, j) => old[i].text.toLowerCase() === fresh[j].text.toLowerCase();

  // shared[i][j] is the length of the longest common subsequence from old[i] and fresh[j] on.
  const shared = Array.from({ length: old.length + 1 }, () => new Uint16Array(fresh.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = fresh.length - 1; j >= 0; j--) {
      shared[i][j] = same(i, j)
        ? shared[i + 1][j + 1] + 1
        : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  let [i, j] = [0, 0];
  while (i < old.length && j < fresh.length) {
    if (same(i, j)) [i, j] = [i + 1, j + 1];
    else if (shared[i + 1][j] >= shared[i][j + 1]) old[i++].isChanged = true;
    else fresh[j++].isChanged = true;
  }
  for (const piece of [...old.slice(i), ...fresh.slice(j)]) piece.isChanged = true;
  return sides.map(joinRuns);
}

/** Changed words with only whitespace between them become one piece. */
function joinRuns(pieces) {
  const runs = [];
  for (const [index, piece] of pieces.entries()) {
    const last = runs.at(-1);
    const isBridge = !piece.text.trim() && pieces[index + 1]?.isChanged;
    if (last?.isChanged && (piece.isChanged || isBridge)) last.text += piece.text;
    else runs.push({ ...piece });
  }
  return runs;
}

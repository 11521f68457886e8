// Reads what a session keeps of a document. The result is a documentStorage, in session.go.
methods.saveStorage = (maxChars) => {
  const pairsOf = (area) => Array.from({ length: area.length }, (_, i) => area.key(i)).map((key) => [key, area.getItem(key)]);
  const saved = { url: location.href, origin: location.origin, local: [], session: [] };
  try {
    const pairs = [["local", localStorage], ["session", sessionStorage]]
      .flatMap(([name, area]) => pairsOf(area).map((pair) => ({ name, pair, size: pair[0].length + pair[1].length })));
    // A login is small, and what is large is most often a cache.
    for (const { name, pair, size } of pairs.sort((a, b) => a.size - b.size)) {
      if ((maxChars -= size) < 0) return { ...saved, isPartial: true };
      saved[name].push(pair.map((text) => text.toWellFormed()));
    }
  } catch {
    // A sandboxed document has no storage.
  }
  return saved;
};

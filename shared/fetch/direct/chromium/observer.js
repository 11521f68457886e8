// Called in an isolated world of the main document. The results are domState and domSnapshot in observer.go.
function observe(method, argument) {
  const sparseBelowCharacters = 200;
  const maxRefreshSeconds = 2;

  // The first call starts to watch. The key is a symbol because an element's id can take any name.
  const watch = (globalThis[Symbol.for("watch")] ??= startWatching());

  function startWatching() {
    const changed = () => { watch.lastChange = performance.now(); };
    new MutationObserver(changed).observe(document, { subtree: true, childList: true, characterData: true });
    addEventListener("load", changed);
    return { lastChange: performance.now() };
  }

  // Elements named like a property of document hide it, so go to the prototype.
  const read = (name) => Reflect.get(Document.prototype, name, document);
  const find = (selector) => Document.prototype.querySelector.call(document, selector);

  function isSparse() {
    const body = read("body");
    if (!body) return true;
    const texts = Document.prototype.createTreeWalker.call(document, body, NodeFilter.SHOW_TEXT);
    let characters = 0;
    while (characters < sparseBelowCharacters && texts.nextNode()) {
      const text = texts.currentNode;
      if (!text.parentElement.closest("script, style, noscript")) characters += text.data.trim().length;
    }
    return characters < sparseBelowCharacters;
  }

  // A refresh that names no URL only reloads the page.
  function leadsAwaySoon(refresh) {
    const seconds = parseFloat(refresh);
    return seconds <= maxRefreshSeconds && /^\s*[\d.]+[\s;,]+[^\s;,]/.test(refresh);
  }

  const loaded = read("readyState") === "complete";
  const readyAt = performance.getEntriesByType("navigation")[0]?.domContentLoadedEventStart ?? 0;

  return {
    look: (refreshHeader) => ({
      parsing: !loaded && readyAt === 0,
      loaded,
      sparse: isSparse(),
      timerDue: !performance.dispatchEvent(new Event("timerdue", { cancelable: true })),
      refreshDue: leadsAwaySoon(refreshHeader) || leadsAwaySoon(find('meta[http-equiv="refresh" i]')?.content),
      quietMillis: Math.floor(performance.now() - watch.lastChange),
      readyMillis: Math.floor(performance.now() - readyAt),
    }),

    serialise(maxBytes) {
      const doctype = read("doctype");
      const html = (doctype ? new XMLSerializer().serializeToString(doctype) : "") + (read("documentElement")?.outerHTML ?? "");
      const tooLarge = html.length > maxBytes || new TextEncoder().encode(html).length > maxBytes;
      return tooLarge ? { tooLarge } : { url: location.href, html: html.toWellFormed() };
    },
  }[method](argument);
}

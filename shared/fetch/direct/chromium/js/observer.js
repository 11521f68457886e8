// Tells whether the document is still being drawn. The result is domState in settle.go.
const ask = (question) => !performance.dispatchEvent(new Event(question, { cancelable: true }));

function noteChange() {
  state.lastChange = performance.now();
}

function noteMutation() {
  state.tree = null;
  noteChange();
}

// expectPaint keeps the document from counting as at rest until it has been drawn again.
// Scroll handlers and intersection observers run only then.
function expectPaint(isInSight) {
  state.paintLimit = isSureToPaint(isInSight) ? 5000 : 500;
  const asked = (state.paintAsked = performance.now());
  // Chromium holds back messages and timers from an input until the next paint. This timer runs after those.
  requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(() => {
    if (state.paintAsked === asked) state.paintAsked = undefined;
  })));
}

// isSureToPaint is false of what may be out of sight and so never drawn, and of a sandbox that runs no timers.
const isSureToPaint = (isInSight) => (isInSight || window === top) && !read("hidden") && ask("runsscripts");

const isPaintDue = () => performance.now() - state.paintAsked < state.paintLimit;

function noteLoad() {
  noteChange();
  if (isSureToPaint()) expectPaint();
}

function watchChanges(root) {
  if (!state.watched) {
    state.watched = new WeakSet();
    state.mutations = new MutationObserver(noteMutation);
    performance.addEventListener("shadowattached", noteMutation);
    addEventListener("load", noteLoad);
    // Chromium tells Go of a navigation only some time after a script has begun it.
    navigation.addEventListener("navigate", ({ destination }) => destination.sameDocument || noteLoad());
    if (read("readyState") === "complete") noteLoad();
  }
  if (state.watched.has(root)) return;
  state.watched.add(root);
  state.mutations.observe(root, { subtree: true, childList: true, characterData: true });
  noteChange();
}

// isPlaceholder judges the main region by its structure, so that any language will do.
function isPlaceholder(tree, sparseBelow) {
  const select = (selector) => tree.roots.flatMap((root) => [...(root === document ? callDocument("querySelectorAll", selector) : root.querySelectorAll(selector))]);
  const hasControl = (region) => elements(region, isUndrawn).some(isControl);
  const isInUse = state.step > 0 || state.listings > 0;
  // A dialog that is open after a step is that step's answer.
  if (state.step > 0 && select(dialogs).some((dialog) => isVisible(dialog) && hasControl(dialog))) return false;
  const main = select("main, [role=main]").find((element) => !isUndrawn(element));
  const around = "header, nav, footer, aside, dialog, [role=banner], [role=navigation], [role=contentinfo], [role=dialog]";
  const skip = (element) => isUndrawn(element) || matches(element, around);
  const region = main ?? read("body");
  const text = textOf(region, sparseBelow, skip);
  if (text.length >= sparseBelow) return false;
  const inside = elements(region, skip);
  const has = (selector) => inside.some((element) => matches(element, selector));
  // A short page with a form to fill in, or one that is in use, is complete unless it says otherwise.
  const isUsable = has("input, textarea, select") || isInUse && inside.some(isControl);
  return has("[aria-busy=true], [role=progressbar], progress") || /(…|\.\.\.)$/.test(text) || !isUsable;
}

// refreshSeconds reads a Refresh header or its meta element. One that names no URL only reloads the page.
function refreshSeconds(refresh, mustLeave) {
  const leaves = /^\s*[\d.]+[\s;,]+[^\s;,]/.test(refresh);
  return leaves || !mustLeave ? parseFloat(refresh) : NaN;
}

methods.look = (refreshHeader) => {
  const sparseBelow = 200, shortBelow = 2000;
  const soonSeconds = 2, laterSeconds = 10;
  const tree = wholeTree();
  const loaded = read("readyState") === "complete";
  const navigation = performance.getEntriesByType("navigation")[0];
  const readyAt = navigation?.domContentLoadedEventStart ?? 0;
  const refreshes = [refreshHeader, callDocument("querySelector", 'meta[http-equiv="refresh" i]')?.content];
  const characters = (tree.characters ??= textOf(read("body"), shortBelow, (element) => matches(element, wordless)).length);
  return {
    parsing: !loaded && readyAt === 0,
    loaded,
    blank: characters === 0,
    sparse: characters < sparseBelow,
    short: characters < shortBelow,
    placeholder: isPlaceholder(tree, sparseBelow),
    timerDue: ask("timerdue") || isPaintDue() || window.closed,
    refreshDue: refreshes.some((refresh) => refreshSeconds(refresh, true) <= soonSeconds),
    workPending: ask("workpending") || refreshes.some((refresh) => refreshSeconds(refresh, false) <= laterSeconds),
    quietMillis: Math.floor(performance.now() - state.lastChange),
    readyMillis: Math.floor(performance.now() - readyAt),
  };
};

methods.identify = () => ({
  url: location.href,
  contentType: read("contentType"),
  status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
});

// beforeStep forgets the work that is under way, so that the wait after a step is for that step's own.
methods.beforeStep = (maySubmit) => {
  ask("forgetwork");
  watchFeedback(maySubmit);
  if (window === top) keepInTab();
  noteWhatIsDrawn();
  state.step++;
};

methods.afterStep = (wasClick) => {
  // A form that has been sent is no longer the one being filled in.
  if (wasClick && state.target && formOf(state.target) && isSubmit(state.target)) state.filled = null;
  noteChange();
  expectPaint();
};

// announceWatch lets popups.js give this window its address.
methods.announceWatch = () => ask("watched");

// expectFreeze lets timers.js keep the page from noticing.
methods.expectFreeze = () => ask("freezing");

methods.expectPaint = expectPaint;
methods.isPaintDue = isPaintDue;

// Puts into words how a page answered, where its text does not show that. The sentences become a result's notes.
const maxRemarks = 3, maxAddressLength = 2000;
const remarks = new Set();

function noteInvalid({ target: field }) {
  if (field.validationMessage) remarks.add(`the page refused ${describe(field)}, saying ${quote(field.validationMessage)}`);
}

// A download shows no document, so a file with an address is loaded like any other link.
function noteDownload(event) {
  if (event.downloadRequest === null) return;
  const { url } = event.destination;
  if (!/^https?:/.test(url)) {
    remarks.add(`the page's scripts made the download ${quote(event.downloadRequest)}, which cannot be returned`);
  } else if (window !== top) {
    remarks.add(`a frame offered the download ${url.slice(0, maxAddressLength)}, which was not fetched. foura_read can fetch it`);
  } else {
    event.preventDefault();
    location.assign(url);
  }
}

// watchFeedback starts to collect remarks on a step. Pages also check their fields as one types, which is no refusal.
function watchFeedback(maySubmit) {
  remarks.clear();
  navigation.addEventListener("navigate", noteDownload);
  // The event does not leave a shadow root.
  for (const root of wholeTree().roots) {
    EventTarget.prototype[maySubmit ? "addEventListener" : "removeEventListener"].call(root, "invalid", noteInvalid, true);
  }
}

// linesOf gives the distinct pieces of text that are drawn in a pane.
function linesOf(pane) {
  const lines = new Set();
  for (const node of walk(pane, isUndrawn)) if (typeOf(node) === Node.TEXT_NODE) lines.add(node.data.trim());
  return lines;
}

// noteDroppedRows compares a pane with what it had before it was scrolled. A clock or a spinner changes only a line or two.
function noteDroppedRows({ pane, lines }) {
  const fewestRows = 3;
  const left = linesOf(pane);
  if ([...lines].filter((line) => !left.has(line)).length < fewestRows) return;
  remarks.add("the page dropped rows as it scrolled, so the text has only those near the view; to see all, scroll to the top and then down, a call at a time");
}

methods.listRemarks = () => {
  if (state.scrolled) noteDroppedRows(state.scrolled);
  state.scrolled = null;
  return [...remarks].slice(0, maxRemarks);
};

// listMessages gives the dialogs and alerts that are on show. They seldom count as a page's main content.
methods.listMessages = () => {
  const maxLength = 300;
  // The classes are those that Bootstrap, Django, Rails and WordPress give to the answer to a form.
  const alerts = "[role=alert], .alert, .toast, .messagelist, .flash, .notice";
  // These hold much else too, so they count only if a step of this call brought them up.
  const news = "[role=status], [aria-live]:not(table), [class*=notification], [class*=toast], [class*=snackbar]";
  const isNews = (element) => drawnSince.get(element) > (state.listedAtStep ?? 0) && matches(element, news);
  const isMessage = (element) => (matches(element, `${dialogs}, ${alerts}`) || isNews(element)) && isVisible(element);
  const drawn = elements(read("body"), isUndrawn);
  noteWhatIsDrawn(drawn);
  const outermost = drawn.filter((element) => isMessage(element) && !closest(flatParent(element), isMessage));
  return outermost.map((element) => ({
    kind: matches(element, dialogs) ? "dialog" : "message",
    text: textOf(element, maxLength, (inner) => isUndrawn(inner) || matches(inner, "button")).slice(0, maxLength).toWellFormed(),
  })).filter(({ text }) => text).slice(0, maxRemarks);
};

// showsCanvas reports whether a good part of the window is a canvas, as a chart, a grid or a terminal may be.
methods.showsCanvas = () => wholeTree().all.some((element) => {
  if (!matches(element, "canvas") || !isVisible(element)) return false;
  return element.clientWidth * element.clientHeight > (innerWidth * innerHeight) / 10;
});

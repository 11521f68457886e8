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
    remarks.add(`a frame offered the download ${url.slice(0, maxAddressLength)}, which foura_read can fetch`);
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
  for (const root of [document, ...elements(read("documentElement")).map(shadowOf).filter(Boolean)]) {
    EventTarget.prototype[maySubmit ? "addEventListener" : "removeEventListener"].call(root, "invalid", noteInvalid, true);
  }
}

methods.listRemarks = () => [...remarks].slice(0, maxRemarks);

// listMessages gives the dialogs and alerts that are on show. They seldom count as a page's main content.
methods.listMessages = () => {
  const maxLength = 300;
  // The classes are those that Bootstrap, Django, Rails and WordPress give to the answer to a form.
  const alerts = "[role=alert], .alert, .toast, .messagelist, .flash, .notice";
  const isMessage = (element) => matches(element, `${dialogs}, ${alerts}`) && isVisible(element);
  const outermost = elements(read("body"), isUndrawn).filter((element) => isMessage(element) && !closest(flatParent(element), isMessage));
  return outermost.map((element) => ({
    kind: matches(element, dialogs) ? "dialog" : "message",
    text: textOf(element, maxLength, (inner) => isUndrawn(inner) || matches(inner, "button")).slice(0, maxLength).toWellFormed(),
  })).filter(({ text }) => text).slice(0, maxRemarks);
};

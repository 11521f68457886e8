// The flat tree: a document as it is drawn, with each shadow root in place of its host's children
// and each slot filled. The scripts in this folder, but for timers.js and popups.js, are joined into one function
// by protocol.go. It runs once for each document, in an isolated world, and Go calls the members of `methods`.
const methods = {};

// What is kept between calls.
const state = { closedRoots: new Map(), frames: [], step: 0 };

// Elements named like a property of document hide it, so go to the prototype.
const read = (name) => Reflect.get(Document.prototype, name, document);
const callDocument = (name, ...args) => Document.prototype[name].apply(document, args);

// A form's fields hide its properties in the same way.
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
const attributeOf = (element, name) => Element.prototype.getAttribute.call(element, name);
const getter = (type, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const childrenOf = getter(Node, "childNodes");
const parentOf = getter(Node, "parentNode");
const typeOf = getter(Node, "nodeType");
const openRootOf = getter(Element, "shadowRoot");
const lastElementOf = getter(Element, "lastElementChild");
const elementBefore = getter(Element, "previousElementSibling");

const isElement = (node) => typeOf(node) === Node.ELEMENT_NODE;
const shadowOf = (node) => (isElement(node) && openRootOf(node)) || state.closedRoots.get(node);
const squeeze = (text) => (text ?? "").replace(/[\u00ad\u200b]/g, "").replace(/\s+/g, " ").trim();
const wordless = "script, style, noscript, template, head";
const dialogs = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";

function flatChildren(node) {
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length > 0 ? assigned : childrenOf(shadowOf(node) ?? node);
}

function flatParent(node) {
  const parent = parentOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  // assignedSlot does not tell of a closed root's slots.
  const slots = (parent && shadowOf(parent)?.querySelectorAll("slot")) ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

// closest returns the nearest element, from node up, that passes the test.
function closest(node, test) {
  while (node && !(isElement(node) && test(node))) node = flatParent(node);
  return node;
}

// walk yields root and what is under it in drawing order, less the subtrees that skip names.
function* walk(root, skip = () => false) {
  const stack = root ? [root] : [];
  while (stack.length > 0) {
    const node = stack.pop();
    if (isElement(node) && skip(node)) continue;
    yield node;
    const children = flatChildren(node);
    for (let i = children.length - 1; i >= 0; i--) stack.push(children[i]);
  }
}

// elements is walk for elements alone. It touches no text node, which makes it several times as fast.
function elements(root, skip) {
  const found = [];
  const stack = root && isElement(root) ? [root] : [];
  while (stack.length > 0) {
    const element = stack.pop();
    if (skip?.(element)) continue;
    found.push(element);
    if (element instanceof HTMLSlotElement || shadowOf(element)) {
      for (const child of [...flatChildren(element)].reverse()) if (isElement(child)) stack.push(child);
    } else {
      for (let child = lastElementOf(element); child; child = elementBefore(child)) stack.push(child);
    }
  }
  return found;
}

const isInside = (node, outer) => Boolean(closest(node, (element) => element === outer));
const enclosing = (node, selector) => closest(node, (element) => matches(element, selector));

// wholeTree gives all of the document's elements and roots. It walks them again only after a change.
function wholeTree() {
  if (!state.tree) {
    const all = elements(read("documentElement"));
    const roots = [document, ...all.map(shadowOf).filter(Boolean)];
    roots.forEach(watchChanges);
    state.tree = { all, roots };
  }
  return state.tree;
}

// isUndrawn is true of an element that draws nothing, and whose children draw nothing.
function isUndrawn(element) {
  if (matches(element, wordless)) return true;
  return !element.checkVisibility() && getComputedStyle(element).display !== "contents";
}

function isVisible(element) {
  const box = element.getBoundingClientRect();
  // A box of one pixel, or one left of the page, is how text is kept for screen readers alone.
  return box.width > 1 && box.height > 1 && box.right + scrollX > 0 && element.checkVisibility({ visibilityProperty: true });
}

const isInline = (element) => /^(inline|contents)$/.test(getComputedStyle(element).display);

// textOf returns the drawn text under root, up to about limit characters.
function textOf(root, limit, skip = isUndrawn) {
  const blockOf = (node) => closest(node, (outer) => outer === root || !isInline(outer));
  let text = "", last = null;
  for (const node of walk(root, skip)) {
    if (node.nodeType === Node.TEXT_NODE && node.data) {
      if (/\S/.test(text.at(-1) ?? "") && /^\S/.test(node.data) && blockOf(node) !== blockOf(last)) text += " ";
      text += node.data.replace(/\s+/g, " ");
      last = node;
    } else if (isElement(node) && matches(node, "br, div, p")) text += " ";
    if (text.length > limit) text = text.replace(/ +/g, " ");
    if (text.length > limit) break;
  }
  return squeeze(text);
}

// sizeOf counts bytes, exactly only up to maxBytes.
const sizeOf = (html, maxBytes) => (html.length > maxBytes ? html.length : new TextEncoder().encode(html).length);

// root gives the document, unless it is already too large to be read.
methods.root = (maxBytes) => (sizeOf(read("documentElement")?.outerHTML ?? "", maxBytes) > maxBytes ? null : document);
methods.closedRootCount = () => [...state.closedRoots.keys()].filter((host) => host.isConnected).length;
methods.adoptClosedRoots = (...roots) => {
  for (const root of roots) state.closedRoots.set(root.host, root);
  state.tree = null;
};

// survey is listFrames, unless Go must first look for closed roots. Only the parser and scripts make those.
methods.survey = () => {
  const mustLook = !state.wasParsed || state.closedRoots.size > 0 || ask("closedroots");
  state.wasParsed = read("readyState") !== "loading";
  return mustLook ? -1 : methods.listFrames();
};

// listFrames counts the frames that a reader can see. Other methods take an index into that list.
methods.listFrames = () => {
  const minWidth = 50, minHeight = 20;
  state.frames = wholeTree().all.filter((element) => {
    if (!matches(element, "iframe, frame") || !isVisible(element)) return false;
    return element.clientWidth >= minWidth && element.clientHeight >= minHeight;
  });
  return state.frames.length;
};
methods.frameElement = (index) => state.frames[index];

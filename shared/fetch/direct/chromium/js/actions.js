// The page's side of each step. Most act on state.target, which find.js chose.
// A method that can fail gives an obstacle: the end of a sentence about the target.

function centreOf(element) {
  const box = [...element.getClientRects()].find((rect) => rect.width > 1 && rect.height > 1) ?? element.getBoundingClientRect();
  const middle = (low, high, limit) => (Math.max(low, 0) + Math.min(high, limit)) / 2;
  const inView = box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
  return { x: middle(box.left, box.right, innerWidth), y: middle(box.top, box.bottom, innerHeight), inView };
}

// coverOf returns what would take a click that was meant for the element, if anything.
function coverOf(element, point = centreOf(element)) {
  if (!point.inView) return null;
  let hit = callDocument("elementFromPoint", point.x, point.y);
  for (let outer; hit && hit !== outer; ) {
    outer = hit;
    hit = shadowOf(outer)?.elementFromPoint(point.x, point.y) ?? outer;
  }
  const isOwn = closest(hit, (outer) => outer === element || subjectOf(outer) === element);
  // Text that is slotted into a component's button is hit as the component.
  const isHost = hit && shadowOf(hit) && closest(element, (outer) => outer === hit);
  // A caption in a drawing often lets clicks through to the shape under it.
  const isShape = hit && !matches(element, controls) && getComputedStyle(element).pointerEvents === "none" &&
    isInside(hit, enclosing(flatParent(element), "g:has(> :not(text)), :not(svg *)"));
  return isOwn || isHost || isShape ? null : hit;
}

function obstacleAt(element, point) {
  if (!point.inView) return "cannot be scrolled into view";
  const cover = coverOf(element, point);
  if (!cover) return "";
  const words = textOf(cover, maxNameLength);
  return `is covered by ${words ? quote(words) : selectorFor(cover)}`;
}

function reveal(element) {
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

// aim gives the point to click, as an aim in pointer.go.
methods.aim = (isHover) => {
  const element = state.target;
  if (!isHover && isDisabled(subjectOf(element))) return { obstacle: "is disabled" };
  if (window !== top || obstacleAt(element, centreOf(element))) reveal(element);
  const point = centreOf(element);
  return { x: point.x, y: point.y, obstacle: obstacleAt(element, point) };
};

methods.keepDestination = () => {
  state.destination = state.target;
};

// aimAtDestination does not mind a cover, which is most often what is being dragged.
methods.aimAtDestination = () => {
  if (!centreOf(state.destination).inView) reveal(state.destination);
  const { x, y } = centreOf(state.destination);
  return { x, y, height: state.destination.getBoundingClientRect().height };
};

// fromFrame moves a point from a frame's viewport to this one.
methods.fromFrame = (index, x, y) => {
  const frame = state.frames[index];
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = box.width / frame.offsetWidth;
  const point = {
    x: box.left + scale * (frame.clientLeft + parseFloat(style.paddingLeft) + x),
    y: box.top + scale * (frame.clientTop + parseFloat(style.paddingTop) + y),
  };
  const inView = point.x >= 0 && point.x < innerWidth && point.y >= 0 && point.y < innerHeight;
  return { ...point, obstacle: obstacleAt(frame, { ...point, inView }) };
};

// keepInTab makes links and forms that would open a new tab load in this one, where their response is seen whole.
function keepInTab() {
  for (const element of wholeTree().all.filter((element) => matches(element, "[target], [formtarget]"))) {
    for (const name of ["target", "formtarget"]) {
      if (attributeOf(element, name)?.toLowerCase() === "_blank" && !matches(element, "[rel~=opener]")) element.setAttribute(name, "_self");
    }
  }
}

function focusedElement() {
  let element = read("activeElement");
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

methods.focus = () => {
  const element = subjectOf(state.target);
  if (isDisabled(element)) return "is disabled";
  const takesKeys = matches(element, editors)
    ? (inner) => matches(inner, "[role=textbox], textarea:not([aria-hidden=true]), .ace_text-input")
    : (inner) => inner.tabIndex >= 0 || inner.isContentEditable;
  const focusable = elements(element, isUndrawn).find(takesKeys);
  focusable?.focus();
  const hasFocus = matches(element, "html, body") || isInside(focusedElement(), element);
  return hasFocus ? "" : "does not take the keyboard, perhaps because a dialog is open";
};

function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

// Fields of these types take no keys, and are set at once to a value like the example.
const keylessExamples = new Map(Object.entries({
  date: "2030-12-31", time: "23:59", "datetime-local": "2030-12-31T23:59", month: "2030-12", week: "2030-W52", color: "#00ff00", range: "50",
}));

methods.checkField = (value) => {
  const field = state.target;
  if (!matches(field, textFields)) return "is not a text field";
  if (field.readOnly) return "is read-only";
  // Chromium would drop the excess without a word. A box for one digit of a code passes the keys on.
  if (field.maxLength > 1 && value.length > field.maxLength) return `takes at most ${field.maxLength} characters`;
  const example = field.type === "number" ? "12.5" : keylessExamples.get(field.type);
  if (example) {
    const trial = field.cloneNode();
    trial.value = value;
    if (trial.value.toLowerCase() !== value.toLowerCase()) return `takes a value such as ${example}`;
  }
  return isInside(focusedElement(), field) ? "" : methods.focus();
};

// startTyping selects the field's text if that is to be replaced. It gives a typing, in actions.go.
methods.startTyping = (value, replaces) => {
  const field = (state.filled = state.target);
  if (matches(field, editors)) return "paste";
  if (keylessExamples.has(field.type)) {
    field.value = value;
    announceChange(field);
    return "done";
  }
  if (replaces && field.isContentEditable) getSelection().selectAllChildren(field);
  else if (replaces) field.select();
  return "keys";
};

// paste reports whether the editor took the text. Keys would have it close brackets and indent lines by itself.
methods.paste = (text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return !focusedElement().dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
};

methods.adoptTarget = (element) => {
  state.target = element;
};

// giveFile puts a file from memory into a file field, so that no path is ever named.
methods.giveFile = ({ name, type, bytes }) => {
  const field = (state.filled = state.target);
  if (!matches(field, fileFields)) return "is not a file field";
  if (isDisabled(field)) return "is disabled";
  const transfer = new DataTransfer();
  const content = Uint8Array.fromBase64?.(bytes ?? "") ?? Uint8Array.from(atob(bytes ?? ""), (char) => char.charCodeAt(0));
  transfer.items.add(new File([content], name, { type }));
  field.files = transfer.files;
  announceChange(field);
  return "";
};

// startFiltering is startTyping for the search box of the menu that was just opened. It returns false if there is none.
methods.startFiltering = () => {
  const isFilter = (field) => field && matches(field, "input:is([role=combobox], [role=searchbox], [type=search], [aria-autocomplete]):read-write");
  const controlsOpenList = (field) => {
    const list = field.getRootNode().getElementById(attributeOf(field, "aria-controls"));
    return list && matches(list, "[role=listbox]") && isVisible(list);
  };
  const focused = focusedElement();
  const filter = isFilter(focused) ? focused : elements(read("body"), isUndrawn).filter(isFilter).find(controlsOpenList);
  filter?.focus();
  filter?.select();
  return Boolean(filter);
};

methods.checkOption = (value) => {
  const menu = state.target;
  if (isDisabled(menu)) return "is disabled";
  const options = [...menu.options].filter((option) => !matches(option, ":disabled"));
  const partly = options.filter((option) => hasWords(fold(option.label), fold(value)));
  state.option = options.find((option) => fold(option.label) === fold(value)) ??
    options.find((option) => option.value === value) ?? (partly.length === 1 ? partly[0] : null);
  if (state.option) return "";
  return options.length > 0 ? `has no such option, only ${optionsOf(menu)}` : "has no options";
};

methods.chooseOption = () => {
  (state.filled = state.target).focus();
  state.option.selected = true;
  announceChange(state.target);
};

methods.describeOption = () => `option ${quote(state.option.label)}`;

const overflowOf = (element) => element.scrollHeight - element.clientHeight;
const scrollsItself = (element) => overflowOf(element) > 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);

// mainScroller is the document, or the largest pane of a page that scrolls inside a fixed layout.
function mainScroller() {
  const page = read("scrollingElement") ?? read("documentElement");
  if (overflowOf(page) > innerHeight / 10) return page;
  const area = (element) => element.clientWidth * element.clientHeight;
  return elements(read("body"), isUndrawn).filter(scrollsItself).sort((a, b) => area(b) - area(a))[0] ?? page;
}

// scroll moves the page, or the target's pane. With a target that is no pane and no way to go, it shows the target.
methods.scroll = (hasTarget, way) => {
  if (hasTarget) reveal(state.target);
  if (hasTarget && !way && !scrollsItself(state.target)) return;
  const pane = (hasTarget && closest(state.target, (outer) => !matches(outer, "html, body") && scrollsItself(outer))) || mainScroller();
  const screen = pane.clientHeight * 0.9;
  const distances = { top: -pane.scrollHeight, bottom: pane.scrollHeight, up: -screen, down: screen };
  state.scrolled = { pane, lines: linesOf(pane) };
  pane.scrollBy({ top: distances[way || "bottom"] ?? Number(way), behavior: "instant" });
};

// Lists a document's controls, and keeps their refs. Go numbers the refs across all documents of a session.
const refs = new WeakMap(); // by element
const byRef = new Map(); // of WeakRefs
// drawnSince has the step after which each element was first drawn, and listedAs how each control was last listed.
const drawnSince = new WeakMap();
const listedAs = new WeakMap();

function refOf(element) {
  if (!refs.has(element)) {
    refs.set(element, ++state.lastRef);
    byRef.set(state.lastRef, new WeakRef(element));
  }
  return refs.get(element);
}

function noteWhatIsDrawn(drawn = elements(read("body"), isUndrawn)) {
  for (const element of drawn) if (!drawnSince.has(element)) drawnSince.set(element, state.step);
}

// contextOf gives the first words of the row, card or form that an element is in, to tell it from its twins.
function contextOf(element, name) {
  const maxLevels = 6, maxLength = 40;
  // A button that holds a link or a heading is its row's title.
  const others = "button:not(:has(a[href], h1, h2, h3, h4)), select, textarea";
  const skip = (inner) => isUndrawn(inner) || inner === element || matches(inner, others);
  let outer = flatParent(element);
  for (let level = 0; level < maxLevels && outer && isElement(outer); level++, outer = flatParent(outer)) {
    const words = textOf(enclosing(outer, "td") === outer ? flatParent(outer) : outer, maxLength, skip);
    if (words && words !== name) return words.length > maxLength ? words.slice(0, maxLength).replace(/ \S*$/, "").toWellFormed() : words;
  }
  return "";
}

// rankOf puts first what a next step is likeliest to need. Lower is sooner.
function rankOf(element, focused, listedAtStep) {
  const subject = subjectOf(element), since = drawnSince.get(element);
  const isLink = kindOf(subject) === "link" && !matches(element, '[rel~=next], [href="#"]');
  // Fields come first, then buttons with words, then links, and a toolbar's icons last.
  let kind = isLink ? 2 : 1;
  if (matches(subject, `${fields}, [role=combobox]`)) kind = 0;
  else if (!isLink && enclosing(element, "[role=toolbar]") || !namesOf(element)[0]) kind = 3;
  const groups = [
    isInside(focused, element),
    enclosing(element, `${dialogs}, [role=menu], [role=listbox]`),
    since > listedAtStep,
    since > 0 && kind < 2,
    !enclosing(element, "footer, [role=contentinfo]"),
    true,
  ];
  return 4 * groups.findIndex(Boolean) + kind;
}

// isParked is true of what a page keeps far above its top, as it does a decoy for password managers.
function isParked(element) {
  const far = -999;
  const isMoved = (outer) => outer && isElement(outer) && outer.offsetTop < far && outer.getBoundingClientRect().bottom < 0;
  return isMoved(element) || isMoved(flatParent(element));
}

// isWrapper is true of a menu's or a tree's item that adds nothing to the control inside it.
function isWrapper(element) {
  if (!matches(element, "[role]") || stateOf(element)) return false;
  const inner = elements(element, isUndrawn).slice(1).find((child) => matches(child, "a[href], button"));
  return Boolean(inner) && isVisible(inner) && namesOf(inner)[0] === namesOf(element)[0];
}

// entriesOf gives each element as a control, in controls.go. Links that share their words and address are one.
function entriesOf(found, more = () => ({})) {
  const twins = new Map();
  for (const [order, element] of found.entries()) {
    const name = namesOf(element)[0] ?? "";
    const description = describe(element, name);
    if (!twins.has(description)) twins.set(description, new Map());
    const same = twins.get(description);
    if (!same.has(purposeOf(element))) same.set(purposeOf(element), { element, name, description, order });
  }
  const entries = [...twins.values()].flatMap((same) => [...same.values()].map((entry, twin) => ({ ...entry, twin, isAlone: same.size === 1 })));
  return entries.sort((a, b) => a.order - b.order).map(({ element, name, description, twin, isAlone }) => ({
    ref: refOf(element), name: shorten(fold(name)), description, near: isAlone ? "" : contextOf(element, name), ...more(element, twin),
  }));
}

// listControls gives a listing, in controls.go. With a selector, it has only the controls in what that matches.
methods.listControls = (lastRef, selector, isFinal) => {
  const maxControls = 2000, mostTwins = 3, lastRank = 99;
  state.lastRef = lastRef;
  // A page marks what is behind a modal dialog in these ways.
  const isOutOfUse = (element) => isUndrawn(element) || matches(element, "[inert], body > [aria-hidden=true]");
  const drawn = elements(read("body"), isOutOfUse);
  noteWhatIsDrawn(drawn);
  const isWanted = parses(selector) ? (element) => enclosing(element, selector) : () => true;
  const focused = focusedElement(), listedAtStep = state.listedAtStep ?? 0;
  const found = drawn.filter((element) => isControl(element) && isVisible(element) && isWanted(element))
    .filter((element) => !isParked(element) && !isWrapper(element))
    .map((element) => ({ element, rank: rankOf(element, focused, listedAtStep) })).sort((a, b) => a.rank - b.rank).slice(0, maxControls);
  const ranks = new Map(found.map(({ element, rank }) => [element, rank]));
  const controls = entriesOf([...ranks.keys()], (element, twin) => ({ element, state: stateOf(subjectOf(element)), rank: twin < mostTwins ? ranks.get(element) : lastRank }))
    .map(({ element, ...control }) => {
      const last = listedAs.get(element), text = control.description + control.state;
      if (isFinal) listedAs.set(element, { text, listing: (state.listings ?? 0) + 1 });
      return { ...control, isChanged: last?.text !== text || last.listing !== state.listings };
    });
  if (isFinal) Object.assign(state, { listedAtStep: state.step, listings: (state.listings ?? 0) + 1 });
  return { controls, lastRef: state.lastRef };
};

// listChoices gives the elements that the last find could not choose between, as a listing.
methods.listChoices = (lastRef, most) => {
  state.lastRef = lastRef;
  const controls = entriesOf(state.choices.slice(0, most), (element) => ({ near: contextOf(element, namesOf(element)[0]) }));
  return { controls, lastRef: state.lastRef };
};

// Chooses among the elements that fit a target equally well.

// anchorsFor finds the elements that show some words, as text or as a field's value. Those with nothing else come first.
function anchorsFor(near) {
  const all = elements(read("body"), isUndrawn);
  const words = fold(near);
  const values = all.filter((element) => matches(element, "input:not([type=password])")).map((element) => ({ element, text: fold(element.value) }));
  const found = [...byText(all, words), ...values.filter(({ text }) => hasWords(text, words))];
  const whole = found.filter(({ text }) => text === words);
  return [whole, found].map((list) => list.map(({ element }) => element));
}

// areSeparateItems reports whether two children of one element are two rows or cards, and not two parts of one.
function areSeparateItems(a, b) {
  if (a.localName !== b.localName) return false;
  if (matches(a, "tr, li, article, form, fieldset, section, [role=row], [role=listitem]")) return true;
  const isWhole = (item) => textOf(item, 1, (inner) => isUndrawn(inner) || matches(inner, "button, a")) !== "" && elements(item).length > 1;
  return !matches(a, "td, th, [role=cell], [role=gridcell]") && a.classList[0] === b.classList[0] && isWhole(a) && isWhole(b);
}

// nearestTo keeps the elements that share the smallest part of the page with an anchor.
function nearestTo(anchorSets, found, action) {
  for (const anchors of anchorSets) {
    const branches = new Map(); // each ancestor of an anchor, with its child on the way there
    for (const anchor of anchors) {
      for (let node = anchor, child = null; node && !branches.has(node); child = node, node = flatParent(node)) branches.set(node, child);
    }
    const shared = new Map();
    for (const element of found) {
      let outer = element, own = null;
      while (outer && !branches.has(outer)) [own, outer] = [outer, flatParent(outer)];
      const row = pointerActions.includes(action) && enclosing(element, "tr, [role=row]");
      // A row's own words must be the ones, unless it is only the row of buttons in a form.
      const isOtherRow = row && !branches.has(row) && textOf(row, 1, (inner) => isUndrawn(inner) || matches(inner, controls)) !== "";
      const theirs = outer && branches.get(outer);
      if (outer && !isOtherRow && !(own && theirs && isElement(theirs) && areSeparateItems(own, theirs))) shared.set(element, outer);
    }
    const parts = new Set(shared.values());
    for (const part of [...parts]) for (let outer = flatParent(part); outer; outer = flatParent(outer)) parts.delete(outer);
    if (parts.size > 0) return [...shared.keys()].filter((element) => parts.has(shared.get(element)));
  }
  return [];
}

// purposeOf is the same for two elements only if a click on either does the same.
function purposeOf(element) {
  const isPlainLink = matches(element, 'a[href]:not([href=""], [href="#"], [href^="#!"], [href^="javascript:"], [onclick], [role=button])');
  return isPlainLink ? String(element.href?.baseVal ?? element.href) : subjectOf(element);
}

const formOf = (element) => subjectOf(element).form ?? enclosing(element, "form, [role=form]");
const isSubmit = (element) => matches(element, "button:not([type=button], [type=reset]), input:is([type=submit], [type=image])");

// filledPart is the form that was last typed into. Without a form, it is what that field shares with the nearest element.
function filledPart(found) {
  if (!state.filled?.isConnected) return null;
  const part = formOf(state.filled) ?? closest(state.filled, (outer) => found.some((element) => isInside(element, outer)));
  return part && !matches(part, "html, body") ? part : null;
}

// preferred keeps the elements that a person would mean. Their preference is compared across frames too.
function preferred(found, action) {
  const mostWeighed = 200;
  const filled = filledPart(found.slice(0, mostWeighed)), focused = focusedElement();
  const weigh = (element) => {
    const dialog = enclosing(element, dialogs), isClear = !coverOf(element);
    const isInFilled = filled && (formOf(element) === filled || isInside(element, filled));
    // From the weightiest down. A wall's own "Accept" is meant, and not one behind it.
    return [
      dialog && isClear && (matches(dialog, ":modal, [aria-modal=true]") || isInside(focused, dialog)),
      isInFilled, isClear, dialog, isInFilled && action === "click" && isSubmit(element), !isDisabled(subjectOf(element)),
    ].reduce((sum, holds) => 2 * sum + (holds ? 1 : 0), 0);
  };
  const weights = found.slice(0, mostWeighed).map(weigh);
  const preference = Math.max(...weights);
  const best = found.filter((_, i) => weights[i] === preference);
  const innermost = best.filter((outer) => !best.some((inner) => inner !== outer && isInside(inner, outer)));
  const purposes = innermost.map(purposeOf);
  return { preference, choices: innermost.filter((_, i) => purposes.indexOf(purposes[i]) === i) };
}

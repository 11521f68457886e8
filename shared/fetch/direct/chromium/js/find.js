// Finds the element that a target means, and keeps it in state.target for actions.js.

// How well an element fits, from worst to best. The same numbers are compared across frames.
const fit = { none: 0, partOfText: 1, partOfName: 2, tagName: 3, text: 4, name: 5, selector: 6 };

// matchesAcross is Element.matches, except that a space or >>> also reaches into shadow roots.
function matchesAcross(element, selector, parts) {
  if (matches(element, selector)) return true;
  if (parts.length < 2 || element.getRootNode() === document || !matches(element, parts.at(-1))) return false;
  return Boolean(parts.slice(0, -1).reduceRight((inner, part) => inner && closest(flatParent(inner), (outer) => matches(outer, part)), element));
}

function bySelector(all, target) {
  const selector = target.replaceAll(">>>", " ");
  if (!parses(selector)) return [];
  const parts = selector.match(/(?:\[[^\]]*\]|\([^)]*\)|\S)+/g);
  const usableParts = parts.every(parses) ? parts : [];
  return all.filter((element) => matchesAcross(element, selector, usableParts));
}

function parses(selector) {
  try {
    new DocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

// hasWords keeps "Log" from matching "Blog". Scripts that put no spaces between words match anywhere.
function hasWords(text, words) {
  const letter = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;
  const joins = (a, b) => letter.test(a ?? "") && letter.test(b ?? "");
  for (let at = text.indexOf(words); words && at >= 0; at = text.indexOf(words, at + 1)) {
    if (!joins(text[at - 1], words[0]) && !joins(words.at(-1), text[at + words.length])) return true;
  }
  return false;
}

// byText returns the innermost elements whose text has the words, each with that text.
function byText(all, words) {
  const texts = new Map();
  const holders = new Set();
  const found = [];
  // Children come before their parents here, so each text is put together once.
  for (const element of all.toReversed()) {
    const children = [...flatChildren(element)];
    if (children.some((child) => holders.has(child))) {
      holders.add(element);
      continue;
    }
    const style = getComputedStyle(element);
    const own = (child) => (child.nodeType === Node.TEXT_NODE && style.visibility === "visible" ? child.data : "");
    const text = children.map((child) => texts.get(child) ?? own(child)).join("");
    const isInline = /^(inline|contents)$/.test(style.display) && !matches(element, "br");
    texts.set(element, isInline ? text : ` ${text} `);
    if (hasWords(fold(text), words) && isVisible(element)) {
      holders.add(element);
      found.push({ element, text: fold(text) });
    }
  }
  return found.reverse();
}

// candidates returns the elements that fit the target best, and how well.
function candidates(target, action) {
  let all = elements(read("documentElement"), isUndrawn);
  if (action === "option") {
    // While a menu shows its options, a link or a button with the same words is not meant.
    const options = all.filter((element) => matches(element, "[role=option]") && isVisible(element));
    if (options.length > 0) all = options.flatMap((option) => elements(option, isUndrawn));
    action = "click";
  }
  const words = fold(target);
  const selected = bySelector(all, target).filter((element) => isVisible(element) || action === "wait" && textOf(element, 1));
  // "Details" and "Menu" are words before they are tags.
  const isBare = /^[\p{L}\s]+$/u.test(target);
  if (action === "screenshot") return [selected.length > 0 ? fit.selector : fit.none, selected];
  if (selected.length > 0 && !isBare) return [fit.selector, selected];

  const suits = (element) => action !== "type" || matches(element, textFields);
  const named = all.filter((element) => suits(element) && isVisible(element) && isControl(element))
    .map((element) => ({ element, names: namesOf(element, action !== "click").map(fold) }));
  const withName = (test) => named.filter(({ names }) => names.some(test)).map(({ element }) => element);
  const exact = withName((name) => name === words);
  // "Search" often names both a field and its button.
  const preferred = exact.filter((element) => matches(element, action === "click" ? `:not(${textFields})` : `${fields}, [role=combobox]`));
  if (exact.length > 0) return [fit.name, preferred.length > 0 ? preferred : exact];

  const texts = action === "type" ? [] : byText(all, words);
  // A sentence that mentions the words is something to wait for, but not to press.
  const isPassive = action === "wait" || action === "scroll";
  return [
    [fit.text, texts.filter(({ text }) => text === words).map(({ element }) => element)],
    [fit.tagName, target === target.toLowerCase() ? selected : []],
    [fit.partOfName, withName((name) => hasWords(name, words))],
    [fit.partOfText, isPassive ? texts.map(({ element }) => element) : []],
  ].find(([, found]) => found.length > 0) ?? [fit.none, []];
}

// find gives a match, in locate.go.
methods.find = (target, action) => {
  const [score, found] = candidates(target, action);
  if (found.length === 0) return { score };
  // A wall's own "Accept" is meant, and not one behind it.
  const isReachable = (element) => !isDisabled(subjectOf(element)) && !coverOf(element);
  const best = found.find(isReachable) ?? found[0];
  // A component is named for the field inside it.
  const wanted = { type: textFields, select: "select" }[action];
  state.target = (wanted && elements(subjectOf(best), isUndrawn).find((inner) => matches(inner, wanted))) || best;
  return {
    score,
    reachable: isReachable(best),
    count: found.length,
    ambiguous: score === fit.partOfName && new Set(found.map(describe)).size > 1,
    description: describe(state.target),
    isSelect: matches(state.target, "select"),
  };
};

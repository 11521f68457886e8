// Finds the element that a target means, and keeps it in state.target for actions.js.

// How well an element fits, from worst to best. The same numbers are compared across frames.
const fit = { none: 0, partOfText: 1, partOfName: 2, tagName: 3, text: 4, name: 5, selector: 6 };

const pointerActions = ["click", "double_click", "hover", "drag"];
const fileFields = "input[type=file]";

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
    texts.set(element, isInline(element) && !matches(element, "br") ? text : ` ${text} `);
    if (hasWords(fold(text), words) && isVisible(element)) {
      holders.add(element);
      found.push({ element, text: fold(text) });
    }
  }
  return found.reverse();
}

// isPrintedAs reports whether a target is an element's entry in the list of controls, with or without its state.
function isPrintedAs(element, target) {
  const description = fold(describe(element));
  if (!target.startsWith(description) || !/^($| = | \(| near ")/.test(target.slice(description.length))) return false;
  const near = / near "(.*)"$/.exec(target.slice(description.length))?.[1];
  return !near || fold(contextOf(element, namesOf(element)[0])) === fold(near);
}

// candidates yields the sets of elements that fit the target, the best first, each with how well it fits.
function* candidates(target, action) {
  let all = elements(read("documentElement"), isUndrawn);
  if (action === "option") {
    // While a menu shows its options, a link or a button with the same words is not meant.
    const options = all.filter((element) => matches(element, "[role=option]") && isVisible(element));
    if (options.length > 0) all = options.flatMap((option) => elements(option, isUndrawn));
  }
  const isClick = pointerActions.includes(action) || action === "option";
  const words = fold(/^text "(.*)"/i.exec(target)?.[1] ?? target);
  const selected = bySelector(all, target).filter((element) => isVisible(element) || action === "wait" && textOf(element, 1));
  // "Details" and "Menu" are words before they are tags.
  const isBare = /^[\p{L}\s]+$/u.test(target);
  if (action === "screenshot" || !isBare) yield [fit.selector, selected];
  if (action === "screenshot") return;
  if (action === "upload") {
    // A file field is most often hidden behind a button.
    const inputs = wholeTree().all.filter((element) => matches(element, fileFields));
    yield [fit.selector, isBare ? [] : bySelector(inputs, target)];
    yield [fit.name, inputs.filter((input) => namesOf(input).map(fold).includes(words))];
  }

  const suits = (element) => action !== "type" || matches(element, textFields);
  const usable = all.filter((element) => suits(element) && isControl(element) && isVisible(element));
  if (/^[a-z]+ (["#]|[a-z-]+(\.|$))/.test(words)) yield [fit.name, usable.filter((element) => isPrintedAs(element, words))];
  const named = usable.map((element) => ({ element, names: namesOf(element, !isClick).map(fold) }));
  const withName = (test) => named.filter(({ names }) => names.some(test)).map(({ element }) => element);
  const exact = withName((name) => name === words);
  // "Search" often names both a field and its button.
  yield [fit.name, exact.filter((element) => matches(element, isClick ? `:not(${textFields})` : `${fields}, [role=combobox]`))];
  yield [fit.name, exact];

  const texts = action === "type" ? [] : byText(all, words);
  const wholeTexts = texts.filter(({ text }) => text === words).map(({ element }) => element);
  // A name may end in a shortcut or a count. That control is meant before a sentence that only mentions it.
  if (isClick && !wholeTexts.some((element) => closest(element, isControl))) {
    yield [fit.name, withName((name) => name.replace(/ ?(\([^()]*\)|\[[^[\]]*\])$/, "") === words)];
  }
  yield [fit.text, wholeTexts];
  if (target === target.toLowerCase()) yield [fit.tagName, selected];
  yield [fit.partOfName, withName((name) => hasWords(name, words))];
  // A sentence that mentions the words is something to wait for, but not to press.
  if (["wait", "scroll", "hover"].includes(action)) yield [fit.partOfText, texts.map(({ element }) => element)];
}

function bestCandidates({ target, action, ref, near }) {
  if (ref) {
    const element = byRef.get(ref)?.deref();
    return element?.isConnected && isVisible(element) ? [fit.selector, [element]] : [fit.none, []];
  }
  if (!target) {
    const found = action === "upload" ? wholeTree().all.filter((element) => matches(element, fileFields)) : [focusedElement()];
    return [fit.name, found.filter((element) => element && !matches(element, "html, body, iframe, frame"))];
  }
  const anchors = near && anchorsFor(near);
  for (let [score, found] of candidates(target, action)) {
    if (near) found = nearestTo(anchors, found, action);
    if (found.length > 0) return [score, found];
  }
  return [fit.none, []];
}

// find takes a search and gives a match, both in locate.go.
methods.find = (search) => {
  const [score, found] = bestCandidates(search);
  if (found.length === 0) return { score: fit.none };
  const isVague = score === fit.partOfName && new Set(found.map((element) => describe(element))).size > 1;
  const { preference, choices } = isVague ? { preference: 0, choices: found } : preferred(found, search.action);
  state.choices = choices;
  // A component is named for the field inside it.
  const wanted = { type: textFields, select: "select", upload: fileFields }[search.action];
  const subject = subjectOf(choices[0]);
  const inner = wanted && elements(subject, search.action === "upload" ? null : isUndrawn).find((element) => matches(element, wanted));
  state.target = search.action === "type" && enclosing(subject, editors) || inner || choices[0];
  return {
    score, preference, isVague, count: choices.length, description: describe(state.target),
    isSelect: matches(state.target, "select"), isFileField: matches(state.target, fileFields),
  };
};

// findHidden describes an element that the search would have found if it were on show, or gives "".
methods.findHidden = ({ target, ref, near, action }) => {
  const words = fold(/^[a-z]+ "(.*?)"/.exec(target)?.[1] ?? target);
  const namesIn = (element) => [element.textContent, ...namesOf(element)].map(fold);
  const { all } = wholeTree();
  const isMeant = (element) => matches(element, controls) && namesIn(element).includes(words);
  let found = ref ? [byRef.get(ref)?.deref()] : [...all.filter(isMeant), ...(/^[\p{L}\s]+$/u.test(target) ? [] : bySelector(all, target))];
  found = found.filter((element) => element?.isConnected && !isVisible(element));
  const [hidden] = near && !ref ? nearestTo(anchorsFor(near), found, action) : found;
  return hidden ? describe(hidden, namesOf(hidden)[0] ?? (matches(hidden, controls) ? squeeze(hidden.textContent) : "")) : "";
};

// Names a document's controls as a person would.
// Monaco, Ace and CodeMirror draw their own text, and take keys through a field that nobody sees.
const editors = ".monaco-editor, .ace_editor, .CodeMirror, .cm-editor";
const editorLines = ".view-lines, .ace_text-layer, .CodeMirror-code, .cm-content";
const fields = `input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false]), ${editors}`;
const buttonInputs = "input:is([type=submit], [type=button], [type=reset], [type=image])";
const textFields = `:is(${fields}):not(select, ${buttonInputs}, [type=checkbox], [type=radio], [type=file])`;
const controlRoles = ["button", "link", "checkbox", "radio", "switch", "tab", "option", "combobox", "textbox", "searchbox",
  "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem", "slider"];
const controls = `${fields}, a[href], button, summary, [onclick], [draggable=true], ${controlRoles.map((role) => `[role=${role}]`).join(", ")}`;
const maxNameLength = 80;

// fold makes words comparable, whatever their case, spacing, quotes and trailing marks.
function fold(text) {
  const plain = squeeze(text).normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  return plain.replace(/[\s:*.]+$/, "") || plain;
}

const shorten = (text) => (text.length > maxNameLength ? text.slice(0, maxNameLength) + "…" : text).toWellFormed();
const quote = (text) => `"${shorten(text)}"`;
const isDisabled = (element) => matches(element, ":disabled, [aria-disabled=true]");

// subjectOf gives the field that a label stands for, and any other element as it is.
const subjectOf = (element) => (element instanceof HTMLLabelElement && element.control) || element;

// A menu that a script draws keeps its value in a field that it hides from people.
const backingFields = ":is(select, input:not([type=checkbox], [type=radio]))[aria-hidden=true]";

// backingSelect finds the hidden select element just before a script's menu. The label stays with that one.
function backingSelect(menu) {
  const maxWrappers = 3;
  if (!matches(menu, "[role=combobox]")) return null;
  for (let node = menu, depth = 0; node && depth <= maxWrappers; node = node.parentElement, depth++) {
    const before = node.previousElementSibling;
    if (before instanceof HTMLSelectElement && matches(before, backingFields)) return before;
  }
  return null;
}

function isControl(element) {
  if (matches(element, controls)) {
    const isPartOfEditor = matches(element, `${fields}, [role=textbox]`) && enclosing(flatParent(element), editors);
    return !isPartOfEditor && !matches(element, backingFields);
  }
  // A styled checkbox is often hidden, and its label takes the clicks.
  if (subjectOf(element) !== element) return !isVisible(element.control) && !matches(element.control, backingFields);
  // Scripts make buttons of anything, and only the cursor shows it.
  const hasPointer = (node) => node && isElement(node) && getComputedStyle(node).cursor === "pointer";
  return hasPointer(element) && !hasPointer(flatParent(element)) && !elements(element).some((inner) => matches(inner, controls));
}

const wordsOf = (element) => textOf(element, 4 * maxNameLength, (inner) => isUndrawn(inner) || matches(inner, "select, textarea"));

function pictureName(element) {
  const picture = elements(element).find((inner) => matches(inner, "[alt], [aria-label], svg title"));
  return picture ? attributeOf(picture, "alt") ?? attributeOf(picture, "aria-label") ?? picture.textContent : "";
}

// namesOf lists what an element may be called, the best name first.
// The words before a field are only a guess at its name, and a click on them means those words.
function namesOf(element, withGuess = true) {
  const subject = subjectOf(element);
  const attribute = (name) => attributeOf(subject, name);
  if (matches(subject, editors)) return [attribute("aria-label"), wordsBefore(subject), "Editor", pictureName(subject)].map(squeeze).filter(Boolean);
  const labelledBy = squeeze(attribute("aria-labelledby")).split(" ").map((id) => subject.getRootNode().getElementById(id)?.textContent);
  const isField = matches(subject, fields);
  const isMenu = matches(subject, "[role=combobox]"); // Its words are its value.
  const host = subject.getRootNode().host;
  const { labels } = backingSelect(subject) ?? subject;
  return [
    ...[...(labels instanceof NodeList ? labels : [])].map((label) => wordsOf(label) || pictureName(label)),
    isField || isMenu ? "" : wordsOf(element),
    attribute("aria-label"),
    labelledBy.join(" "),
    matches(subject, buttonInputs) ? subject.value || attribute("alt") || subject.type : "",
    attribute("placeholder"),
    attribute("title"),
    isMenu ? wordsOf(element) : "",
    pictureName(element),
    isField ? host?.getAttribute("label") ?? host?.getAttribute("aria-label") : "",
    isField && withGuess && !subject.labels?.length ? wordsBefore(subject) : "",
    matches(subject, "input[type=search], [role=searchbox]") ? "Search" : "",
    isField ? attribute("name") : "",
  ].map(squeeze).filter(Boolean);
}

// wordsBefore finds the caption of a field that has no label: the short text just before it, or before its cell.
function wordsBefore(field) {
  for (const start of [field, field.parentNode]) {
    for (let node = start.previousSibling; node; node = node.previousSibling) {
      if (elements(node, isUndrawn).some((inner) => matches(inner, controls))) return "";
      const text = textOf(node, maxNameLength);
      if (text) return text.length < maxNameLength ? text : "";
    }
  }
  return "";
}

function kindOf(element) {
  if (matches(element, buttonInputs)) return "button";
  if (matches(element, editors)) return "editor";
  if (matches(element, "select")) return "select";
  if (matches(element, "input:is([type=checkbox], [type=radio], [type=password], [type=file], [type=date], [type=time], [type=range])")) return element.type;
  if (matches(element, textFields)) return "field";
  if (controlRoles.includes(attributeOf(element, "role"))) return attributeOf(element, "role");
  if (matches(element, "a[href]")) return "link";
  return isControl(element) ? "button" : "text";
}

function selectorFor(element) {
  const id = attributeOf(element, "id");
  if (id) return shorten("#" + CSS.escape(id));
  return shorten(element.localName + [...element.classList].slice(0, 2).map((name) => "." + CSS.escape(name)).join(""));
}

// describe gives an element's kind and name, or a selector for one that has no name.
function describe(element, name = namesOf(element)[0]) {
  return `${kindOf(subjectOf(element))} ${name ? quote(name) : selectorFor(element)}`;
}

function optionsOf(select) {
  const maxOptions = 12;
  const labels = [...select.options].filter((option) => !option.disabled).map((option) => shorten(squeeze(option.label)));
  const more = labels.length > maxOptions ? ` and ${labels.length - maxOptions} more` : "";
  return labels.slice(0, maxOptions).join(" | ") + more;
}

function valueOf(field) {
  if (matches(field, "input, textarea")) return squeeze(field.value);
  return wordsOf(matches(field, editors) ? field.querySelector(editorLines) : field);
}

function stateOf(element) {
  let text = "";
  if (matches(element, "select")) text = ` = ${quote(element.selectedOptions[0]?.label ?? "")} of ${optionsOf(element)}`;
  else if (matches(element, "[type=password]")) text = element.value ? " (filled)" : "";
  else if (matches(element, "[type=file]")) text = element.files?.length ? ` = ${quote(element.files[0].name)}` : "";
  else if (matches(element, textFields)) text = valueOf(element) && ` = ${quote(valueOf(element))}`;
  else if (matches(element, "[role=combobox]") && wordsOf(element) && wordsOf(element) !== namesOf(element)[0]) text = ` = ${quote(wordsOf(element))}`;
  else if (matches(element, ":checked, [aria-checked=true], [aria-selected=true]")) text = " (checked)";
  return isDisabled(element) ? text + " (disabled)" : text;
}

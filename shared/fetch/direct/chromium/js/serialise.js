// Writes the flat tree as HTML. The result is domSnapshot in read.go.

// Inside another document, these would be taken for parts of the outer page.
const renamedInFrames = new Set(["body", "frameset", "main"]);

function shallowCopy(inert, element, options) {
  let name = element.localName;
  if (name === "frame") name = "iframe";
  else if (options.embedded && renamedInFrames.has(name)) name = "div";
  else if (name === "frameset") name = element === read("body") ? "body" : "div";

  const copy = name === element.localName ? inert.importNode(element, name === "template") : inert.createElement(name);
  if (name === "iframe" && element.src) copy.setAttribute("src", element.src);
  if (matches(element, "input:is([type=checkbox], [type=radio])")) copy.toggleAttribute("checked", element.checked);
  else if (matches(element, "input[type=password]")) copy.removeAttribute("value");
  else if (name === "input" && matches(element, textFields) && element.value !== element.defaultValue) copy.setAttribute("value", element.value);
  if (name === "textarea") copy.textContent = element.value;
  if (name === "option") copy.toggleAttribute("selected", element.selected);
  if (options.embedded) {
    if (attributeOf(copy, "role") === "main") copy.removeAttribute("role");
    for (const attribute of ["href", "src"].filter((attribute) => /^[^#]/.test(attributeOf(copy, attribute) ?? ""))) {
      const address = URL.parse(attributeOf(copy, attribute), element.baseURI);
      if (address) copy.setAttribute(attribute, address.href);
    }
  }
  return copy;
}

// flatCopy builds the flat tree in a document that loads and runs nothing.
// After each listed frame it leaves a comment, which Go replaces with the frame's content.
function flatCopy(root, options) {
  const inert = read("implementation").createHTMLDocument("");
  const holder = inert.createElement("div");
  const stack = [[root, holder, options.markLooks && pageLook()]];
  while (stack.length > 0) {
    let [node, parent, look] = stack.pop();
    if (!isElement(node)) {
      parent.appendChild(inert.importNode(node));
      continue;
    }
    // These styles and scripts belong to a scope that the copy does not have.
    const isScoped = options.embedded || node.getRootNode() !== document;
    if (isScoped && matches(node, "style, link, script:not([type*=json], [type*=math])")) continue;
    // A browser that runs scripts has only text in there.
    if (options.markLooks && matches(node, "noscript")) continue;

    const copy = node instanceof HTMLSlotElement ? parent : parent.appendChild(shallowCopy(inert, node, options));
    if (copy !== parent && options.markLooks) {
      let words = "";
      if (look && !matches(node, `${wordless}, option, optgroup`)) [words, look] = lookOf(node, look);
      // The root's attribute says that the page was drawn, and the page's own would be a forgery.
      if (words || node === root) Element.prototype.setAttribute.call(copy, "data-drawn", words);
      else Element.prototype.removeAttribute.call(copy, "data-drawn");
      if (matches(node, "head, svg, math")) look = null;
    }
    const frame = state.frames.indexOf(node);
    if (frame >= 0) parent.appendChild(inert.createComment(options.marker + frame));
    const children = node instanceof HTMLTextAreaElement ? [] : flatChildren(node);
    for (let i = children.length - 1; i >= 0; i--) stack.push([children[i], copy, look]);
  }
  return holder.innerHTML;
}

function documentHTML(options) {
  const root = read("documentElement");
  if (!root) return "";
  const doctype = read("doctype") ? new XMLSerializer().serializeToString(read("doctype")) : "";
  const isFlat = state.frames.length === 0 && !options.markLooks && !elements(root).some(shadowOf);
  return doctype + (isFlat ? root.outerHTML : flatCopy(root, options));
}

function frameHTML(options) {
  const body = read("body");
  const isErrorPage = location.protocol === "chrome-error:";
  const hasContent = body && (state.frames.length > 0 || textOf(body, 1) !== "");
  return hasContent && !isErrorPage ? flatCopy(body, options) : "";
}

methods.serialise = (options) => {
  const html = options.embedded ? frameHTML(options) : documentHTML(options);
  const size = sizeOf(html, options.maxBytes), mostAtOnce = 256 << 10;
  if (size > options.maxBytes) return { tooLarge: true };
  state.html = html;
  return size > mostAtOnce ? { url: location.href, held: size } : { url: location.href, html: methods.takeHTML() };
};

methods.takeHTML = () => {
  const { html } = state;
  state.html = "";
  return html.toWellFormed();
};

// Says how each element is drawn, in the words that the converter's style package reads from data-drawn.
// This only reports. Which hidden things still count as shown, such as tabs and labels, is decided there.

const whiteSpaces = { pre: "spaces", "pre-wrap": "lines", "break-spaces": "lines", "pre-line": "lines" };

const inlineByDefault = "span, a, b, i, em, strong, small, label, time, code, cite";

// pageLook is what the root inherits.
const pageLook = () => ({ ink: "inked", space: "collapsed", background: [255, 255, 255, 1], isLaidOut: true, shared: { checks: 0 } });

// lookOf returns an element's words, and what its children inherit. Inherited words are given only where they change.
function lookOf(element, outer) {
  const style = getComputedStyle(element);
  const { display } = style;
  const look = { ...outer, isLaidOut: outer.isLaidOut && display !== "none" };
  const words = [];
  if (display === "none") words.push("none");
  else if (look.isLaidOut && display !== "contents") words.push(boxHiding(element, style));
  if (/flex|grid/.test(display)) words.push("row");
  else if (display === "block" && matches(element, inlineByDefault) && !/absolute|fixed/.test(style.position) && style.float === "none") words.push("block");

  const background = colourOf(style.backgroundColor);
  if (style.backgroundImage !== "none" || style.colorScheme === "dark" || !background || (background[3] > 0 && background[3] < 0.95)) look.background = null;
  else if (background[3] > 0) look.background = background;
  look.isOutlined = outer.isOutlined || style.backgroundClip === "text";
  look.ink = inkOf(element, style, look);
  look.space = whiteSpaces[style.whiteSpace] ?? "collapsed";
  if (look.space === "lines" && /mono|courier/i.test(style.fontFamily)) look.space = "spaces";
  if (look.ink !== outer.ink) words.push(look.ink);
  if (look.space !== outer.space) words.push(look.space);
  return [words.filter(Boolean).join(" "), look];
}

// boxHiding names the way in which a box that is laid out shows nothing, if there is one.
function boxHiding(element, style) {
  const floats = style.position === "absolute" || style.position === "fixed";
  const isTransformed = style.transform !== "none" || style.scale !== "none" || style.translate !== "none";
  const moves = () => style.animationName !== "none" || style.willChange !== "auto" || /[1-9]/.test(style.transitionDuration);
  const isClear = Number(style.opacity) < 0.05 || /opacity\(0(\.0[0-4]\d*)?\)/.test(style.filter);
  // A box in the flow that also moves is about to fade in. One that floats above the page is a tip or a toast.
  if (isClear && (floats || !(isTransformed || moves()))) return "clear";
  if (style.contentVisibility === "hidden" && !matches(element, "[hidden=until-found]")) return "none";
  const isClipped = (floats && /^rect\(([01]px,? ?){4}\)$/.test(style.clip)) || /^(inset\(([5-9]\d|100)%|circle\(0)/.test(style.clipPath);
  if ((isClipped && (floats || !moves())) || parseFloat(style.textIndent) <= -900) return isClipped ? "clipped" : "away";

  const clips = /hidden|clip/.test(style.overflow);
  const isMoved = style.position !== "static" || isTransformed || parseFloat(style.marginLeft) < 0 || parseFloat(style.marginTop) < 0;
  if (!clips && !isMoved) return "";
  const box = Element.prototype.getBoundingClientRect.call(element);
  if ((clips || isTransformed) && (box.width <= 1 || box.height <= 1) && style.display !== "inline") {
    if (clips && floats) return "clipped";
    if (!isTransformed && style.position === "static" && holdsOnlyEscapes(element)) return "";
    if (!moves() && (clips || box.width + box.height <= 2)) return "flat";
  }
  return isMoved && isOutOfReach(element, box) && !(isTransformed && moves()) ? "away" : "";
}

// holdsOnlyEscapes reports whether all of a box's text is placed against something outside it, and so is not clipped.
function holdsOnlyEscapes(element) {
  const escapes = (inner) => {
    const { position } = getComputedStyle(inner);
    return inner !== element && /absolute|fixed/.test(position) && !isInside(inner.offsetParent, element);
  };
  return textOf(element, 1, (inner) => isUndrawn(inner) || escapes(inner)) === "" && textOf(element, 1) !== "";
}

// isOutOfReach reports whether a box lies far outside the page, where no scrolling leads.
function isOutOfReach(element, box) {
  const margin = 300, farRight = 4 * innerWidth;
  let left = box.right + scrollX, top = box.bottom + scrollY;
  if (left > -margin && top > -margin && box.left < farRight) return false;
  for (let outer = flatParent(element); outer && outer !== read("scrollingElement") && isElement(outer); outer = flatParent(outer)) {
    // What moves with its parent, as the slides of a carousel do, is judged with it.
    if (outer.scrollLeft || outer.scrollWidth > farRight / 2 && outer !== read("body") && box.left > 0) return false;
    if (getComputedStyle(outer).transform !== "none") return false;
    top += outer.scrollTop;
  }
  return left <= -margin || top <= -margin || box.left >= farRight;
}

function inkOf(element, style, look) {
  if (style.visibility !== "visible") return "invisible";
  if (parseFloat(style.fontSize) <= 2) return "tiny";
  const ink = colourOf(style.webkitTextFillColor);
  const isClear = ink && ink[3] < 0.05;
  const blends = ink && look.background && [0, 1, 2].every((i) => Math.abs(ink[i] - look.background[i]) < 12);
  if (!isClear && !blends) return "inked";
  if (look.isOutlined || style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0 || style.mixBlendMode !== "normal") return "inked";
  if (isClear) return "blended";
  const hasText = [...childrenOf(element)].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
  if (!hasText) return look.ink;
  return look.isLaidOut && !hasBackdrop(element, look.shared) ? "blended" : "inked";
}

// colourOf gives red, green, blue and opacity, or null for a colour in another space.
function colourOf(text) {
  const parts = text.startsWith("rgb") ? text.match(/[\d.]+/g).map(Number) : null;
  return parts && [...parts, 1];
}

// hasBackdrop reports whether a picture or a box other than an element's own ancestors may lie behind it.
function hasBackdrop(element, shared) {
  const isPainted = (style) => style.backgroundImage !== "none" || colourOf(style.backgroundColor)?.[3] !== 0;
  if (!shared.backdrops) {
    shared.backdrops = elements(read("body"), isUndrawn)
      .filter((other) => matches(other, "img, video, canvas, svg, iframe") || isPainted(getComputedStyle(other)))
      .map((other) => [other, Element.prototype.getBoundingClientRect.call(other)]);
  }
  const mostChecks = 2_000_000;
  if ((shared.checks += shared.backdrops.length) > mostChecks) return true;
  const ancestors = new Set();
  for (let outer = element; outer && isElement(outer); outer = flatParent(outer)) {
    ancestors.add(outer);
    const drawnParts = ["::before", "::after"].map((part) => getComputedStyle(outer, part));
    if (drawnParts.some((part) => part.content !== "none" && part.position !== "static" && isPainted(part))) return true;
  }
  const box = Element.prototype.getBoundingClientRect.call(element);
  const x = (box.left + box.right) / 2, y = (box.top + box.bottom) / 2;
  return shared.backdrops.some(([other, at]) =>
    at.left <= x && x <= at.right && at.top <= y && y <= at.bottom && !ancestors.has(other) && !Node.prototype.contains.call(element, other));
}

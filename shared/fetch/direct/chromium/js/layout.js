// Measures and arranges the page for screenshot.go.

// measure gives a layout, in screenshot.go.
methods.measure = () => {
  const page = read("scrollingElement") ?? read("documentElement");
  const pane = mainScroller();
  const isMainPane = pane !== page && pane.clientWidth * pane.clientHeight > (innerWidth * innerHeight) / 3;
  const paneOverflow = isMainPane ? overflowOf(pane) : 0;
  return { scrollX, scrollY, width: page.scrollWidth, height: page.scrollHeight, viewportHeight: innerHeight, paneOverflow };
};

// pinHeights keeps the parts that are sized by the viewport as they are, for when that is made taller.
methods.pinHeights = () => {
  const heights = elements(read("body"), isUndrawn).slice(1).map((element) => [element, element.offsetHeight]);
  for (const [element] of heights.filter(([, height]) => height > innerHeight / 4 && height <= innerHeight)) {
    const { height: own } = getComputedStyle(element);
    element.style.minHeight = element.style.maxHeight = own;
  }
};

methods.scrollTo = (top) => {
  scrollTo({ top, behavior: "instant" });
};

methods.targetBox = () => {
  reveal(state.target);
  const { x, y, width, height } = state.target.getBoundingClientRect();
  return { x, y, width, height };
};

// isLoadingPictures reports whether a font or an image in the top of the page is still on its way.
methods.isLoadingPictures = (height) => read("fonts").status === "loading" || elements(read("body"), isUndrawn).some((element) => {
  if (!matches(element, "img") || element.complete) return false;
  const box = element.getBoundingClientRect();
  return box.bottom >= 0 && box.top <= height && box.left < innerWidth;
});

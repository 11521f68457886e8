// Runs in the page's own world, the only one that sees its timers. observer.js asks through an
// event whether a short one is pending, so the page gains no global.
(() => {
  if (window !== top) return;
  const maxDelayMillis = 1500;
  const pending = new Set();

  const watch = (name, apply) => { window[name] = new Proxy(window[name], { apply }); };
  const later = setTimeout.bind(window);

  watch("setTimeout", (set, self, args) => {
    const id = Reflect.apply(set, self, args);
    if (!(args[1] > maxDelayMillis)) {
      pending.add(id);
      later(() => pending.delete(id), args[1]);
    }
    return id;
  });
  watch("setInterval", (set, self, args) => {
    const id = Reflect.apply(set, self, args);
    if (!(args[1] > maxDelayMillis)) pending.add(id);
    return id;
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    watch(name, (clear, self, args) => {
      pending.delete(args[0]);
      return Reflect.apply(clear, self, args);
    });
  }

  performance.addEventListener("timerdue", (question) => {
    if (pending.size > 0) question.preventDefault();
  });
})();

// Runs in the page's own world, the only one that sees its timers and workers. The other scripts
// ask about them through events, so the page gains no global.
(() => {
  const soonMillis = 1500;
  const laterMillis = 10000;
  const delays = new Map(); // of the pending timers, by id
  let hasChannel = false; // to a worker or a server, which may speak at any time
  // Timers that were pending before a step are not its work, and nor are those that they set.
  let inForgottenTimer = false;

  const watch = (name, traps) => { window[name] = new Proxy(window[name], traps); };
  const later = setTimeout.bind(window);
  const remember = (id, delay) => {
    if (!inForgottenTimer && !(delay > laterMillis)) delays.set(id, Number(delay) || 0);
  };

  watch("setTimeout", {
    apply(set, self, args) {
      const [handler, delay] = args;
      if (typeof handler === "function") {
        args[0] = function (...values) {
          inForgottenTimer = !delays.has(id);
          return Reflect.apply(handler, this, values);
        };
      }
      const id = Reflect.apply(set, self, args);
      // This runs right after the handler and the promises that it settles.
      later(() => { inForgottenTimer = false; delays.delete(id); }, delay);
      remember(id, delay);
      return id;
    },
  });
  watch("setInterval", {
    apply(set, self, args) {
      const id = Reflect.apply(set, self, args);
      remember(id, args[1]);
      return id;
    },
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    watch(name, {
      apply(clear, self, args) {
        delays.delete(args[0]);
        return Reflect.apply(clear, self, args);
      },
    });
  }
  for (const name of ["Worker", "WebSocket", "EventSource"]) {
    watch(name, {
      construct(type, args, subtype) {
        hasChannel = true;
        return Reflect.construct(type, args, subtype);
      },
    });
  }

  let hasClosedRoots = false;
  const attached = new Event("shadowattached");
  for (const [owner, name] of [[Element, "attachShadow"], [Element, "setHTMLUnsafe"], [ShadowRoot, "setHTMLUnsafe"]]) {
    if (!owner.prototype[name]) continue;
    owner.prototype[name] = new Proxy(owner.prototype[name], {
      apply(attach, self, args) {
        hasClosedRoots ||= args[0]?.mode !== "open";
        performance.dispatchEvent(attached);
        return Reflect.apply(attach, self, args);
      },
    });
  }

  const answer = (name, isTrue) => performance.addEventListener(name, (question) => {
    if (isTrue()) question.preventDefault();
  });
  answer("runsscripts", () => true);
  answer("closedroots", () => hasClosedRoots);
  answer("timerdue", () => [...delays.values()].some((delay) => delay <= soonMillis));
  answer("workpending", () => delays.size > 0 || hasChannel);
  performance.addEventListener("forgetwork", () => {
    delays.clear();
    hasChannel = false;
  });

  // Between a session's calls the page is frozen, which also hides it. A page that heard would close its menus.
  let isAway = false;
  let keptFocus = null;
  performance.addEventListener("freezing", () => {
    isAway = true;
    keptFocus = document.activeElement;
  });
  for (const name of ["blur", "focusout", "freeze", "resume", "visibilitychange"]) {
    addEventListener(name, (event) => {
      if (isAway) event.stopImmediatePropagation();
      if (name === "visibilitychange" && !document.hidden) isAway = false;
      if (name === "focusout" && !isAway) keptFocus = null;
    }, true);
  }
  for (const name of ["focus", "focusin"]) {
    addEventListener(name, (event) => {
      if (keptFocus && (event.target === keptFocus || event.target === window)) event.stopImmediatePropagation();
    }, true);
  }
})();

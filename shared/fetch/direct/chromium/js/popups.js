// Runs in the page's own world. A new window loads before Go can attach to it, and its response and
// its dialogs would be missed. So it is opened empty, and gets its address once it is watched.
(() => {
  const maxWaitMillis = 10000;
  const later = setTimeout.bind(window);
  const withoutOpener = /\bno(opener|referrer)\b(=\w*)?/gi;

  window.open = new Proxy(window.open, {
    apply(open, self, args) {
      const [url, name, features] = args;
      const address = url ? URL.parse?.(url, document.baseURI) : null;
      const isNew = !name || name === "_blank" || !String(name).startsWith("_") && !(name in window);
      // The headless shell has no popup blocker.
      if (isNew && !navigator.userActivation.isActive) return null;
      if (!isNew || !/^https?:$/.test(address?.protocol)) return Reflect.apply(open, self, args);

      const keptFeatures = String(features ?? "").replace(withoutOpener, "");
      const popup = Reflect.apply(open, self, ["", name, keptFeatures]);
      if (!popup) return null;
      let isLoading = false;
      const load = () => {
        if (!isLoading) popup.location = address.href;
        isLoading = true;
      };
      const hasOpener = keptFeatures === String(features ?? "");
      try {
        if (popup.location.href !== "about:blank") load();
        popup.performance.addEventListener("watched", load);
        if (!hasOpener) popup.opener = null;
        later(load, maxWaitMillis);
      } catch {
        load(); // The name was that of a window from another origin.
      }
      return hasOpener ? popup : null;
    },
  });
})();

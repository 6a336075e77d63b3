// What every page's script uses. Users' text only ever enters a page as text nodes.

const byId = (id) => document.getElementById(id);
const count = (n) => n.toLocaleString("en");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// matcher returns a test of whether a text holds every word of a search.
function matcher(search) {
  const words = search.toLowerCase().split(/\s+/);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

// The address holds what is shown, as in "#query=p99&search=checkout", so that
// it can be reloaded or sent, and Back returns to what was shown before.
const address = {
  gesture: null,

  // follow calls show with the address's fields, now and whenever the browser changes them.
  follow(show) {
    const read = () => {
      this.gesture = null;
      show(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
    };
    addEventListener("popstate", read);
    read();
  },

  // record adds a step to the history. The steps of one gesture, such as the
  // letters of a search, make one step together.
  record(fields, gesture = null) {
    const hash = `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
    if (hash === (location.hash || "#")) return;
    const continued = gesture !== null && gesture === this.gesture;
    history[continued ? "replaceState" : "pushState"](null, "", hash);
    this.gesture = gesture;
  },
};

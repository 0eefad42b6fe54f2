// The reader's place: the tab, the filters, the game and the ply. It is kept in the address, after the #, so that it
// survives a reload and can be sent on. Each choice of tab, filter or game is a step for the browser's Back.

const tabs = [...document.querySelectorAll("[role=tab]")];
const sections = [...document.querySelectorAll("section")];
/** @type {Map<Element, Viewer>} Each is built when it is first shown. */
const viewers = new Map();
/** @type {Place} */
let place = {};
/** @type {Viewer|undefined} */
let viewer;

/** @returns {string} */
function address() {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value != null))}`;
}

/** @param {Place} to */
function show(to) {
  place = to;
  // The last board is usually the largest, and so the most telling.
  const section = sections[tabs.findIndex((tab) => tab.textContent === place.tab)] ?? sections.at(-1);
  tabs.forEach((tab, index) => {
    sections[index].hidden = sections[index] !== section;
    tab.setAttribute("aria-selected", String(!sections[index].hidden));
    tab.tabIndex = sections[index].hidden ? -1 : 0;
  });
  const root = section?.querySelector(".viewer");
  if (root && !viewers.has(root)) viewers.set(root, new Viewer(root));
  viewer = viewers.get(root);
  viewer?.show(place);
}

/** @param {Place} to */
function visit(to) {
  show(to);
  history.pushState(null, "", address());
}

/** Writes the place over the present address. Browsers refuse that if it is done many times a second. */
function remember() {
  if (address() !== (location.hash || "#")) history.replaceState(null, "", address());
}

function followAddress() {
  show(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", ({ detail: clicks }) => {
    if (sections[index].hidden) visit({ tab: tab.textContent });
    // After a click the arrow keys are for the game. From the keyboard they go on moving between the tabs.
    if (clicks && viewer) tab.blur();
  });
  tab.addEventListener("keydown", (event) => {
    const to = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    tabs.at(to).focus();
    tabs.at(to).click();
  });
});

addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const isTaken = event.defaultPrevented || event.target.matches(".scroll");
  if (!step || !viewer?.game || isTaken || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  viewer.stepTo(viewer.ply + step, event.repeat);
});
addEventListener("keyup", remember);
addEventListener("hashchange", followAddress);
followAddress();
if (place.game || place.agent) viewer?.root.scrollIntoView();

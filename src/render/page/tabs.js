"use strict";
// Shows one board at a time. The arrow keys, Home and End move between the tabs.

const tabs = [...document.querySelectorAll("[role=tab]")];

/** @param {HTMLElement} chosen */
function selectTab(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", String(tab === chosen));
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => selectTab(tab));
  tab.addEventListener("keydown", (event) => {
    const to = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    selectTab(tabs.at(to));
    tabs.at(to).focus();
  });
});
// The last board is usually the largest, and so the most telling.
if (tabs.length) selectTab(tabs.find((tab) => location.hash === `#${tab.getAttribute("aria-controls")}`) ?? tabs.at(-1));

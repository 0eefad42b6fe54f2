"use strict";
// Builds a board for stepping through each section's sample games. Names only ever become text
// nodes, so nothing in them can be taken for markup.

const SVG = "http://www.w3.org/2000/svg";

/** @param {Element} parent @param {string} tag @param {Object<string, string|number>} attributes @param {string} text */
function add(parent, tag, attributes = {}, text = "") {
  const inSvg = tag === "svg" || parent.namespaceURI === SVG;
  const child = inSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

/** @param {number} col @returns {string} */
function columnName(col) {
  return (col < 26 ? "" : "a") + String.fromCharCode(97 + (col % 26));
}

/** @param {Element} parent @param {number} rows @param {number} cols @returns {Element} the layer for stones */
function drawBoard(parent, rows, cols) {
  const width = Math.min(56, 520 / (Math.max(rows, cols) + 1)) * (cols + 1);
  const board = add(parent, "svg", { viewBox: `-1 -1 ${cols + 1.1} ${rows + 1.1}`, width, role: "img", "aria-label": "The board" });
  for (let col = 0; col < cols; col++) add(board, "text", { x: col + 0.5, y: -0.4 }, columnName(col));
  for (let row = 0; row < rows; row++) {
    add(board, "text", { x: -0.5, y: row + 0.5 }, String(row + 1));
    for (let col = 0; col < cols; col++) add(board, "rect", { class: "square", x: col, y: row, width: 1, height: 1 });
  }
  return add(board, "g");
}

/** @param {{moves: number[][], opening: number, result: string, reason: string}} game @param {number} ply @returns {string} */
function caption(game, ply) {
  let text = `Ply ${ply} of ${game.moves.length}`;
  if (ply > 0) {
    const [row, col] = game.moves[ply - 1];
    text += `: ${ply % 2 ? "black" : "white"} ${columnName(col)}${row + 1}${ply <= game.opening ? " (opening)" : ""}`;
  }
  if (ply < game.moves.length) return text;
  return `${text}. ${game.result === "draw" ? "Drawn" : `Won by ${game.result}`} (${game.reason}).`;
}

/** @param {HTMLElement} viewer */
function build(viewer) {
  const { rows, cols, games } = JSON.parse(viewer.dataset.games);
  const menu = add(viewer, "select", { "aria-label": "Game" });
  for (const game of games) add(menu, "option", {}, `${game.black} (black) v ${game.white} (white), game ${game.game}`);
  const stones = drawBoard(viewer, rows, cols);
  const steps = [["First", -Infinity], ["Back", -1], ["Next", 1], ["Last", Infinity]];
  const buttons = steps.map(([label]) => add(viewer, "button", { type: "button" }, label));
  const slider = add(viewer, "input", { type: "range", min: 0, "aria-label": "Ply" });
  const status = add(viewer, "p", { "aria-live": "polite" });

  /** @param {number} wanted */
  function show(wanted) {
    const game = games[menu.selectedIndex];
    const ply = Math.max(0, Math.min(game.moves.length, wanted));
    slider.max = game.moves.length;
    slider.value = ply;
    stones.replaceChildren();
    game.moves.slice(0, ply).forEach(([row, col], i) => {
      const [own, other] = i % 2 ? ["white", "black"] : ["black", "white"];
      add(stones, "circle", { class: `stone ${own}${i === ply - 1 ? " last" : ""}`, cx: col + 0.5, cy: row + 0.5, r: 0.42 });
      add(stones, "text", { class: other, x: col + 0.5, y: row + 0.5 }, String(i + 1));
    });
    status.textContent = caption(game, ply);
  }

  buttons.forEach((button, i) => button.addEventListener("click", () => show(Number(slider.value) + steps[i][1])));
  slider.addEventListener("input", () => show(Number(slider.value)));
  menu.addEventListener("change", () => show(Infinity));
  show(Infinity);
}

document.querySelectorAll(".viewer").forEach(build);

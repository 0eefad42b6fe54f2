// Builds a board for stepping through each section's games. Names and comments only ever become text nodes, so nothing
// in them can be taken for markup.

/**
 * @typedef {{name: string, text: string, better: ?string}} Mark
 * @typedef {{by: string, side: string, points: number[][]}} Graph
 * @typedef {{number: number, players: number[], moves: string, opening: number, winner: ?number, ending: string,
 *   why: ?string, said: Object<string, string>, graphs: Graph[], marks?: Object<string, Mark>, turn?: ?number}} Game
 */

const SVG = "http://www.w3.org/2000/svg";
const SIDES = ["black", "white"];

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

/** @param {string} cell such as h8 @returns {{cx: number, cy: number}} */
function centre(cell) {
  const [, letters, row] = cell.match(/([a-z]*)(\d*)/);
  return { cx: 26 * (letters.length - 1) + letters.charCodeAt(letters.length - 1) - 96.5, cy: row - 0.5 };
}

/** @param {Element} parent @param {{rows: number, cols: number, drops: boolean}} rules @returns {Element} the layer for stones */
function drawBoard(parent, { rows, cols, drops }) {
  const width = Math.min(56, 460 / (Math.max(rows, cols) + 1)) * (cols + 1);
  const board = add(parent, "svg", { class: "board", viewBox: `-1 -1 ${cols + 1.1} ${rows + 1.1}`, width, role: "img", "aria-label": "The board" });
  if (drops) add(board, "rect", { class: "rack", x: -0.05, y: -0.05, width: cols + 0.1, height: rows + 0.1, rx: 0.15 });
  for (let col = 0; col < cols; col++) add(board, "text", { x: col + 0.5, y: -0.4 }, columnName(col));
  for (let row = 0; row < rows; row++) {
    add(board, "text", { x: -0.5, y: row + 0.5 }, String(row + 1));
    for (let col = 0; col < cols; col++) {
      if (drops) add(board, "circle", { class: "square", cx: col + 0.5, cy: row + 0.5, r: 0.42 });
      else add(board, "rect", { class: "square", x: col, y: row, width: 1, height: 1 });
    }
  }
  return add(board, "g");
}

/** @param {Element} layer @param {string[]} moves @param {?string} better */
function drawStones(layer, moves, better) {
  layer.replaceChildren();
  moves.forEach((cell, i) => {
    const at = centre(cell);
    add(layer, "circle", { class: `stone ${SIDES[i % 2]}${i === moves.length - 1 ? " last" : ""}`, ...at, r: 0.42 });
    add(layer, "text", { class: SIDES[1 - (i % 2)], x: at.cx, y: at.cy }, String(i + 1));
  });
  if (better) add(layer, "circle", { class: "better", ...centre(better), r: 0.36 });
}

/** Black's expected score, ply by ply. @param {Element} holder @param {Game} game @param {number} plies @param {number} ply */
function drawGraph(holder, game, plies, ply) {
  holder.replaceChildren();
  if (!game.graphs.length) return;
  const graph = add(holder, "svg", { viewBox: "-40 -8 368 116", role: "img", "aria-label": "Black's expected score" });
  const x = (at) => (320 * at) / Math.max(plies, 1);
  for (const score of [0, 50, 100]) {
    add(graph, "line", { class: "rule", x1: 0, x2: 320, y1: 100 - score, y2: 100 - score });
    add(graph, "text", { x: -6, y: 100 - score }, `${score}%`);
  }
  add(graph, "line", { class: "now", x1: x(ply), x2: x(ply), y1: 0, y2: 100 });
  const key = add(holder, "p", { class: "note" }, "Black's expected score, according to ");
  game.graphs.forEach(({ by, side, points }, i) => {
    add(graph, "polyline", { class: `by-${side}`, points: points.map(([at, score]) => `${x(at)},${100 - score}`).join(" ") });
    for (const [at, score] of points.filter(([at]) => game.marks?.[at])) {
      add(graph, "circle", { class: game.marks[at].name, cx: x(at), cy: 100 - score, r: at === game.turn ? 5 : 3 });
    }
    key.append(i ? " and " : "");
    add(key, "span", { class: `by-${side}` }, by);
  });
}

/** @param {Game} game @param {string[]} moves @param {number} ply @param {string[]} names @returns {string[]} */
function caption(game, moves, ply, names) {
  const mover = `${names[game.players[(ply + 1) % 2]]} (${SIDES[(ply + 1) % 2]})`;
  const played = ply <= game.opening ? `${SIDES[(ply + 1) % 2]} ${moves[ply - 1]} (opening)` : `${mover} plays ${moves[ply - 1]}`;
  return [
    `Ply ${ply} of ${moves.length}${ply ? `: ${played}` : ""}.${ply === moves.length ? ` The end: ${game.ending}.` : ""}`,
    game.marks?.[ply] && `${ply === game.turn ? "This lost the game. " : ""}Marked as ${game.marks[ply].text}`,
    game.said[ply],
  ].filter(Boolean);
}

/** @param {Element} parent @param {string} label @param {string[]} options @returns {HTMLSelectElement} */
function addMenu(parent, label, options) {
  const menu = add(add(parent, "label", {}, label), "select", { "aria-label": label });
  for (const option of options) add(menu, "option", {}, option);
  return menu;
}

/** @param {HTMLElement} viewer */
function build(viewer) {
  const data = JSON.parse(viewer.dataset.games);
  const { names } = data;
  const filters = add(viewer, "div", { class: "filters" });
  const agent = addMenu(filters, "Agent", ["any", ...names]);
  const opponent = addMenu(filters, "Against", ["any", ...names]);
  const result = addMenu(filters, "Result", ["any", "wins", "draws", "losses"]);
  const menu = addMenu(filters, "Game", []);
  const stage = add(viewer, "div", { class: "row" });
  const stones = drawBoard(stage, data);
  const side = add(stage, "div", { class: "controls" });
  const steps = { First: () => 0, Back: (ply) => ply - 1, Next: (ply) => ply + 1, Last: () => Infinity, "Turning point": (_, game) => game.turn };
  const buttons = Object.keys(steps).map((label) => add(side, "button", { type: "button" }, label));
  const slider = add(side, "input", { type: "range", min: 0, "aria-label": "Ply" });
  const graph = add(side, "div", { class: "graph" });
  const status = add(side, "div", { class: "status", "aria-live": "polite" });
  /** @type {Game[]} */
  let games = [];

  /** @param {(ply: number, game: Game) => number} step */
  function go(step) {
    const game = games[menu.selectedIndex];
    buttons.forEach((button, i) => (button.disabled = !game || (i === 4 && !game.turn)));
    status.replaceChildren();
    const moves = game?.moves.split(" ").filter(Boolean) ?? [];
    const ply = game ? Math.max(0, Math.min(moves.length, step(Number(slider.value), game))) : 0;
    slider.max = moves.length;
    slider.value = ply;
    drawStones(stones, moves.slice(0, ply), game?.marks?.[ply]?.better);
    drawGraph(graph, game ?? { graphs: [] }, moves.length, ply);
    for (const line of game ? caption(game, moves, ply, names) : ["This page holds no such game."]) add(status, "p", {}, line);
  }

  const open = () => go((_, game) => game.turn ?? Infinity);

  function filter() {
    const [own, other] = [agent.selectedIndex - 1, opponent.selectedIndex - 1];
    // With no agent chosen, results are black's.
    const fits = (game, colour) =>
      (own < 0 ? colour === 0 : game.players[colour] === own) &&
      (other < 0 || game.players[1 - colour] === other || (own < 0 && game.players[colour] === other)) &&
      [true, game.winner === colour, game.winner === null, game.winner === 1 - colour][result.selectedIndex];
    games = data.games.filter((game) => fits(game, 0) || fits(game, 1));
    ["any", "wins", "draws", "losses"].forEach((word, i) => (result.options[i].text = own < 0 && i % 2 ? `black's ${word}` : word));
    menu.replaceChildren();
    for (const game of games) {
      const [black, white] = game.players.map((player) => names[player]);
      const outcome = game.winner === null ? `${black} v ${white}, ${game.ending.split(" ")[0]}` : game.winner ? `${white} beats ${black} as white` : `${black} beats ${white} as black`;
      add(menu, "option", {}, `${game.number}: ${outcome}${game.why ? `, ${game.why}` : ""}`);
    }
    open();
  }

  buttons[4].hidden = !data.games.some((game) => game.marks);
  buttons.forEach((button) => button.addEventListener("click", () => go(steps[button.textContent])));
  slider.addEventListener("input", () => go((ply) => ply));
  menu.addEventListener("change", open);
  for (const chooser of [agent, opponent, result]) chooser.addEventListener("change", filter);
  for (const cell of viewer.closest("section").querySelectorAll("[data-pairing]")) {
    cell.addEventListener("click", () => {
      [agent.selectedIndex, opponent.selectedIndex] = cell.dataset.pairing.split(" ").map((index) => Number(index) + 1);
      result.selectedIndex = 0;
      filter();
      result.focus({ preventScroll: true });
      viewer.scrollIntoView({ block: "nearest" });
    });
  }
  agent.selectedIndex = (data.agent ?? -1) + 1;
  filter();
}

document.querySelectorAll(".viewer").forEach(build);

"use strict";
// Steps through a section's games. The board and its pieces are drawn beforehand, and only copied into place here. Names
// and comments only ever become text nodes, so nothing in them can be taken for markup.

/**
 * @typedef {{players: number[], winner: ?number}} Result
 * @typedef {{name: string, text: string, better: ?string}} Mark
 * @typedef {{number: number, result: Result, moves: string, opening: number, ending: string, line: string, why: string,
 *   fouls?: Object<number, string>, said?: Object<number, string>, said_more?: boolean,
 *   graphs?: {by: string, points: number[][]}[], marks?: Object<number, Mark>, turn?: number}} Game
 * @typedef {{tab?: string, agent?: string, against?: string, result?: string, game?: string, ply?: string}} Place
 */

const SVG = "http://www.w3.org/2000/svg";
const RESULTS = ["wins", "draws", "losses"];
const MARK_RADII = { inaccuracy: 3, mistake: 4, blunder: 5.5 };
const GRAPH_WIDTH = 340;

/** @param {Element} parent @param {string} tag @param {Object<string, string|number>} attributes @param {string} text */
function add(parent, tag, attributes = {}, text = "") {
  const inSvg = tag === "svg" || parent.namespaceURI === SVG;
  const child = inSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

/** @param {string=} text cells with spaces between @returns {string[]} */
function cells(text) {
  return text ? text.split(" ") : [];
}

/** @param {string} cell such as h8 @returns {number[]} its column and row, from 1 */
function coordinates(cell) {
  const [, letters, row] = cell.match(/([a-z]*)(\d*)/);
  return [26 * (letters.length - 1) + letters.charCodeAt(letters.length - 1) - 96, Number(row)];
}

/** What each game is called in the address. It stays the same when a longer run's page is drawn. @returns {string[]} */
function gameIds({ names, games }) {
  const seen = new Map();
  return games.map(({ number, result }) => {
    const id = `${number} ${[...new Set(result.players)].map((player) => names[player]).join(" v ")}`;
    seen.set(id, (seen.get(id) ?? 0) + 1);
    return seen.get(id) > 1 ? `${id} ${seen.get(id)}` : id;
  });
}

class Viewer {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.querySelector("script").textContent);
    this.isOfGames = root.dataset.noun === "game";
    this.sides = [...root.querySelectorAll(".key span")].slice(0, 2).map((entry) => entry.lastChild.textContent);
    this.board = root.querySelector(".board > svg");
    this.board.setAttribute("role", "img");
    this.board.setAttribute("aria-label", "The board");
    this.pieces = add(this.board, "g");
    this.ids = gameIds(this.data);
    this.addFilters();
    this.addControls();
  }

  addFilters() {
    const { names } = this.data;
    const addMenu = (label, key, values) => {
      const menu = add(add(this.root.querySelector(".filters"), "label", {}, label), "select", { "aria-label": label });
      for (const value of values) add(menu, "option", { value }, value || "any");
      menu.addEventListener("change", () => visit({ ...place, game: null, ply: null, [key]: menu.value }));
      return menu;
    };
    this.agent = addMenu("Agent", "agent", ["", ...names]);
    this.against = addMenu("Against", "against", ["", ...names]);
    this.result = addMenu("Result", "result", ["", ...RESULTS]);
    this.games = addMenu(this.isOfGames ? "Game" : "Mistake", "game", []);
    this.against.parentNode.hidden = this.result.parentNode.hidden = !this.isOfGames;
    for (const cell of this.root.closest("section").querySelectorAll("[data-pairing]")) {
      cell.addEventListener("click", () => {
        const [agent, against] = cell.dataset.pairing.split(" ").map((index) => names[index]);
        visit({ tab: place.tab, agent, against });
        this.root.scrollIntoView({ block: "nearest" });
      });
    }
  }

  addControls() {
    const controls = this.root.querySelector(".controls");
    const row = add(controls, "div", { class: "buttons" });
    const steps = { First: () => 0, Back: () => this.ply - 1, Next: () => this.ply + 1, Last: () => Infinity };
    if (this.isOfGames && this.data.games.some((game) => game.marks)) steps["Turning point"] = () => this.game.turn;
    this.buttons = Object.entries({ ...steps, "Save as SVG": null }).map(([label, step]) => {
      const button = add(row, "button", { type: "button" }, label);
      button.addEventListener("click", () => (step ? this.stepTo(step()) : this.save()));
      return button;
    });
    this.slider = add(controls, "input", { type: "range", min: 0, "aria-label": "Ply" });
    this.slider.addEventListener("input", () => this.stepTo(Number(this.slider.value), true));
    this.slider.addEventListener("change", remember);
    this.graph = add(controls, "div", { class: "graph" });
    this.status = add(controls, "div", { class: "status", "aria-live": "polite" });
    add(controls, "p", { class: "note hint" }, "The left and right arrow keys step through the moves.");
  }

  /** Sets the menus and the board to a place. What it names wrongly is passed over. @param {Place} place */
  show({ agent, against, result, game, ply }) {
    const { names, games, totals } = this.data;
    const [own, other] = [agent ?? names[this.data.agent], against].map((name) => names.indexOf(name));
    const wanted = RESULTS.indexOf(result);
    [this.agent.selectedIndex, this.against.selectedIndex, this.result.selectedIndex] = [own + 1, other + 1, wanted + 1];
    // With no agent chosen, results are the first player's.
    const undecided = this.isOfGames && games.some((one) => !one.ending) ? " or unfinished" : "";
    const label = (word, i) => (i === 1 ? word + undecided : own < 0 ? `${this.sides[0]}'s ${word}` : word);
    RESULTS.forEach((word, i) => (this.result.options[i + 1].text = label(word, i)));
    const fitsAs = ({ players, winner }, side) =>
      (own < 0 ? side === 0 : players[side] === own) &&
      (other < 0 || players[1 - side] === other || (own < 0 && players[side] === other)) &&
      (wanted < 0 || winner === [side, null, 1 - side][wanted]);
    const fits = (result) => fitsAs(result, 0) || fitsAs(result, 1);

    this.games.replaceChildren();
    games.forEach((one, index) => fits(one.result) && add(this.games, "option", { value: this.ids[index] }, this.title(one)));
    const asked = [...this.games.options].findIndex((option) => option.value === game);
    this.games.selectedIndex = Math.max(0, asked);
    this.isAskedGameMissing = Boolean(game) && asked < 0;
    this.game = games[this.ids.indexOf(this.games.value)];
    this.moves = cells(this.game?.moves);
    this.showCount(this.games.length, totals.reduce((sum, [result, count]) => sum + (fits(result) ? count : 0), 0));
    this.showPly(/^\d+$/.test(ply) && !this.isAskedGameMissing ? Number(ply) : (this.game?.turn ?? Infinity));
  }

  /** @param {Game} game @returns {string} */
  title({ number, result: { players, winner }, moves, ending, why }) {
    const names = players.map((player) => this.data.names[player]);
    if (!this.isOfGames) return `${number}: ${names[0]} ${why}`;
    const outcome =
      winner === null
        ? `${names[0]} v ${names[1]}, ${ending ? "drawn" : "unfinished"}`
        : `${names[winner]} beats ${names[1 - winner]} as ${this.sides[winner]}`;
    const plies = cells(moves).length;
    return `${number}: ${outcome}${why && `, ${why}`} (${plies} ${plies === 1 ? "ply" : "plies"})`;
  }

  /** @param {number} shown @param {number} all */
  showCount(shown, all) {
    const { noun, rest } = this.root.dataset;
    const counted = (count) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
    const count = this.root.querySelector(".count");
    if (this.data.is_partial) count.textContent = `Showing ${counted(shown)}. ${rest}`;
    else if (all) count.textContent = `Showing ${shown.toLocaleString("en")} of ${counted(all)}. ${shown < all ? rest : ""}`;
    else count.textContent = `There is no such ${noun}.`;
  }

  /** A step that `isPassing` is one of many in quick succession. @param {number} ply @param {boolean} isPassing */
  stepTo(ply, isPassing = false) {
    if (!this.game) return;
    this.isAskedGameMissing = false;
    this.showPly(ply);
    Object.assign(place, { game: this.games.value, ply: String(this.ply) });
    if (!isPassing) remember();
  }

  /** @param {number} ply */
  showPly(ply) {
    const { game, moves } = this;
    this.ply = Math.max(0, Math.min(moves.length, ply));
    this.slider.max = moves.length;
    this.slider.value = this.ply;
    for (const button of this.buttons) button.disabled = !game || (button.textContent === "Turning point" && !game.turn);
    for (const part of [this.pieces, this.graph, this.status]) part.replaceChildren();
    if (!game) return;
    this.drawPosition();
    if (game.graphs) this.drawGraph();
    for (const line of this.caption().filter(Boolean)) add(this.status, "p", {}, line);
  }

  /** @param {string} name @param {string} cell @returns {Element} */
  put(name, cell) {
    const piece = this.root.querySelector(`.key [data-piece=${name}]`).cloneNode(true);
    piece.setAttribute("transform", `translate(${coordinates(cell).map((at) => (at - 0.5) * this.root.dataset.unit)})`);
    return this.pieces.appendChild(piece);
  }

  drawPosition() {
    const { game, moves, ply } = this;
    const fouls = cells(game.fouls?.[ply]);
    moves.slice(0, ply).forEach((cell, index) => {
      const number = this.put(index % 2 ? "second" : "first", cell).querySelector("text");
      if (fouls.includes(cell)) number.remove();
      else number.textContent = index + 1;
    });
    if (ply) this.put("last", moves[ply - 1]);
    if (ply === moves.length) cells(game.line).forEach((cell) => this.put("winning", cell));
    fouls.forEach((cell) => this.put("foul", cell));
    cells(game.marks?.[ply]?.better).forEach((cell) => this.put("better", cell));
  }

  /** The first player's expected score, ply by ply. A click goes to the mark or the ply under it. */
  drawGraph() {
    const { game, moves, ply } = this;
    const title = `The expected score of ${this.sides[0]}`;
    const graph = add(this.graph, "svg", { viewBox: `-40 -10 ${GRAPH_WIDTH + 50} 120`, role: "img", "aria-label": title });
    const x = (at) => (GRAPH_WIDTH * at) / Math.max(moves.length, 1);
    for (const score of [0, 50, 100]) {
      add(graph, "line", { class: "rule", x1: 0, x2: GRAPH_WIDTH, y1: 100 - score, y2: 100 - score });
      add(graph, "text", { x: -8, y: 100 - score }, `${score}%`);
    }
    add(graph, "line", { class: "now", x1: x(ply), x2: x(ply), y1: 0, y2: 100 });
    const key = add(this.graph, "p", { class: "note" }, `${title}, according to `);
    game.graphs.forEach(({ by, points }, i) => {
      add(graph, "polyline", { class: `opinion-${i}`, points: points.map(([at, score]) => `${x(at)},${100 - score}`).join(" ") });
      for (const [at, score] of points.filter(([at]) => game.marks?.[at])) {
        const { name } = game.marks[at];
        add(graph, "circle", { class: name, "data-ply": at, cx: x(at), cy: 100 - score, r: MARK_RADII[name] });
      }
      key.append(i ? " and " : "");
      add(key, "span", { class: `opinion-${i}` }, by);
    });
    graph.addEventListener("click", ({ target, clientX, clientY }) => {
      const at = new DOMPoint(clientX, clientY).matrixTransform(graph.getScreenCTM().inverse());
      this.stepTo(Number(target.dataset.ply ?? Math.round(at.x / x(1))));
    });
    if (!game.marks) return;
    const marks = add(this.graph, "p", { class: "key" });
    for (const [name, r] of Object.entries(MARK_RADII)) {
      const entry = add(marks, "span");
      add(add(entry, "svg", { viewBox: "-8 -8 16 16" }), "circle", { class: name, r });
      entry.append(name);
    }
  }

  /** @returns {Array<string|undefined>} */
  caption() {
    const { game, moves, ply } = this;
    const side = (ply + 1) % 2;
    const move = ply && ("drops" in this.root.dataset ? `column ${coordinates(moves[ply - 1])[0]}` : moves[ply - 1]);
    const played =
      ply > game.opening
        ? `${this.data.names[game.result.players[side]]} (${this.sides[side]}) plays ${move}`
        : `${this.sides[side]} ${move}${this.isOfGames ? " (opening)" : ""}`;
    return [
      this.isAskedGameMissing && "The game in the address is not on this page, so this is another.",
      `Ply ${ply} of ${moves.length}${ply ? `: ${played}` : ""}.`,
      ply === moves.length && game.ending && `The end: ${game.ending}.`,
      game.marks?.[ply]?.text,
      game.said?.[ply],
      game.said_more && "The page had no room for this game's comments. They are in the run's annotations.csv.",
    ];
  }

  save() {
    const picture = new Blob([new XMLSerializer().serializeToString(this.board)], { type: "image/svg+xml" });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(picture);
    link.download = `${this.root.dataset.noun}-${this.game.number}-ply-${this.ply}.svg`;
    link.click();
  }
}

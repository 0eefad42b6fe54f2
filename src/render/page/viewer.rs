//! The viewer of games: which games fit on the page, and the data and the pieces that `viewer.js` shows them with.
//!
//! A review's folder stores its viewers, so a new field here needs a default.

use std::collections::BTreeMap;

use maud::{Markup, PreEscaped, html};
use serde::{Deserialize, Serialize};

use crate::game::notation::spaced;
use crate::game::{Cell, Outcome, Position, Rule, Rules, Side};
use crate::records::{Annotation, ending};
use crate::render::board::{BoardArt, Piece, fouls};
use crate::render::picture::{Medium, Primitive, elements};
use crate::sorting::Order;

/// The viewers of one page share so many bytes for their games...
const GAME_BYTES: usize = 1_000_000;
/// ...and so many for what agents said of their moves.
const COMMENT_BYTES: usize = 1_000_000;

/// Who played, black first, as indices into a viewer's names; and the side that won.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct GameResult {
    pub players: [usize; 2],
    pub winner: Option<usize>,
}

/// Its maps are by ply, from 1.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ShownGame {
    pub number: u64,
    pub result: GameResult,
    pub moves: String,
    /// The plies that no agent chose.
    pub opening: usize,
    /// Empty if it is unfinished.
    pub ending: String,
    /// The stones that won.
    pub line: String,
    /// What sets it apart, such as `the longest`.
    pub why: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fouls: BTreeMap<usize, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub said: BTreeMap<usize, String>,
    /// Whether `said` was left out for want of room.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub said_more: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub graphs: Vec<Graph>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub marks: BTreeMap<usize, MoveMark>,
    /// The ply to open it at, if not its last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<usize>,
}

/// Somebody's opinion of a game, as [`point`]s.
#[derive(Serialize, Deserialize)]
pub(crate) struct Graph {
    pub by: String,
    pub points: Vec<[usize; 2]>,
}

/// The ply, and black's expected score in percent, given that of `side`.
pub(crate) fn point(ply: usize, side: Side, score: f64) -> [usize; 2] {
    [ply, (100.0 * if side == Side::Black { score } else { 1.0 - score }).round() as usize]
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MoveMark {
    /// `inaccuracy`, `mistake` or `blunder`.
    name: String,
    text: String,
    better: Option<String>,
}

impl MoveMark {
    /// `verdict` is the sentences that come before the better move.
    pub fn new(rules: Rules, name: &str, verdict: &str, better: Option<Cell>) -> Self {
        let advice = match better {
            None => "No better move was found".to_owned(),
            Some(cell) if rules.drops() => format!("Better was column {}", cell.col() + 1),
            Some(cell) => format!("Better was {cell}"),
        };
        Self {
            name: name.to_owned(),
            text: format!("{verdict} {advice}."),
            better: better.map(|cell| cell.to_string()),
        }
    }
}

impl ShownGame {
    pub fn new(
        rules: Rules,
        players: [usize; 2],
        moves: &[Cell],
        outcome: Option<Outcome>,
        said: &[Annotation],
    ) -> Self {
        let mut position = Position::new(rules);
        let fouls_after = |(&cell, ply): (&Cell, usize)| {
            position.play(cell).ok().map(|()| (ply, spaced(&fouls(&position))))
        };
        let fouls =
            moves.iter().zip(1..).map_while(fouls_after).filter(|(_, cells)| !cells.is_empty()).collect();
        // An imported table may give the winner and not the reason.
        let outcome = position
            .outcome()
            .filter(|own| outcome.is_some_and(|told| told.winner() == own.winner()))
            .or(outcome);
        let sides = BoardArt::new(rules).sides();
        Self {
            result: GameResult { players, winner: outcome.and_then(Outcome::winner).map(Side::index) },
            moves: spaced(moves),
            ending: outcome.map(|outcome| ending(outcome, position.foul(), sides)).unwrap_or_default(),
            line: spaced(&position.winning_line()),
            fouls,
            said: said.iter().map(|said| (said.ply, said.to_string())).collect(),
            ..Self::default()
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Viewer {
    names: Vec<String>,
    /// The agent whose games it opens with.
    pub agent: Option<usize>,
    /// How many games had each result, whether they are shown or not.
    totals: Vec<(GameResult, u64)>,
    /// Whether there are games that even `totals` leaves out.
    pub is_partial: bool,
    games: Vec<ShownGame>,
}

impl Viewer {
    /// Shows as many of some games as fit, in their order, on a page with so many `viewers`. It takes one game of each
    /// result before a second of any, and the rarest result first. The `totals` are of these games unless they are given.
    pub fn new(
        names: &[&str],
        results: &[GameResult],
        totals: Option<BTreeMap<GameResult, u64>>,
        viewers: usize,
        show: impl Fn(usize) -> ShownGame,
    ) -> Self {
        let mut counts = BTreeMap::new();
        let rounds = Vec::from_iter(
            results.iter().map(|&result| *counts.entry(result).and_modify(|count| *count += 1).or_insert(1)),
        );
        let totals = totals.unwrap_or(counts);
        let mut order = Vec::from_iter(0..results.len());
        order.order_by_key(|&index| (rounds[index], totals.get(&results[index])));

        let mut games = Vec::new();
        let mut game_bytes = 0;
        let mut comment_bytes = 0;
        for index in order {
            let mut game = show(index);
            let said = std::mem::take(&mut game.said);
            game_bytes += for_script(&game).len();
            let said_bytes = for_script(&said).len();
            if comment_bytes + said_bytes <= COMMENT_BYTES / viewers {
                comment_bytes += said_bytes;
                game.said = said;
            } else {
                game.said_more = !said.is_empty();
            }
            games.push((index, game));
            if game_bytes > GAME_BYTES / viewers {
                break;
            }
        }
        games.order_by_key(|&(index, _)| index);
        Self {
            names: names.iter().map(|&name| name.to_owned()).collect(),
            agent: None,
            is_partial: false,
            totals: totals.into_iter().filter(|&(_, games)| games > 0).collect(),
            games: games.into_iter().map(|(_, game)| game).collect(),
        }
    }

    /// `rest` says how to get the games that are not shown.
    pub fn of_games(&self, rules: Rules, rest: &str) -> Markup {
        self.to_html(rules, "game", rest)
    }

    /// Each game is a position, and an agent's answer to it.
    pub fn of_mistakes(&self, rules: Rules, note: &str) -> Markup {
        self.to_html(rules, "mistake", note)
    }

    fn to_html(&self, rules: Rules, noun: &str, rest: &str) -> Markup {
        let art = BoardArt::new(rules);
        let board = art.empty();
        let [first, second] = Side::BOTH.map(|side| Piece::Stone(side, Some(1)));
        let has_marks = self.games.iter().any(|game| !game.marks.is_empty());
        let key = [
            ("first", None, first, art.sides()[0], true),
            ("second", None, second, art.sides()[1], true),
            ("last", Some(first), Piece::Last, "last move", true),
            ("winning", Some(first), Piece::Winning, "winning line", noun == "game"),
            ("foul", None, Piece::Foul, "forbidden to black", rules.rule() == Rule::Renju),
            ("better", None, Piece::Better, "better move", has_marks),
        ];
        html! {
            div.viewer.card data-noun=(noun) data-rest=(rest) data-unit=(art.unit) data-drops[rules.drops()] {
                h3 { @if noun == "game" { "Games" } @else { "Mistakes" } }
                div.filters {}
                p.note.count {}
                div.stage {
                    div.board style={ "--width:" (board.size.0) "px" } {
                        (board.to_svg(Medium::File))
                        p.key {
                            @for (name, under, piece, meaning, is_used) in key {
                                span hidden[!is_used] { (swatch(art, name, under, piece)) (meaning) }
                            }
                        }
                    }
                    div.controls {}
                }
                script type="application/json" { (PreEscaped(for_script(self))) }
            }
        }
    }
}

/// A piece for the key, on any piece that goes `under` it. The script finds it by its `name`.
fn swatch(art: BoardArt, name: &str, under: Option<Piece>, piece: Piece) -> Markup {
    let reach = 0.58 * art.unit;
    let mut marks = vec![(Primitive::Box([(-reach, -reach), (reach, reach)]), art.background())];
    marks.extend(under.into_iter().flat_map(|under| art.piece(under, (0.0, 0.0))));
    html! {
        svg viewBox={ (format!("-{reach:.0} -{reach:.0} {0:.0} {0:.0}", 2.0 * reach)) } aria-hidden="true" {
            (elements(&marks, Medium::File))
            g data-piece=(name) { (elements(&art.piece(piece, (0.0, 0.0)), Medium::File)) }
        }
    }
}

/// As JSON in which nothing can end a `script` element.
fn for_script(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("its keys are text or numbers").replace('<', "\\u003c")
}

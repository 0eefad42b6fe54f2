//! The marks that a game's moves get, and why it was lost.

use crate::game::{Cell, Outcome, Position, Rules, Side};
use crate::records::GameRecord;
use crate::sorting::groups;

use super::judge::Judge;

/// A side whose expected score is at most this is lost...
const LOST: f64 = 0.1;
/// ...with this much it has recovered...
const RECOVERED: f64 = 0.25;
/// ...and with at least this, it has its share of the game.
const LEVEL: f64 = 0.45;
/// A score within this of 0 or 1 is a forced result.
const FORCED: f64 = 0.015;

/// How bad a move is. The thresholds are lichess's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Mark {
    pub const ALL: [Self; 3] = [Self::Inaccuracy, Self::Mistake, Self::Blunder];

    pub fn name(self) -> &'static str {
        ["inaccuracy", "mistake", "blunder"][self as usize]
    }

    /// For a move that took its mover's expected score from `before` to `after`.
    pub fn of(before: f64, after: f64) -> Option<Self> {
        // Walking into a forced loss, or letting a forced win go, is marked even where the scores differ little.
        let changes_result =
            (after < FORCED && before > FORCED) || (before > 1.0 - FORCED && after < 1.0 - FORCED);
        let thresholds = if changes_result { [0.0, 0.025, 0.07] } else { [0.05, 0.1, 0.15] };
        Self::ALL.into_iter().rfind(|&mark| before - after >= thresholds[mark as usize])
    }
}

/// The judge's view of one move. Scores are the mover's.
#[derive(Clone, Debug)]
pub(crate) struct ReviewedMove {
    /// From 1.
    pub ply: usize,
    pub before: f64,
    pub after: f64,
    /// A move that keeps `before`, if this one is marked and the judge found any.
    pub better: Option<Cell>,
    pub mark: Option<Mark>,
    /// Whether both scores are the solver's.
    pub is_proved: bool,
    /// False if `after` is proved and `before` is only a guess.
    is_comparable: bool,
}

/// Why a game was lost. Each loss has just one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The loser was lost when the opening ended, and never recovered.
    Opening,
    /// The move with this index among those reviewed.
    Move(usize),
    /// The loser forfeited or gave up, in a position that was not lost.
    Conceded,
    /// No move could be shown to have lost it.
    Unknown,
}

impl ReviewedMove {
    pub fn side(&self) -> Side {
        Side::after(self.ply - 1)
    }
}

pub(crate) struct GameReview {
    /// Where the record came from, if from a file.
    pub file: String,
    pub rules: Rules,
    pub record: GameRecord,
    pub outcome: Option<Outcome>,
    /// Those after the opening.
    pub moves: Vec<ReviewedMove>,
    /// Black's expected score once the opening was down.
    pub opening_score: f64,
    /// `None` unless it has a loser.
    pub cause: Option<Cause>,
}

impl Judge {
    /// `None` if it is halted. The record's moves must be legal. A side that `is_perfect` keeps every value.
    pub fn review(
        &mut self,
        rules: Rules,
        record: GameRecord,
        outcome: Option<Outcome>,
        is_perfect: [bool; 2],
    ) -> Option<GameReview> {
        let mut position = Position::new(rules);
        crate::game::notation::replay(&record.moves, &mut position).expect("the game has been refereed");
        // From the end, where proofs are quick, and each shortens the next.
        self.begin(rules);
        let mut score = self.assess(&position)?;
        let mut moves = Vec::new();
        let last_score = score;
        while position.moves().len() > record.opening_plies {
            let played = position.undo()?;
            let after = 1.0 - score;
            let found = self.assess_move(&position, played, after, is_perfect[position.to_move().index()])?;
            let mark = found.best.and(Mark::of(found.score, after));
            let ply = position.moves().len() + 1;
            let before = found.score;
            let better = mark.and(found.best);
            moves.push(ReviewedMove {
                ply,
                before,
                after,
                better,
                mark,
                is_proved: found.is_proved,
                is_comparable: found.is_comparable,
            });
            score = before;
        }
        moves.reverse();
        let for_side = |side, plies, score: f64| if side == Side::after(plies) { score } else { 1.0 - score };
        let cause = outcome.and_then(Outcome::winner).map(|winner| {
            let loser = !winner;
            let has_recovered = moves.iter().any(|one| one.side() == loser && one.before >= RECOVERED);
            if for_side(loser, record.opening_plies, score) <= LOST && !has_recovered {
                Cause::Opening
            } else if for_side(loser, record.moves.len(), last_score) > LOST {
                Cause::Conceded
            } else {
                mark_turning_point(&mut moves, loser).map_or(Cause::Unknown, Cause::Move)
            }
        });
        let opening_score = for_side(Side::Black, record.opening_plies, score);
        Some(GameReview { file: String::new(), rules, record, outcome, moves, opening_score, cause })
    }
}

/// The loser's largest drop since it last stood level, which is marked even if no better move was found.
fn mark_turning_point(moves: &mut [ReviewedMove], loser: Side) -> Option<usize> {
    let own = || (0..moves.len()).filter(|&index| moves[index].side() == loser);
    let level = own().rfind(|&index| moves[index].before >= LEVEL).unwrap_or(0);
    let drop = |index: usize| moves[index].before - moves[index].after;
    let candidates = own().filter(|&index| index >= level && moves[index].before > LOST && drop(index) > 0.0);
    let index = candidates.max_by(|&one, &other| drop(one).total_cmp(&drop(other)))?;
    let turn = Some(&mut moves[index]).filter(|turn| turn.is_comparable)?;
    turn.mark = Mark::of(turn.before, turn.after).or(Some(Mark::Inaccuracy));
    Some(index)
}

impl GameReview {
    /// The index in `moves` of the one that lost the game.
    pub fn turning_point(&self) -> Option<usize> {
        if let Some(Cause::Move(index)) = self.cause { Some(index) } else { None }
    }

    pub fn mover(&self, reviewed: &ReviewedMove) -> &str {
        self.record.names()[reviewed.side().index()]
    }
}

/// One agent's reviewed games on one board.
#[derive(Clone, Copy, Default)]
pub(crate) struct AgentReview {
    pub games: u64,
    pub moves: u64,
    /// By [`Mark`].
    pub marks: [u64; 3],
    pub losses: u64,
    pub lost_from_opening: u64,
    pub lost_by_a_move: u64,
    pub conceded: u64,
}

pub(crate) struct Review {
    pub games: Vec<GameReview>,
    /// The one agent whose moves are wanted.
    pub agent: Option<String>,
    /// `expert`'s for each position.
    pub nodes: u64,
    /// How many games it was to be of, had it not been interrupted.
    pub wanted: usize,
}

/// Whether a `player` has this name, or is a checkpoint of it, as `net@400` is of `net`.
pub(crate) fn goes_by(player: &str, name: &str) -> bool {
    player == name
        || player.rsplit_once('@').is_some_and(|(own, step)| own == name && step.parse::<u64>().is_ok())
}

impl Review {
    pub fn is_complete(&self) -> bool {
        self.games.len() == self.wanted
    }
    pub fn concerns(&self, agent: &str) -> bool {
        self.agent.as_deref().is_none_or(|wanted| goes_by(agent, wanted))
    }

    pub fn summary(&self) -> Summary {
        let of_board = |games: Vec<&GameReview>| {
            let sides = games.into_iter().flat_map(|game| Side::BOTH.map(|side| (game, side)));
            let named = sides.map(|(game, side)| (game.record.names()[side.index()], (game, side)));
            let agents = groups(named.filter(|(name, _)| self.concerns(name)));
            agents.into_iter().map(|(name, sides)| (name.to_owned(), AgentReview::of(&sides))).collect()
        };
        self.boards().into_iter().map(|(rules, games)| (rules, of_board(games))).collect()
    }

    /// Its games by their boards.
    pub fn boards(&self) -> Vec<(Rules, Vec<&GameReview>)> {
        groups(self.games.iter().map(|game| (game.rules, game)))
    }
}

/// Each board's agents, by name.
pub(crate) type Summary = Vec<(Rules, Vec<(String, AgentReview)>)>;

impl AgentReview {
    /// From an agent's games, and the side that it had in each.
    fn of(games: &[(&GameReview, Side)]) -> Self {
        let mut agent = Self::default();
        for &(game, side) in games {
            agent.games += 1;
            for reviewed in game.moves.iter().filter(|reviewed| reviewed.side() == side) {
                agent.moves += 1;
                reviewed.mark.into_iter().for_each(|mark| agent.marks[mark as usize] += 1);
            }
            if game.outcome.and_then(Outcome::winner) == Some(!side) {
                agent.losses += 1;
                agent.lost_from_opening += u64::from(game.cause == Some(Cause::Opening));
                agent.lost_by_a_move += u64::from(game.turning_point().is_some());
                agent.conceded += u64::from(game.cause == Some(Cause::Conceded));
            }
        }
        agent
    }
}

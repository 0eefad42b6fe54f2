//! Games with people: their state, and what people type. `cli` shows them.

mod input;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::agents::solver::Value;
use crate::agents::{AgentError, Evaluation};
use crate::arena::referee::{Conditions, Entrant, Game, Player, State};
use crate::commands::review::{Cause, DEFAULT_NODES, Judge, Suggestion};
use crate::error::{Error, Result, plain};
use crate::game::notation::{move_name, symbol};
use crate::game::{Cell, Outcome, Position, Rules, Side};
use crate::records::{GameRecord, Refereed, describe, describe_end, write_psq, write_sgf};

pub(crate) use input::{Input, help, normalise};

/// An agent that plays against a person.
pub(crate) struct Opponent<'a> {
    pub side: Side,
    player: Player<'a>,
}

impl<'a> Opponent<'a> {
    /// Builds or starts an agent, and checks that it accepts the board.
    pub fn new(entrant: Arc<Entrant>, rules: Rules, side: Side, halt: &'a AtomicBool) -> Result<Self> {
        let mut player = Player::built(&entrant, halt)?;
        match player.refusal(rules, 0) {
            Some(error) => Err(Error::input(format!("{} cannot play {rules}: {error}", entrant.name))),
            None => Ok(Self { side, player }),
        }
    }

    fn name(&self) -> &str {
        &self.player.entrant.name
    }

    /// A person may take moves back, which an agent need not expect, so to it each move is a new game.
    fn take_turn(&mut self, game: &mut Game) -> Result<(), AgentError> {
        let seed = game.next_seed();
        self.player.take_turn(game, Some(seed))
    }
}

/// Game after game on one board, with a running score.
pub(crate) struct Series<'a> {
    game: Game,
    /// `None` when two people play.
    opponent: Option<Opponent<'a>>,
    /// It gives hints, and finds where a game turned.
    judge: Judge,
    /// Black's wins, white's wins and the draws, before this game.
    earlier: [u32; 3],
    /// Files saved here, which may be saved again.
    saved: Vec<PathBuf>,
}

impl<'a> Series<'a> {
    /// Each game begins at `start`.
    pub fn new(start: Position, opponent: Option<Opponent<'a>>, seed: u64, halt: &Arc<AtomicBool>) -> Self {
        let game = Game::new(start, Conditions { seed, ..Conditions::default() });
        let judge = Judge::new(DEFAULT_NODES, Arc::clone(halt));
        Self { game, opponent, judge, earlier: [0; 3], saved: Vec::new() }
    }

    pub fn position(&self) -> &Position {
        self.game.position()
    }

    pub fn state(&self) -> State {
        self.game.state()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        if let State::Over(outcome) = self.state() { Some(outcome) } else { None }
    }

    /// The computer, if it has this side.
    pub fn computer(&self, side: Side) -> Option<&Opponent<'a>> {
        self.opponent.as_ref().filter(|opponent| opponent.side == side)
    }

    fn name(&self, side: Side) -> &str {
        let person = if self.opponent.is_some() { "you" } else { side.name() };
        self.computer(side).map_or(person, Opponent::name)
    }

    pub fn heading(&self) -> String {
        let [black, white] = Side::BOTH.map(|side| format!("{} ({})", self.name(side), symbol(side)));
        format!("{}: {black} against {white}", self.position().rules())
    }

    /// How to begin, and anything to know of the opponent.
    pub fn introduction(&self) -> String {
        let rules = self.position().rules();
        let caveat = self.opponent.as_ref().and_then(|opponent| opponent.player.entrant.caveat(rules));
        let example = if rules.drops() { "column such as 2" } else { "move such as b2" };
        format!("Type a {example}, or help.")
            + &caveat.map(|caveat| format!("\n{}.", capitalised(&caveat))).unwrap_or_default()
    }

    pub fn prompt(&self) -> String {
        let side = self.position().to_move();
        let whose = if self.opponent.is_some() {
            "Your move".to_owned()
        } else {
            format!("{}'s move", capitalised(side.name()))
        };
        format!("{whose} ({})", symbol(side))
    }

    /// Plays a person's move, or says why not.
    pub fn play(&mut self, cell: Cell) -> Result<(), String> {
        // A person is asked again, where an agent would forfeit.
        if let Some(objection) = self.position().objection(cell) {
            return Err(format!("{objection}. Choose another move."));
        }
        self.game.answer(Ok(cell)).map_err(|error| error.to_string())
    }

    /// Has the computer move, and says what it did. If it is interrupted it does nothing.
    pub fn reply(&mut self) -> Result<String> {
        let Some(opponent) = &mut self.opponent else { return Ok(String::new()) };
        let plies = self.game.position().moves().len();
        let turn = opponent.take_turn(&mut self.game);
        match (turn, self.game.fault()) {
            (Ok(()), None) => Ok(format!(
                "{} plays {}.",
                opponent.name(),
                move_name(self.game.position().rules(), self.game.position().moves()[plies])
            )),
            (Ok(()), Some(fault)) => Ok(format!("{} forfeits: {fault}.", opponent.name())),
            (Err(AgentError::Interrupted), _) => Ok(String::new()),
            (Err(error), _) => Err(Error::failure(error).at(opponent.name())),
        }
    }

    /// A move to suggest, and the words for it.
    pub fn hint(&mut self) -> Option<(Cell, String)> {
        let position = self.game.position();
        let side = self.game.position().to_move();
        let Suggestion { cell, evaluation, proved } = self.judge.suggest(position)?;
        let reason = match evaluation {
            _ if position.would_win(side, cell) => ": it wins".to_owned(),
            _ if position.would_win(!side, cell) => ": it blocks a win".to_owned(),
            _ if proved == Some(Value::Loss) => ", but every move loses to best play".to_owned(),
            Some(Evaluation::Proven { wins: false, .. }) if proved.is_none() => {
                ", but expert finds that every move loses".to_owned()
            }
            _ if position.after(cell).winning_cells(side).len() > 1 => {
                ": it makes two threats at once".to_owned()
            }
            _ if proved == Some(Value::Draw) => ": with best play it draws".to_owned(),
            Some(Evaluation::Proven { wins: true, plies }) => {
                format!(": it forces a win in {} moves", (plies + 1) / 2)
            }
            _ if proved == Some(Value::Win) => ": with best play it wins".to_owned(),
            _ => ", which is expert's choice".to_owned(),
        };
        Some((cell, format!("Hint: try {}{reason}.", move_name(position.rules(), cell))))
    }

    /// Whether a person has lost this game.
    pub fn is_lost(&self) -> bool {
        self.outcome().and_then(Outcome::winner).is_some_and(|winner| self.computer(!winner).is_none())
    }

    /// The position just after the move that lost the game, if there was one, and what to say of it.
    pub fn turning_point(&mut self) -> Option<(Position, String)> {
        let mut position = self.position().clone();
        let outcome = self.outcome();
        let review = self.judge.review(position.rules(), self.record(), outcome, [false; 2])?;
        let turn = match review.cause {
            Some(Cause::Move(index)) => &review.moves[index],
            Some(Cause::Opening) => {
                return Some((position, "No one move lost it: the game was lost from its start.".to_owned()));
            }
            _ => return Some((position, "No one move could be shown to have lost it.".to_owned())),
        };
        while position.moves().len() > turn.ply {
            position.undo();
        }
        let name = |cell| move_name(position.rules(), cell);
        let change = if turn.is_proved {
            format!("turned a {} into a loss", if turn.before > 0.5 { "win" } else { "draw" })
        } else {
            format!("took its chances from {:.0}% to {:.0}%", 100.0 * turn.before, 100.0 * turn.after)
        };
        let better = turn.better.map(|cell| format!(" Better was {}.", name(cell))).unwrap_or_default();
        let played = name(position.moves()[turn.ply - 1]);
        let opinion = if turn.is_proved { "It" } else { "In expert's opinion it" };
        let text = format!(
            "{opinion} turned at move {}, when {}'s {played} {change}.{better}",
            turn.ply,
            symbol(turn.side())
        );
        Some((position, text))
    }

    fn record(&self) -> GameRecord {
        GameRecord {
            players: Side::BOTH.map(|side| self.computer(side).map(|opponent| opponent.name().to_owned())),
            moves: self.position().moves().to_vec(),
            opening_plies: self.game.opening_plies(),
            recorded: self.outcome(),
            ..GameRecord::default()
        }
    }

    /// Takes back the last move of a person, and any reply to it.
    pub fn undo(&mut self) -> Result<String, String> {
        let plies = (self.game.opening_plies()..self.position().moves().len())
            .rfind(|&ply| self.computer(Side::after(ply)).is_none());
        let plies = plies.ok_or("There is nothing to undo.")?;
        let undone: Vec<String> = self.position().moves()[plies..].iter().map(Cell::to_string).collect();
        self.game.take_back(plies);
        Ok(format!("Took back {}.", undone.join(" and ")))
    }

    pub fn save(&mut self, path: &Path) -> Result<String, String> {
        if path.exists() && !self.saved.iter().any(|saved| saved == path) {
            return Err(format!("{} already exists. Choose another name.", path.display()));
        }
        let game = Refereed { record: self.record(), position: self.position().clone() };
        let is_psq = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("psq"));
        std::fs::write(path, if is_psq { write_psq(&game) } else { write_sgf(&game) }).map_err(|error| {
            format!("Cannot write {}: {}. Choose another place.", path.display(), plain(&error))
        })?;
        self.saved.push(path.to_owned());
        Ok(format!("Saved to {}.", path.display()))
    }

    /// How this game ended.
    pub fn verdict(&self, outcome: Outcome) -> String {
        let how = describe_end(self.position()).unwrap_or_else(|| describe(outcome));
        match outcome.winner().filter(|_| self.opponent.is_some()) {
            Some(winner) if self.computer(winner).is_none() => format!("You win: {how}!"),
            Some(_) => format!("You lose: {how}."),
            None => format!("{}.", capitalised(&how)),
        }
    }

    /// The score, with this game if it is over.
    fn tally(&self) -> [u32; 3] {
        let mut tally = self.earlier;
        self.outcome().into_iter().for_each(|outcome| tally[outcome.winner().map_or(2, Side::index)] += 1);
        tally
    }

    pub fn score(&self) -> String {
        let [black, white, draws] = self.tally();
        format!(
            "Score: {} {black}, {} {white}, draws {draws}.",
            self.name(Side::Black),
            self.name(Side::White)
        )
    }

    pub fn next_game(&mut self) {
        self.saved.clear();
        self.earlier = self.tally();
        self.game.take_back(self.game.opening_plies());
    }
}

fn capitalised(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

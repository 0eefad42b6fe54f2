//! Games with people: their state, and what people type. `cli` shows them.

mod input;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::agent::{AgentError, Registry, STRONGEST};
use crate::board::{Cell, Outcome, Position, Rules, Side};
use crate::error::{Error, Result, plain};
use crate::formats::{GameRecord, Refereed, describe, move_name, psq_caveat, symbol, write_psq, write_sgf};
use crate::referee::{Conditions, Game, Player, State};

pub(crate) use input::{Input, help, normalise};

/// An agent that plays against a person, or gives hints.
pub(crate) struct Opponent<'a> {
    pub side: Side,
    player: Player<'a>,
}

impl<'a> Opponent<'a> {
    /// Builds an agent, and checks that it accepts the board.
    pub fn new(
        registry: &Registry,
        spec: &str,
        rules: Rules,
        side: Side,
        halt: &'a AtomicBool,
    ) -> Result<Self> {
        let mut player = Player::built(&Arc::new(registry.single(spec)?.into()), halt)?;
        player
            .new_game(rules, 0)
            .map_err(|error| Error::input(format!("{spec} cannot play {rules}: {error}")))?;
        Ok(Self { side, player })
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
    /// The agent that gives hints.
    adviser: Opponent<'a>,
    /// Black's wins, white's wins and the draws, before this game.
    earlier: [u32; 3],
    /// Files saved here, which may be saved again.
    saved: Vec<PathBuf>,
}

impl<'a> Series<'a> {
    pub fn new(
        rules: Rules,
        opponent: Option<Opponent<'a>>,
        seed: u64,
        halt: &'a AtomicBool,
    ) -> Result<Self> {
        let adviser = Opponent::new(&Registry::default(), STRONGEST, rules, Side::Black, halt)?;
        let game = Game::new(Position::new(rules), Conditions { seed, ..Conditions::default() });
        Ok(Self { game, opponent, adviser, earlier: [0; 3], saved: Vec::new() })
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
        let (plies, turn) = (self.game.position().moves().len(), opponent.take_turn(&mut self.game));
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

    pub fn hint(&mut self) -> Option<Cell> {
        // A game of its own, so that asking changes none of the computer's moves.
        let conditions = Conditions { seed: self.position().key(), ..Conditions::default() };
        let mut trial = Game::new(self.position().clone(), conditions);
        self.adviser.take_turn(&mut trial).ok()?;
        trial.position().moves().get(self.position().moves().len()).copied()
    }

    /// Takes back the last move of a person, and any reply to it.
    pub fn undo(&mut self) -> Result<String, String> {
        let plies =
            (0..self.position().moves().len()).rfind(|&ply| self.computer(Side::after(ply)).is_none());
        let plies = plies.ok_or("There is nothing to undo.")?;
        let undone: Vec<String> = self.position().moves()[plies..].iter().map(Cell::to_string).collect();
        self.game.take_back(plies);
        Ok(format!("Took back {}.", undone.join(" and ")))
    }

    pub fn save(&mut self, path: &Path) -> Result<String, String> {
        if path.exists() && !self.saved.iter().any(|saved| saved == path) {
            return Err(format!("{} already exists. Choose another name.", path.display()));
        }
        let players = Side::BOTH.map(|side| self.computer(side).map(|opponent| opponent.name().to_owned()));
        let record = GameRecord {
            players,
            moves: self.position().moves().to_vec(),
            recorded: self.outcome(),
            ..GameRecord::default()
        };
        let game = Refereed { record, position: self.position().clone() };
        let is_psq = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("psq"));
        std::fs::write(path, if is_psq { write_psq(&game) } else { write_sgf(&game) }).map_err(|error| {
            format!("Cannot write {}: {}. Choose another place.", path.display(), plain(&error))
        })?;
        self.saved.push(path.to_owned());
        let caveat =
            psq_caveat(self.position().rules()).filter(|_| is_psq).map(|caveat| format!(" {caveat}."));
        Ok(format!("Saved to {}.{}", path.display(), caveat.unwrap_or_default()))
    }

    /// How this game ended.
    pub fn verdict(&self, outcome: Outcome) -> String {
        let how = describe(outcome);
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
        self.game.take_back(0);
    }
}

fn capitalised(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

//! Game after game on one board, with a running score.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use crate::agent::{Agent, AgentError, Context, Registry, STRONGEST};
use crate::board::{Cell, Outcome, Position, Reason, Rules, Side, Stream};
use crate::error::{Error, Result, plain};
use crate::record::{GameRecord, Refereed, describe, psq_caveat, symbol, write_psq, write_sgf};

/// The computer's side of a sitting.
pub(crate) struct Opponent {
    pub name: String,
    pub side: Side,
    agent: Box<dyn Agent>,
}

impl Opponent {
    /// Builds an agent, and checks that it accepts the board.
    pub fn new(registry: &Registry, spec: &str, rules: Rules, side: Side) -> Result<Self> {
        let blueprint = registry.single(spec)?;
        let mut agent = blueprint.build()?;
        agent
            .new_game(rules, 0)
            .map_err(|error| Error::input(format!("{spec} cannot play {rules}: {error}")))?;
        Ok(Self { name: blueprint.name, side, agent })
    }
}

pub(crate) struct Sitting {
    position: Position,
    /// `None` when two people play.
    opponent: Option<Opponent>,
    adviser: Opponent,
    stream: Stream,
    /// Set if the computer has failed to move.
    forfeit: Option<Outcome>,
    /// Black's wins, white's wins and the draws, before this game.
    earlier: [u32; 3],
    /// Files saved here, which may be saved again.
    saved: Vec<PathBuf>,
}

impl Sitting {
    pub fn new(rules: Rules, opponent: Option<Opponent>, seed: u64) -> Result<Self> {
        let adviser = Opponent::new(&Registry::default(), STRONGEST, rules, Side::Black)?;
        let (position, stream) = (Position::new(rules), Stream::new(seed));
        Ok(Self { position, opponent, adviser, stream, forfeit: None, earlier: [0; 3], saved: Vec::new() })
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.position.outcome().or(self.forfeit)
    }

    /// The computer, if it has this side.
    pub fn computer(&self, side: Side) -> Option<&Opponent> {
        self.opponent.as_ref().filter(|opponent| opponent.side == side)
    }

    fn name(&self, side: Side) -> &str {
        let person = if self.opponent.is_some() { "you" } else { side.name() };
        self.computer(side).map_or(person, |opponent| &opponent.name)
    }

    pub fn heading(&self) -> String {
        let [black, white] = Side::BOTH.map(|side| format!("{} ({})", self.name(side), symbol(side)));
        format!("{}: {black} against {white}", self.position.rules())
    }

    pub fn prompt(&self) -> String {
        let side = self.position.to_move();
        let whose = if self.opponent.is_some() {
            "Your move".to_owned()
        } else {
            format!("{}'s move", capitalised(side.name()))
        };
        format!("{whose} ({})", symbol(side))
    }

    /// Plays a person's move, or says why not.
    pub fn play(&mut self, cell: Cell) -> Result<(), String> {
        let has_choice = self.position.empty_cells().iter().any(|&cell| !self.position.is_forbidden(cell));
        if self.position.is_forbidden(cell) && has_choice {
            return Err(format!(
                "{cell} is forbidden: in renju black may not make an overline, two fours or two threes."
            ));
        }
        self.position.play(cell).map_err(|error| format!("{error}. Choose another cell."))
    }

    /// Has the computer move, and says what it did. If `halt` is set it does nothing.
    pub fn reply(&mut self, halt: &AtomicBool) -> Result<String> {
        let Some(opponent) = &mut self.opponent else { return Ok(String::new()) };
        let chosen = think(opponent, &self.position, &mut self.stream, halt);
        let played = chosen.and_then(|cell| {
            self.position.play(cell).map(|()| cell).map_err(|error| AgentError::Illegal(error.to_string()))
        });
        match played {
            Ok(cell) => Ok(format!("{} plays {cell}.", opponent.name)),
            Err(AgentError::Interrupted) => Ok(String::new()),
            Err(AgentError::Fatal(problem)) => Err(Error::failure(problem).at(&opponent.name)),
            Err(fault) => {
                self.forfeit = Some(Outcome::forfeit(opponent.side, fault.reason().unwrap_or(Reason::Crash)));
                Ok(format!("{} forfeits: {fault}.", opponent.name))
            }
        }
    }

    pub fn hint(&mut self, halt: &AtomicBool) -> Option<Cell> {
        // A stream of its own, so that asking changes none of the computer's moves.
        think(&mut self.adviser, &self.position, &mut Stream::new(self.position.key()), halt).ok()
    }

    /// Takes back the last move of a person, and any reply to it.
    pub fn undo(&mut self) -> Result<String, String> {
        let plies = (0..self.position.moves().len()).rfind(|&ply| self.computer(Side::after(ply)).is_none());
        let plies = plies.ok_or("There is nothing to undo.")?;
        let undone: Vec<String> = self.position.moves()[plies..].iter().map(Cell::to_string).collect();
        undone.iter().for_each(|_| _ = self.position.undo());
        self.forfeit = None;
        Ok(format!("Took back {}.", undone.join(" and ")))
    }

    pub fn save(&mut self, path: &Path) -> Result<String, String> {
        if path.exists() && !self.saved.iter().any(|saved| saved == path) {
            return Err(format!("{} already exists. Choose another name.", path.display()));
        }
        let players = Side::BOTH.map(|side| self.computer(side).map(|opponent| opponent.name.clone()));
        let record = GameRecord {
            players,
            moves: self.position.moves().to_vec(),
            recorded: self.outcome(),
            ..GameRecord::default()
        };
        let game = Refereed { record, position: self.position.clone() };
        let is_psq = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("psq"));
        std::fs::write(path, if is_psq { write_psq(&game) } else { write_sgf(&game) }).map_err(|error| {
            format!("Cannot write {}: {}. Choose another place.", path.display(), plain(&error))
        })?;
        self.saved.push(path.to_owned());
        let caveat = psq_caveat(self.position.rules()).filter(|_| is_psq).map(|caveat| format!(" {caveat}."));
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
        (self.earlier, self.forfeit, self.position) =
            (self.tally(), None, Position::new(self.position.rules()));
    }
}

fn think(
    player: &mut Opponent,
    position: &Position,
    stream: &mut Stream,
    halt: &AtomicBool,
) -> Result<Cell, AgentError> {
    // A person may take moves back, which an agent need not expect within one game.
    player.agent.new_game(position.rules(), stream.word())?;
    let mut context = Context::limited(stream, halt, None);
    let cell = player.agent.choose(position, &mut context);
    if context.is_halted() { Err(AgentError::Interrupted) } else { cell }
}

fn capitalised(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

use super::cell::{Cell, MAX_CELLS, MAX_SIDE};
use super::grid::Grid;
use super::line::{Direction, bits};
use super::outcome::{Outcome, Reason};
use super::rules::{Rules, Side, Symmetry};
use super::simd::prefetch;
use super::stream::Stream;

/// A game so far: its rules, its moves and, once it is over, its outcome.
///
/// ```
/// use kinarow::{Position, Rule, Rules, Side};
///
/// let mut position = Position::new(Rules::new(3, 3, 3, Rule::Freestyle)?);
/// for cell in ["a1", "a2", "b1", "b2", "c1"] {
///     position.play(cell.parse()?)?;
/// }
/// assert_eq!(position.outcome().and_then(|outcome| outcome.winner()), Some(Side::Black));
/// position.undo();
/// assert_eq!(position.outcome(), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
// The small fields come first, to share a cache line or two.
#[derive(Debug)]
#[repr(C)]
pub struct Position {
    moves: Vec<Cell>,
    /// The empty cells. A played cell's slot is filled with the last one.
    empty: Vec<Cell>,
    outcome: Option<Outcome>,
    grid: Grid,
    /// Where each cell stands in `empty`, or stood when it was played.
    slots: [u16; MAX_CELLS],
}

/// Why a move cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// The cell is outside the board.
    #[error("{0} is off the board")]
    OffBoard(Cell),
    /// The cell holds a stone.
    #[error("{0} is already taken")]
    Occupied(Cell),
    /// The game has ended.
    #[error("{0} comes after the end of the game")]
    GameOver(Cell),
    /// Under gravity, the cell below is empty.
    #[error("{0} has no stone under it")]
    Unsupported(Cell),
    /// Under gravity, the cell's column has no room.
    #[error("column {} ({}) is full", .0.col() + 1, Cell::column_name(.0.col()))]
    ColumnFull(Cell),
}

impl Position {
    /// The empty board.
    pub fn new(rules: Rules) -> Self {
        let empty: Vec<Cell> = rules.cells().collect();
        let mut slots = [0; MAX_CELLS];
        for (slot, cell) in empty.iter().enumerate() {
            slots[cell.index()] = slot as u16;
        }
        Self { grid: Grid::new(rules), moves: Vec::with_capacity(empty.len()), empty, slots, outcome: None }
    }

    /// The stones of `moves` with the game still on, for when their true order is unknown and the
    /// order given might end it early.
    pub(crate) fn set_up(rules: Rules, moves: &[Cell]) -> Result<Self, MoveError> {
        let mut position = Self::new(rules);
        for &cell in moves {
            position.play(cell)?;
            position.outcome = None;
        }
        Ok(position)
    }

    /// The rules of this game.
    #[inline]
    pub fn rules(&self) -> Rules {
        self.grid.rules()
    }

    /// Whose turn it is.
    #[inline]
    pub fn to_move(&self) -> Side {
        self.grid.to_move()
    }

    /// The moves so far, black's first.
    #[inline]
    pub fn moves(&self) -> &[Cell] {
        &self.moves
    }

    /// The empty cells, in an order that depends on the moves alone. Under gravity most are no [legal
    /// moves](Self::legal_moves).
    #[inline]
    pub fn empty_cells(&self) -> &[Cell] {
        &self.empty
    }

    /// The empty cells that a stone can be put on, in the same order. They include any that renju forbids.
    #[inline]
    pub(crate) fn playable_cells(&self) -> impl Iterator<Item = Cell> + Clone {
        self.empty.iter().copied().filter(|&cell| self.grid.landing(cell) == cell)
    }

    /// The moves to choose from: the empty cells row by row, without those that renju forbids unless it forbids them
    /// all. Under gravity they are the lowest empty cell of each column, from the left. A finished game has none.
    pub fn legal_moves(&self) -> Vec<Cell> {
        if self.outcome.is_some() {
            return Vec::new();
        }
        let row = |row| bits(self.grid.empty_in_row(row).into()).map(move |col| Cell::at(row, col));
        if self.rules().drops() {
            return row(0).map(|top| self.grid.landing(top)).collect();
        }
        let mut moves = Vec::with_capacity(self.empty.len());
        (0..self.rules().rows()).for_each(|number| moves.extend(row(number)));
        let fouls = self.grid.fouls();
        if (1..moves.len()).contains(&fouls.count()) {
            moves.retain(|&cell| !fouls.has(cell));
        }
        moves
    }

    /// Whose stone is on `cell`, if any.
    #[inline]
    pub fn stone(&self, cell: Cell) -> Option<Side> {
        self.grid.stone(cell)
    }

    /// How the game ended, or `None` while it goes on.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// A hash of the stones and the rules, for transposition tables. It ignores the order of
    /// play, and its values may change between releases.
    #[inline]
    pub fn key(&self) -> u64 {
        self.grid.hash()
    }

    /// Whether `side` would win by playing `cell`, whoever is to move.
    pub fn would_win(&self, side: Side, cell: Cell) -> bool {
        self.is_free(cell) && self.grid.wins(side, cell)
    }

    /// Whether the side to move would lose by playing `cell`. Only black can, and only in renju.
    #[inline]
    pub fn is_forbidden(&self, cell: Cell) -> bool {
        self.grid.restricts(self.to_move()) && self.is_free(cell) && self.grid.forbids(Side::Black, cell)
    }

    /// Plays `cell` for the side to move. A forbidden cell can be played, and loses.
    ///
    /// # Errors
    /// If the cell is off the board, taken or in mid-air, or the game is over. Nothing changes then.
    #[inline]
    pub fn play(&mut self, cell: Cell) -> Result<(), MoveError> {
        self.check(cell)?;
        self.outcome = self.grid.judge(cell);
        self.grid.make(cell);
        self.moves.push(cell);
        let slot = self.slots[cell.index()];
        self.slots[self.empty[self.empty.len() - 1].index()] = slot;
        self.empty.swap_remove(slot.into());
        Ok(())
    }

    /// Starts to fetch what a move and a look at the stones will touch, if the board is small.
    #[inline]
    pub(crate) fn prefetch(&self) {
        let rules = self.rules();
        [self.moves.first(), self.empty.first(), self.empty.last()]
            .into_iter()
            .flatten()
            .for_each(|cell| prefetch(cell));
        for side in Side::BOTH {
            Direction::ALL
                .iter()
                .for_each(|direction| prefetch(&self.grid.lines(side)[direction.line(Cell::ORIGIN)]));
        }
        (0..rules.rows().min(8)).for_each(|row| prefetch(&self.slots[row * MAX_SIDE]));
    }

    /// The position after a move that can be played.
    pub(crate) fn after(&self, cell: Cell) -> Self {
        let mut next = self.clone();
        next.play(cell).expect("the cell is playable and the game goes on");
        next
    }

    #[inline]
    pub(crate) fn check(&self, cell: Cell) -> Result<(), MoveError> {
        if self.outcome.is_some() {
            Err(MoveError::GameOver(cell))
        } else if !self.rules().contains(cell) {
            Err(MoveError::OffBoard(cell))
        } else if self.grid.is_playable(cell) {
            Ok(())
        } else if self.stone(cell).is_none() {
            Err(MoveError::Unsupported(cell))
        } else if self.rules().drops() && self.stone(self.grid.landing(cell)).is_some() {
            Err(MoveError::ColumnFull(cell))
        } else {
            Err(MoveError::Occupied(cell))
        }
    }

    /// Why `cell` is not among the [legal moves](Self::legal_moves), if it is not.
    pub(crate) fn objection(&self, cell: Cell) -> Option<String> {
        let is_avoidable = || self.is_forbidden(cell) && !self.legal_moves().contains(&cell);
        self.check(cell).err().map(|error| error.to_string()).or_else(|| {
            is_avoidable().then(|| {
                format!(
                    "{cell} is forbidden: in renju black may not make an overline, two fours or two threes"
                )
            })
        })
    }

    /// Takes back the last move and returns it, or `None` on the empty board.
    #[inline]
    pub fn undo(&mut self) -> Option<Cell> {
        let cell = self.moves.pop()?;
        self.grid.unmake(cell);
        self.outcome = None;
        let slot = usize::from(self.slots[cell.index()]);
        let last = self.empty.len();
        self.empty.push(cell);
        self.empty.swap(slot, last);
        self.slots[self.empty[last].index()] = last as u16;
        Some(cell)
    }

    /// The board's symmetries that leave the stones as they are.
    pub(crate) fn symmetries(&self) -> impl Iterator<Item = Symmetry> {
        let keeps = |symmetry: Symmetry, cell| self.stone(symmetry.apply(cell)) == self.stone(cell);
        Symmetry::all(self.rules())
            .filter(move |&symmetry| self.moves.iter().all(|&cell| keeps(symmetry, cell)))
    }

    /// The cells on which `side` would win at once, whoever is to move.
    pub(crate) fn winning_cells(&self, side: Side) -> Vec<Cell> {
        self.playable_cells().filter(|&cell| self.grid.wins(side, cell)).collect()
    }

    #[inline]
    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    #[inline]
    fn is_free(&self, cell: Cell) -> bool {
        self.rules().contains(cell) && self.grid.is_playable(cell)
    }

    /// The cells that the side to move may not play, row by row. A finished game has none.
    pub(crate) fn forbidden_cells(&self) -> impl Iterator<Item = Cell> {
        self.grid.fouls().cells().filter(|_| self.outcome.is_none())
    }

    /// The stones of the line that won the game, if one did.
    pub(crate) fn winning_line(&self) -> Vec<Cell> {
        let won = self.outcome.filter(|outcome| outcome.reason() == Reason::Line);
        let line = won.and(self.moves.last()).and_then(|&last| {
            let (direction, run) = self.grid.winning_run(!self.to_move(), last)?;
            Some(bits(run.into()).map(|bit| direction.cell_at(last, bit)).collect())
        });
        line.unwrap_or_default()
    }

    /// The foul that lost the game, such as `a double three`, if one did.
    pub(crate) fn foul(&self) -> Option<&'static str> {
        self.outcome.filter(|outcome| outcome.reason() == Reason::Forbidden)?;
        let mut before = self.clone();
        let cell = before.undo()?;
        Some(before.grid.name_of_foul(cell))
    }

    /// A uniform choice among the legal moves. The board must not be full.
    #[inline]
    pub(crate) fn random_move(&self, stream: &mut Stream) -> Cell {
        if self.rules().drops() {
            let open = self.grid.empty_in_row(0);
            let col = bits(open.into()).nth(stream.below(open.count_ones() as usize));
            return self.grid.landing(Cell::at(0, col.unwrap_or(0)));
        }
        let cell = self.empty[stream.below(self.empty.len())];
        if !self.is_forbidden(cell) {
            return cell;
        }
        // Sharing a forbidden cell's chance equally among the others keeps the choice uniform.
        self.grid.draw_allowed(&self.empty, stream).map_or(cell, |index| self.empty[index])
    }
}

impl Clone for Position {
    fn clone(&self) -> Self {
        let Self { grid, moves, empty, slots, outcome } = self;
        Self {
            grid: grid.clone(),
            moves: moves.clone(),
            empty: empty.clone(),
            slots: *slots,
            outcome: *outcome,
        }
    }

    /// Reuses the allocations: a tournament does this for every game.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if self.rules() != source.rules() {
            *self = source.clone();
        }
        self.grid.copy_stones(&source.grid);
        self.moves.clone_from(&source.moves);
        self.empty.clone_from(&source.empty);
        let used = self.rules().rows() * MAX_SIDE;
        self.slots[..used].copy_from_slice(&source.slots[..used]);
        self.outcome = source.outcome;
    }
}

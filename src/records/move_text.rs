//! One game's moves as sites and terminals show them: `1. h8 h9 2. i8`, `h8_h9_i8`, or PlayOK's, with its swap.
//! Under gravity, each line of column digits is a game. So is each line that is a board.

use super::board_lines;
use super::game::{GameRecord, Games, RecordText, one_game, winner_of_score};
use super::text::numbered_lines;
use crate::error::{Error, Result};
use crate::game::notation::{
    count_rows_from_top, have_scores, is_columns, is_separator, parse_cells, parse_moves, push_move,
    without_move_numbers, without_score,
};
use crate::game::{Cell, Rule, Rules, Side};

const NUMBERS_ALONE: &str = "a move in numbers does not say whether it counts from 0 or 1: write a column's letter \
                             and a row from 1, so that the top left cell is a1 and the centre of 15x15 is h8; \
                             column digits need ⟨rule=gravity⟩";

/// A game that never uses the first column would look sound, so one 0 speaks for the whole file.
pub(super) const COLUMNS_FROM_ZERO: &str = "there is a column 0, so the file seems to count from 0, and none of its \
    games is read: add 1 to every column, as the left one is 1";

/// The moves of some text, and what else it says.
#[derive(Default)]
pub(super) struct MoveText {
    pub moves: Vec<Cell>,
    /// Whether the player who began ended up as white.
    pub swapped: bool,
    /// Whether the last turn was spent on choosing a colour.
    just_chose: bool,
    /// The turns that placed no stone.
    stoneless_turns: usize,
}

impl MoveText {
    /// Whether the next move can have this number, whether moves are counted singly or in twos.
    fn is_next(&self, number: usize) -> bool {
        let plies = self.moves.len();
        [plies, plies / 2, (plies + self.stoneless_turns) / 2].map(|before| before + 1).contains(&number)
    }

    pub fn add_line(&mut self, line: &str) -> Result<()> {
        let mut cells = Vec::new();
        for word in line.split(|c| is_separator(c) || c == '_').filter(|word| !word.is_empty()) {
            let plies = self.moves.len();
            let word = match word.split_once(['.', ')', ':']) {
                _ if word == "*" || winner_of_score(word).is_some() => continue,
                Some((number, rest)) if let Ok(number) = number.parse() => {
                    if !self.is_next(number) {
                        return Err(Error::input(format!(
                            "move {} is numbered {number}: give one whole game, with only the moves played",
                            plies + 1
                        )));
                    }
                    rest.trim_start_matches('.')
                }
                _ => word.trim_end_matches([':', '.']),
            };
            if let Some(side) = Side::BOTH.into_iter().find(|side| side.name().eq_ignore_ascii_case(word)) {
                self.swapped = side != Side::after(plies);
                self.just_chose = true;
                self.stoneless_turns += 1;
            } else if word == "--" && self.just_chose {
                self.stoneless_turns += 1;
            } else if word == "--" {
                return Err(Error::input(format!(
                    "move {} is a pass: moves must alternate from black",
                    plies + 1
                )));
            } else if let Ok(number) = word.parse::<isize>() {
                if !number.try_into().is_ok_and(|number| self.is_next(number)) {
                    return Err(Error::input(NUMBERS_ALONE));
                }
            } else {
                for part in word.split(['-', '>', '→']) {
                    parse_cells(part, &mut cells)?;
                    cells.iter().try_for_each(|&cell| push_move(&mut self.moves, cell))?;
                }
                self.just_chose &= self.moves.len() == plies;
            }
        }
        Ok(())
    }
}

fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> + Clone {
    numbered_lines(text).filter(|(_, line)| !line.starts_with('#'))
}

/// Whether it starts with a move or a number.
pub(super) fn is_move_text(text: &str) -> bool {
    lines(text).next().is_some_and(|(_, line)| {
        let mut first = MoveText::default();
        _ = first.add_line(line);
        !first.moves.is_empty()
            || line.trim_start_matches(['(', '[', '-']).starts_with(|c: char| c.is_ascii_digit())
    })
}

pub(super) fn read(file: RecordText<'_>) -> Games<'_> {
    let gravity = file.flags.rules().ok().filter(|rules| rules.drops());
    if let Some(boards) = file.flags.rules().ok().and_then(|rules| read_boards(file.text, rules)) {
        return boards;
    } else if !file.flags.rule.is_some_and(Rule::drops)
        || !lines(file.text).next().is_some_and(|(_, line)| is_columns(line))
    {
        return one_game(read_game(file.text).map(|mut record| {
            gravity.into_iter().for_each(|rules| count_rows_from_top(&mut record.moves, rules));
            record
        }));
    }
    // One numbered list may run over several lines.
    if let Some(rules) = gravity.filter(|_| {
        lines(file.text).nth(1).is_some_and(|(_, line)| line.contains('.') && !line.starts_with("1."))
    }) {
        let mut record = GameRecord { line: 1, ..GameRecord::default() };
        let text = Vec::from_iter(lines(file.text).map(|(_, line)| line)).join(" ");
        return one_game(parse_moves(&text, rules, &mut record.moves).map(|()| record));
    }
    let is_one_line = !file.text.contains('\n');
    let texts = lines(file.text).map(|(_, text)| text);
    let scored = file.flags.rules().ok().filter(|&rules| !is_one_line && have_scores(texts, rules));
    let games = lines(file.text)
        .map(move |(line, text)| (line, scored.and_then(|rules| without_score(text, rules)).unwrap_or(text)));
    if let Some((line, _)) =
        games.clone().find(|(_, text)| is_columns(text) && without_move_numbers(text).contains('0'))
        && !is_one_line
    {
        return one_game(Err(Error::input(COLUMNS_FROM_ZERO).on_line(line)));
    }
    Box::new(games.map(move |(line, text)| {
        let mut record = GameRecord { line, ..GameRecord::default() };
        let read = parse_moves(text, file.flags.rules()?, &mut record.moves);
        read.map(|()| record).map_err(|error| if is_one_line { error } else { error.on_line(line) })
    }))
}

/// A game for each board. Its order of moves is made up, so they are all its opening, and no player's.
fn read_boards(text: &str, rules: Rules) -> Option<Games<'_>> {
    let is_one_line = !text.contains('\n');
    Some(Box::new(board_lines::read(text, rules)?.map(move |(line, moves)| {
        let moves = moves.map_err(|error| if is_one_line { error } else { error.on_line(line) })?;
        Ok(GameRecord { line, opening_plies: moves.len(), moves, ..GameRecord::default() })
    })))
}

fn read_game(text: &str) -> Result<GameRecord> {
    if is_columns(text) {
        return Err(Error::input(NUMBERS_ALONE));
    }
    let mut read = MoveText::default();
    let mut move_lines = Vec::new();
    let is_one_line = !text.contains('\n');
    for (number, line) in lines(text) {
        read.add_line(line).map_err(|error| if is_one_line { error } else { error.on_line(number) })?;
        move_lines.resize(if is_one_line { 0 } else { read.moves.len() }, number);
    }
    let line = move_lines.first().copied().unwrap_or(1);
    Ok(GameRecord { line, moves: read.moves, move_lines, ..GameRecord::default() })
}

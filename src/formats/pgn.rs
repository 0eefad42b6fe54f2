//! Results as PGN, for Ordo and BayesElo. They take White for the first mover, so gomoku's black
//! is written as White.

use super::game::Refereed;
use crate::board::Outcome;

pub(crate) fn write_pgn(game: &Refereed, outcome: Outcome, round: u64) -> String {
    let [first, second] = game.players().map(|name| name.replace('\\', "\\\\").replace('"', "\\\""));
    let result = outcome.winner().map_or("1/2-1/2", |winner| ["1-0", "0-1"][winner.index()]);
    format!(
        "[Event \"{}\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"{round}\"]\n[White \"{first}\"]\n[Black \"{second}\"]\n\
         [Result \"{result}\"]\n[Termination \"{}\"]\n[PlyCount \"{}\"]\n\n{result}\n\n",
        game.position.rules(),
        outcome.reason(),
        game.record.moves.len()
    )
}

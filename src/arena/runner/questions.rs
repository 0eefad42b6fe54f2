//! Asks an agent about many positions, each as if it began a game: on threads, or in batches.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::{TICK, Threads};
use crate::agents::{RankedMove, Ranking, answer_seed};
use crate::arena::referee::{BatchPlayer, Conditions, Entrant, Game, Player};
use crate::error::Result;
use crate::game::{Position, mix};
use crate::sorting::Order;

/// At least one move, or the fault that was committed in place of any.
pub(crate) type Answer = Result<Ranking, String>;

/// It owns all that it needs, so that a thread can be left behind with it.
pub(crate) struct Questions {
    pub entrant: Arc<Entrant>,
    pub count: usize,
    /// The position with each index, and a seed for it.
    pub position: Box<dyn Fn(usize) -> (Position, u64) + Send + Sync>,
    /// How many moves to rank. With none, an agent answers just as it would in a game.
    pub top: usize,
    /// How often an illegal answer is sent back.
    pub retries: u32,
}

/// Gets the number of new answers several times a second. Its error ends the work.
pub(crate) type OnProgress<'a> = dyn FnMut(usize) -> Result<()> + 'a;

impl Questions {
    /// The answers with their indices, in order, and the error that cut them short, if one did.
    pub fn ask(self, threads: usize, progress: &mut OnProgress<'_>) -> (Vec<(usize, Answer)>, Result<()>) {
        let mut answers = Vec::new();
        let result = BatchPlayer::new(&self.entrant).and_then(|player| match player {
            Some(player) => self.ask_in_batches(player, &mut answers, progress),
            None => self.ask_on_threads(threads, &mut answers, progress),
        });
        answers.order_by_key(|&(index, _)| index);
        (answers, result)
    }

    /// The game at one position, and the seed of [`Agent::new_game`](crate::Agent::new_game) for it.
    fn game(&self, index: usize) -> (Game, u64) {
        let (start, seed) = (self.position)(index);
        let clocks = [self.entrant.clock; 2];
        (
            Game::new(
                start,
                Conditions { seed, clocks, retries: self.retries, annotated: true, ..Conditions::default() },
            ),
            mix(seed, 0),
        )
    }

    fn ask_in_batches(
        &self,
        mut player: BatchPlayer,
        answers: &mut Vec<(usize, Answer)>,
        progress: &mut OnProgress<'_>,
    ) -> Result<()> {
        let mut waiting = (0..self.count).map(|index| self.game(index)).peekable();
        while let Some(rules) = waiting.peek().map(|(game, _)| game.position().rules()) {
            let of_one_board =
                std::iter::from_fn(|| waiting.next_if(|(game, _)| game.position().rules() == rules));
            let mut games = Vec::from_iter(of_one_board.take(player.batch_size));
            let seeds =
                Vec::from_iter(games.iter().map(|(game, seed)| answer_seed(*seed, game.position(), 0)));
            let rankings = player.rank(
                &mut Vec::from_iter(games.iter_mut().map(|(game, _)| game)),
                &seeds,
                self.top.max(1),
            )?;
            while let mut again =
                Vec::from_iter(games.iter_mut().map(|(game, _)| game).filter(|game| game.awaits_retry()))
                && !again.is_empty()
            {
                let seeds = Vec::from_iter(again.iter().map(|game| game.answer_seed()));
                player.take_turns(&mut again, &seeds)?;
            }
            let mut rankings = rankings.into_iter();
            for (game, _) in &games {
                answers.push((answers.len(), answer_of(game, rankings.next().unwrap_or_default())));
            }
            progress(games.len())?;
        }
        Ok(())
    }

    fn ask_on_threads(
        self,
        threads: usize,
        answers: &mut Vec<(usize, Answer)>,
        progress: &mut OnProgress<'_>,
    ) -> Result<()> {
        let halt = Arc::new(AtomicBool::new(false));
        let next = AtomicUsize::new(0);
        let total = self.count;
        let for_threads = Arc::clone(&halt);
        let threads =
            Threads::spawn(threads.min(total).max(1), &[Arc::clone(&self.entrant)], move |_, send| {
                // A player for each thread, since an engine is slow to start.
                let mut player = Player::new(&self.entrant, &for_threads);
                while let index = next.fetch_add(1, Ordering::Relaxed)
                    && index < total
                {
                    let (mut game, seed) = self.game(index);
                    player.take_transcript(false);
                    let ranking = player
                        .rank(&mut game, seed, self.top)
                        .map_err(|error| self.entrant.failure(&error))?;
                    send((index, answer_of(&game, ranking)));
                }
                Ok(())
            })?;
        let mut result = Ok(());
        while answers.len() < total && result.is_ok() {
            let before = answers.len();
            let received = threads.receive(TICK, answers).map(drop);
            result = progress(answers.len() - before).and(received);
        }
        halt.store(true, Ordering::Relaxed);
        threads.wind_down();
        result
    }
}

/// An agent that ranks no moves has the one that it played, with whatever it said of that.
fn answer_of(game: &Game, mut ranking: Ranking) -> Answer {
    if let Some(fault) = game.fault() {
        return Err(fault.to_owned());
    } else if ranking.moves.is_empty() {
        let said = game.annotations().and_then(<[_]>::last).cloned().unwrap_or_default();
        let line = vec![game.position().moves()[game.opening_plies()]];
        ranking.moves = vec![RankedMove {
            line,
            score: said.score,
            depth: said.depth,
            nodes: said.nodes,
            ..RankedMove::default()
        }];
    }
    Ok(ranking)
}

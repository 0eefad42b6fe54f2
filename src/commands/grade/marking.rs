//! Has an agent answer a set of positions, and marks its answers.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rayon::ThreadPool;

use super::positions::{PositionSet, has_exact_values};
use super::test_position::{Mistake, Task, TestPosition};
use crate::arena::experiment::Experiment;
use crate::arena::referee::Entrant;
use crate::arena::runner::{Answer, OnProgress, Questions};
use crate::arena::stats::Estimate;
use crate::commands::polling;
use crate::error::{Error, Result};
use crate::game::{Cell, Position, mix, mix_text};
use crate::parallel;
use crate::sorting::Order;

/// One agent's answers to one set of positions.
pub(crate) struct Grade {
    pub agent: String,
    pub set: Arc<PositionSet>,
    /// Each with the index of its position and the answer given, the gravest first.
    pub mistakes: Vec<(usize, Option<Cell>, Mistake)>,
    /// The task of each answer that was proved neither to keep its win nor to give it away.
    unsettled: Vec<Task>,
    /// Why it gave no legal answer, for each position that it gave none to.
    pub faults: Vec<String>,
    pub values: Values,
}

/// How a network's own values, from -1 to 1, compare with the exact ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct Values {
    pub positions: u64,
    squared_errors: f64,
    right: u64,
}

impl Values {
    fn add(&mut self, value: f64, truth: f64) {
        self.positions += 1;
        self.squared_errors += (value - truth).powi(2);
        self.right += u64::from(value.round() == truth);
    }

    /// The mean squared error, and the share of values that are nearest to the right result.
    pub fn error_and_accuracy(self) -> Option<[f64; 2]> {
        (self.positions > 0)
            .then(|| [self.squared_errors, self.right as f64].map(|sum| sum / self.positions as f64))
    }
}

impl Grade {
    pub fn positions(&self) -> u64 {
        self.set.positions.len() as u64
    }

    pub fn blunders(&self) -> Blunders {
        let blunders = self.count(|mistake| mistake.blunder.is_some());
        Blunders { positions: self.positions(), blunders, unsettled: self.unsettled.len() as u64 }
    }

    pub fn blunders_by_task(&self) -> BTreeMap<Task, Blunders> {
        let mut tasks = BTreeMap::<Task, Blunders>::new();
        self.set.positions.iter().for_each(|position| tasks.entry(position.task).or_default().positions += 1);
        for (position, _, mistake) in &self.mistakes {
            tasks.entry(self.set.positions[*position].task).or_default().blunders +=
                u64::from(mistake.blunder.is_some());
        }
        self.unsettled.iter().for_each(|&task| tasks.entry(task).or_default().unsettled += 1);
        tasks
    }

    pub fn missed_wins(&self) -> u64 {
        self.count(|mistake| mistake.missed_win)
    }

    pub fn missed_blocks(&self) -> u64 {
        self.count(|mistake| mistake.missed_block)
    }

    fn count(&self, kind: fn(&Mistake) -> bool) -> u64 {
        self.mistakes.iter().filter(|(.., mistake)| kind(mistake)).count() as u64
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Blunders {
    pub positions: u64,
    pub blunders: u64,
    pub unsettled: u64,
}

impl Blunders {
    /// Their share of the answers that are settled, if there are any.
    pub fn rate(self) -> Option<Estimate> {
        let positions = (self.positions - self.unsettled) as f64;
        (positions > 0.0).then(|| Estimate::wilson(self.blunders as f64 / positions, positions))
    }
}

/// How many answers are marked between two looks at `progress`.
const MARKED_AT_ONCE: usize = 64;

/// The solver's nodes for all of an agent's answers that threats alone do not settle, and the least and most for one.
const SETTLING_NODES: u64 = 200_000;
const NODES_FOR_ONE: [u64; 2] = [500, 50_000];

/// Has an agent answer every position on `threads`, and then marks the answers in `pool`. `progress` gets the number of new
/// answers several times a second, and its error ends the work.
pub(crate) fn grade_agent(
    entrant: &Arc<Entrant>,
    set: &Arc<PositionSet>,
    experiment: &Experiment,
    threads: usize,
    pool: &ThreadPool,
    halt: &AtomicBool,
    progress: &mut OnProgress<'_>,
) -> Result<Grade> {
    let key = mix_text(mix(experiment.seed, set.rules.key()), &entrant.name);
    let ask = |positions: Vec<Vec<Cell>>, progress: &mut OnProgress<'_>| {
        let rules = set.rules;
        let count = positions.len();
        let position = Box::new(move |index: usize| {
            (
                Position::set_up(rules, &positions[index]).expect("a test position's moves are legal"),
                mix(key, index as u64),
            )
        });
        let (answers, result) =
            Questions { entrant: Arc::clone(entrant), count, position, top: 0, retries: experiment.retries }
                .ask(threads, progress);
        result.map(|()| Vec::from_iter(answers.into_iter().map(|(_, answer)| answer)))
    };
    let answers = ask(set.positions.iter().map(|position| position.moves.clone()).collect(), progress)?;
    let values = grade_values(set, &answers, |positions| ask(positions, &mut |_| progress(0)))?;
    let answers = Vec::from_iter(answers.into_iter().enumerate());
    let mark = |(index, answer): &(usize, Answer)| {
        let cell = answer.as_ref().ok().map(|ranking| ranking.moves[0].cell());
        Some((*index, cell, set.positions[*index].mark(set.rules, cell, halt)?))
    };
    let mut mistakes = Vec::new();
    for answers in answers.chunks(MARKED_AT_ONCE) {
        let work = || pool.install(|| parallel::map(answers.len(), |index| mark(&answers[index])));
        mistakes.extend(polling(|| drop(progress(0)), work).into_iter().flatten());
        progress(0)?;
    }
    let is_unsettled = |(.., mistake): &(_, _, Mistake)| mistake.is_unsettled;
    let mut doubtful = Vec::from_iter(mistakes.extract_if(.., |marked| is_unsettled(marked)));
    let nodes = (SETTLING_NODES / doubtful.len().max(1) as u64).clamp(NODES_FOR_ONE[0], NODES_FOR_ONE[1]);
    for some in doubtful.chunks_mut((NODES_FOR_ONE[1] / nodes) as usize * pool.current_num_threads()) {
        let settle = |place: usize| {
            let (index, cell, mistake) = some[place];
            (index, cell, set.positions[index].settle(set.rules, cell, nodes, mistake))
        };
        let settled = pool.install(|| parallel::map(some.len(), settle));
        some.copy_from_slice(&settled);
        progress(0)?;
    }
    let unsettled = doubtful
        .iter()
        .filter(|marked| is_unsettled(marked))
        .map(|&(index, ..)| set.positions[index].task)
        .collect();
    mistakes.extend(doubtful.into_iter().filter(|(.., mistake)| mistake.is_one()));
    mistakes
        .order_by_key(|(index, _, mistake)| (Reverse(mistake.severity()), set.positions[*index].moves.len()));
    let faults = answers.into_iter().filter_map(|(_, answer)| answer.err()).collect();
    Ok(Grade { agent: entrant.name.clone(), set: Arc::clone(set), mistakes, unsettled, faults, values })
}

/// Holds a network's values against the exact ones. Each position is followed by the one after its solution, since a
/// position that allows a blunder is never lost.
fn grade_values(
    set: &PositionSet,
    answers: &[Answer],
    ask: impl FnOnce(Vec<Vec<Cell>>) -> Result<Vec<Answer>>,
) -> Result<Values> {
    let said = |answer: &Answer| answer.as_ref().ok()?.network_value;
    let mut values = Values::default();
    if has_exact_values(set.rules) && answers.iter().any(|answer| said(answer).is_some()) {
        let truths = set.positions.iter().map(TestPosition::value);
        let sequels = set
            .positions
            .iter()
            .filter_map(|position| Some((position.after_solution(set.rules)?, position.value()?)));
        let (sequels, opposites): (Vec<_>, Vec<_>) = sequels.unzip();
        let replies = ask(sequels)?;
        let own = answers.iter().zip(truths).filter_map(|(answer, truth)| said(answer).zip(truth));
        let opponents =
            replies.iter().zip(opposites).filter_map(|(reply, truth)| Some((-said(reply)?, truth)));
        own.chain(opponents).for_each(|(value, truth)| values.add(value.into(), 2.0 * truth.points() - 1.0));
    }
    Ok(values)
}

pub(crate) fn interrupted() -> Error {
    Error::failure("interrupted, so no grades were written")
}

//! Puts one question to several threads. Each searches all of it, over one table, and keeps out of the others' way. The
//! first answer ends the search. It is the same whichever thread finds it, though the count of nodes is not.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;

use super::Solver;
use super::context::{NODES_PER_POLL, Occupied, ProofContext, StopCheck};
use super::prover::{Prover, prover_for};
use super::table::ProofMemory;
use crate::error::Stopped;

/// A question gets more threads only once one has spent this many nodes on it. Tests want them in every search.
const NODES_ALONE: u64 = if cfg!(test) { 1 } else { 20_000 };
/// A proof on the largest board may be a thousand plies deep.
const STACK_BYTES: usize = 32 << 20;

pub(super) type Question<'a, T> =
    dyn Fn(&mut dyn Prover, &mut ProofContext<'_>) -> Result<T, Stopped> + Sync + 'a;

impl Solver {
    /// The answer, unless the first thread has spent `most_nodes` or is told to stop.
    pub(super) fn ask<T: Send + Sync>(
        &mut self,
        most_nodes: u64,
        should_stop: &mut StopCheck<'_>,
        question: &Question<'_, T>,
    ) -> Option<T> {
        let alone = if self.threads == 1 { most_nodes } else { most_nodes.min(NODES_ALONE) };
        let team = Team { memory: &self.memory, occupied: None, without: self.without, question };
        let (answer, nodes) = team.search(self.prover.as_mut(), self.nodes, alone, should_stop);
        self.nodes = nodes;
        if answer.is_some() || alone == most_nodes || should_stop(nodes) {
            return answer;
        }
        let occupied = Occupied::new();
        let answer = OnceLock::new();
        let team = Team { occupied: Some(&occupied), ..team };
        let rules = self.rules;
        let is_over = AtomicBool::new(false);
        let helped = AtomicU64::new(0);
        let finish = |found: Option<T>| {
            found.map(|found| answer.get_or_init(|| found));
            is_over.store(true, Relaxed);
        };
        let help = || {
            let should_stop = &mut |nodes| {
                helped.fetch_add(NODES_PER_POLL.min(nodes), Relaxed);
                is_over.load(Relaxed)
            };
            finish(team.search(prover_for(rules).as_mut(), 0, u64::MAX, should_stop).0);
        };
        let nodes = thread::scope(|scope| {
            // If the system will start fewer threads, fewer will do.
            (1..self.threads)
                .for_each(|_| _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help));
            let should_stop = &mut |nodes| should_stop(nodes + helped.load(Relaxed)) || is_over.load(Relaxed);
            let (found, nodes) = team.search(self.prover.as_mut(), nodes, most_nodes, should_stop);
            finish(found);
            nodes
        });
        self.nodes = nodes + helped.into_inner();
        answer.into_inner()
    }
}

/// What the threads on a question share.
struct Team<'a, T> {
    memory: &'a ProofMemory,
    occupied: Option<&'a Occupied>,
    without: u16,
    question: &'a Question<'a, T>,
}

impl<T> Team<'_, T> {
    /// One thread's answer, and its count of `nodes` by then.
    fn search(
        &self,
        prover: &mut dyn Prover,
        nodes: u64,
        most_nodes: u64,
        should_stop: &mut StopCheck<'_>,
    ) -> (Option<T>, u64) {
        let should_stop = &mut |nodes| should_stop(nodes);
        let mut context = ProofContext::new(self.memory, nodes, should_stop);
        context.occupied = self.occupied;
        context.without = self.without;
        (context.within(most_nodes, |context| (self.question)(prover, context)), context.nodes)
    }
}

//! The maker-breaker (weak) game: the maker tries to fill one of its lines, and the breaker only blocks.

use super::context::ProofContext;
use super::lines::{LiveLines, Survey, WHOLE};
use crate::board::Cells;
use crate::error::Stopped;

const SALT: u64 = 0x7765_616b;
const MAKER_WINS: u8 = 1;
const BREAKER_HOLDS: u8 = 2;
/// Above this Erdős-Selfridge potential, a pairing strategy is too unlikely to look for.
const PAIRING_POTENTIAL: u64 = 5 * WHOLE / 2;

/// The cells that the maker's win needs, or `None` if the breaker holds.
pub(super) type Answer<const W: usize> = Result<Option<Cells<W>>, Stopped>;

pub(super) struct MakerBreaker<const W: usize> {
    survey: Survey<W>,
}

impl<const W: usize> MakerBreaker<W> {
    pub fn new() -> Self {
        Self { survey: Survey::new() }
    }

    pub fn maker_to_move(&mut self, mut lines: LiveLines<W>, context: &mut ProofContext<'_>) -> Answer<W> {
        context.count_node()?;
        if let Some(zone) = lines.0.iter().copied().find(|line| line.has_at_most(1)).or_else(|| lines.fork())
        {
            return Ok(Some(zone));
        }
        self.drop_paired(&mut lines);
        let (potential, heaviest) =
            (lines.potential(), self.survey.weights.iter().copied().max().unwrap_or(0));
        if potential + heaviest < WHOLE {
            return Ok(None);
        }
        let (key, began) = (lines.key(SALT), context.nodes);
        if let Some((answer, zone)) = context.table.get(key) {
            return Ok((answer == MAKER_WINS).then(|| Cells::unpacked(zone)));
        }
        let paired = potential < PAIRING_POTENTIAL && lines.has_pairing();
        let zone = if paired { None } else { self.try_moves(&lines, context)? };
        let answer = if zone.is_some() { MAKER_WINS } else { BREAKER_HOLDS };
        context.table.put(key, answer, zone.map_or(0, Cells::packed), context.nodes - began);
        Ok(zone)
    }

    /// Surveys the lines, after dropping those of any two cells that lie on exactly the same ones:
    /// the breaker answers either cell with the other.
    fn drop_paired(&mut self, lines: &mut LiveLines<W>) {
        loop {
            self.survey.clear();
            self.survey.add(lines);
            let companions = &self.survey.companions;
            let has_twin = |&cell: &usize| {
                (companions[cell] - Cells::only(cell)).iter().any(|other| companions[other].has(cell))
            };
            let paired = self
                .survey
                .live
                .iter()
                .filter(has_twin)
                .fold(Cells::NONE, |cells, cell| cells | Cells::only(cell));
            if paired.is_empty() {
                return;
            }
            lines.0.retain(|&line| (line & paired).is_empty());
        }
    }

    fn try_moves(&mut self, lines: &LiveLines<W>, context: &mut ProofContext<'_>) -> Answer<W> {
        let mut moves = self.survey.moves();
        // A threat whose forced answer lies on no other line costs the maker nothing.
        let is_free = |&cell: &usize| {
            let wastes_the_answer = |&line: &Cells<W>| {
                (line - Cells::only(cell)).iter().all(|other| self.survey.weights[other] == WHOLE / 4)
            };
            lines.0.iter().filter(|line| line.has(cell) && line.len() == 2).any(wastes_the_answer)
        };
        if let Some(cell) = lines.within(2).iter().find(is_free) {
            moves = vec![cell];
        }
        for cell in moves {
            if let Some(zone) = self.breaker_to_move(&lines.claimed(cell), context)? {
                return Ok(Some(zone | Cells::only(cell)));
            }
        }
        Ok(None)
    }

    /// No line may be full already.
    pub fn breaker_to_move(&mut self, lines: &LiveLines<W>, context: &mut ProofContext<'_>) -> Answer<W> {
        if lines.potential() < WHOLE {
            return Ok(None);
        }
        let moves = match lines.within(1).iter().next() {
            Some(forced) => vec![forced],
            None => {
                self.survey.clear();
                self.survey.add(lines);
                self.survey.moves()
            }
        };
        // A move outside the cells that refute another move is refuted in the same way.
        let (mut relevant, mut zone) = (Cells::ALL, Cells::NONE);
        for cell in moves {
            if relevant.has(cell) {
                let Some(needed) = self.maker_to_move(lines.blocked(cell), context)? else { return Ok(None) };
                (relevant, zone) = (relevant & needed, zone | needed | Cells::only(cell));
            }
        }
        Ok(Some(zone))
    }
}

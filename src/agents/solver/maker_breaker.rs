//! The maker-breaker (weak) game: the maker tries to fill one of its lines, and the breaker only blocks.
//!
//! Each answer comes with a *zone*: the cells that the winner's strategy may need. More of the loser's stones outside it
//! would change nothing, so a move outside the zone that refuted another move is refuted in the same way.

use super::context::{Cut, ProofContext};
use super::lines::{LiveLines, Survey, WHOLE};
use super::pairing::PairingSearch;
use super::table::Key;
use crate::error::Stopped;
use crate::game::{Cell, Cells, Rules, Symmetry, mix};

const SALT: u64 = 0x7765_616b;
const MAKER_WINS: u8 = 1;
const BREAKER_HOLDS: u8 = 2;
/// Above this Erdős-Selfridge potential, a pairing strategy is too unlikely to look for.
const PAIRING_POTENTIAL: u64 = 5 * WHOLE / 2;
/// So many of the breaker's heaviest replies are tested for a pairing before any is searched...
const TESTED_REPLIES: usize = 16;
/// ...and so many are then ordered by what they leave the maker.
const COMPARED_REPLIES: usize = 8;
/// With up to this many stones down, a position shares its key with its mirror images.
const SYMMETRIC_STONES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct WeakResult<const W: usize> {
    pub holds: bool,
    zone: Cells<W>,
}

impl<const W: usize> WeakResult<W> {
    fn needing(self, cells: Cells<W>) -> Self {
        Self { zone: self.zone | cells, ..self }
    }
}

pub(super) struct MakerBreaker<const W: usize> {
    survey: Survey<W>,
    pairing: PairingSearch<W>,
    /// Where each symmetry of the board takes each cell.
    images: Vec<Vec<usize>>,
}

impl<const W: usize> MakerBreaker<W> {
    pub fn new(rules: Rules) -> Self {
        let number = |cell: Cell| cell.row() * rules.cols() + cell.col();
        let images = Symmetry::all(rules)
            .map(|symmetry| rules.cells().map(|cell| number(symmetry.apply(cell))).collect());
        Self { survey: Survey::new(), pairing: PairingSearch::new(), images: images.collect() }
    }

    /// `stones` is how many are on the board, or any larger number.
    pub fn maker_to_move(
        &mut self,
        lines: LiveLines<W>,
        stones: usize,
        context: &mut ProofContext<'_>,
    ) -> Result<WeakResult<W>, Stopped> {
        Cells::<W>::vectorised(
            #[inline(always)]
            || self.search_for_maker(lines, stones, context),
        )
    }

    /// No line may be full already.
    pub fn breaker_to_move(
        &mut self,
        lines: &LiveLines<W>,
        stones: usize,
        context: &mut ProofContext<'_>,
    ) -> Result<WeakResult<W>, Stopped> {
        Cells::<W>::vectorised(
            #[inline(always)]
            || self.search_for_breaker(lines, stones, context),
        )
    }

    #[inline(always)]
    fn search_for_maker(
        &mut self,
        mut lines: LiveLines<W>,
        stones: usize,
        context: &mut ProofContext<'_>,
    ) -> Result<WeakResult<W>, Stopped> {
        context.count_node()?;
        if let Some(zone) = lines.0.iter().copied().find(|line| line.has_at_most(1)).or_else(|| lines.fork())
        {
            return Ok(WeakResult { holds: false, zone });
        }
        let twins = self.drop_twins(&mut lines, context);
        let heaviest = self.survey.weights.iter().copied().max().unwrap_or(0);
        if context.uses(Cut::Potential) && lines.potential() + heaviest < WHOLE {
            return Ok(WeakResult { holds: true, zone: twins | self.survey.live });
        }
        let is_symmetric = stones <= SYMMETRIC_STONES && context.uses(Cut::Symmetry);
        let key = if is_symmetric { self.symmetric_key(&lines) } else { lines.key(SALT) };
        let began = context.nodes;
        // The entry may be a mirror image's, with that one's zone.
        let stored = |zone| if is_symmetric { Cells::ALL } else { zone };
        let result = match context.table.get(key) {
            Some((answer, zone)) => {
                WeakResult { holds: answer == BREAKER_HOLDS, zone: stored(Cells::unpacked(zone)) }
            }
            None => {
                let result = self.try_moves(&lines, key, stones, context)?;
                let answer = if result.holds { BREAKER_HOLDS } else { MAKER_WINS };
                context.table.put(key, answer, stored(result.zone).packed(), context.nodes - began);
                result
            }
        };
        Ok(if result.holds { result.needing(twins) } else { result })
    }

    fn symmetric_key(&self, lines: &LiveLines<W>) -> Key {
        let key = |image: &Vec<usize>| {
            LiveLines::<W>(lines.0.iter().map(|line| line.iter().map(|cell| image[cell]).collect()).collect())
                .key(SALT)
        };
        self.images.iter().map(key).min().expect("every board has the identity")
    }

    /// Surveys the lines, after dropping those of any two cells that lie on exactly the same ones: the breaker answers
    /// either cell with the other. Gives those cells.
    #[inline(always)]
    fn drop_twins(&mut self, lines: &mut LiveLines<W>, context: &ProofContext<'_>) -> Cells<W> {
        let mut all = Cells::NONE;
        loop {
            self.survey.clear();
            self.survey.add(lines);
            let twins = self.survey.twins();
            if twins.is_empty() || !context.uses(Cut::Twins) {
                return all;
            }
            lines.0.retain(|&line| (line & twins).is_empty());
            all = all | twins;
        }
    }

    /// The maker's moves. To hold, the breaker must meet them all, so threads share them out.
    #[inline(always)]
    fn try_moves(
        &mut self,
        lines: &LiveLines<W>,
        key: Key,
        stones: usize,
        context: &mut ProofContext<'_>,
    ) -> Result<WeakResult<W>, Stopped> {
        let (mut moves, mut zone) = self.survey.moves(context);
        // A threat whose forced answer lies on no other line costs the maker nothing.
        let is_free = |&cell: &usize| {
            let wastes_the_answer = |&line: &Cells<W>| {
                (line - Cells::only(cell)).iter().all(|other| self.survey.weights[other] == WHOLE / 4)
            };
            lines.0.iter().filter(|line| line.has(cell) && line.len() == 2).any(wastes_the_answer)
        };
        if let Some(cell) = lines.within(2).iter().find(is_free).filter(|_| context.uses(Cut::FreeThreats)) {
            moves = vec![cell];
            zone = Cells::ALL;
        }
        let mut relevant = Cells::ALL;
        let first_pass = moves.len();
        let mut next = 0;
        while let Some(&cell) = moves.get(next) {
            next += 1;
            let move_key = key + Key::of_part(mix(SALT, cell as u64));
            if !relevant.has(cell) {
                continue;
            } else if next <= first_pass && context.is_occupied(move_key) {
                moves.push(cell);
                continue;
            }
            let claimed = lines.claimed(cell);
            let result =
                context.inside(move_key, |context| self.breaker_to_move(&claimed, stones + 1, context))?;
            if !result.holds {
                return Ok(result.needing(Cells::only(cell)));
            }
            zone = zone | result.zone;
            relevant = relevant & if context.uses(Cut::BreakersZones) { result.zone } else { Cells::ALL };
        }
        Ok(WeakResult { holds: true, zone })
    }

    #[inline(always)]
    fn search_for_breaker(
        &mut self,
        lines: &LiveLines<W>,
        stones: usize,
        context: &mut ProofContext<'_>,
    ) -> Result<WeakResult<W>, Stopped> {
        let potential = lines.potential();
        if lines.0.is_empty() || (potential < WHOLE && context.uses(Cut::Potential)) {
            return Ok(WeakResult { holds: true, zone: lines.within(usize::MAX) });
        }
        self.survey.clear();
        self.survey.add(lines);
        let mut moves =
            lines.within(1).iter().next().map_or_else(|| self.survey.moves(context).0, |forced| vec![forced]);
        let is_hopeful = |&&cell: &&usize| potential - self.survey.weights[cell] < PAIRING_POTENTIAL;
        let hopeful = moves.iter().take(TESTED_REPLIES).take_while(is_hopeful).count();
        if hopeful > 0 && context.uses(Cut::Pairing) && self.pairing.load(lines) {
            for &cell in &moves[..hopeful] {
                context.count_node()?;
                if let Some(zone) = self.pairing.after(cell) {
                    return Ok(WeakResult { holds: true, zone });
                }
            }
            moves[..hopeful.min(COMPARED_REPLIES)].sort_by_cached_key(|&cell| self.danger_after(lines, cell));
        }
        let mut relevant = Cells::ALL;
        let mut zone = Cells::NONE;
        for cell in moves {
            if relevant.has(cell) {
                let result = self.maker_to_move(lines.blocked(cell), stones + 1, context)?;
                if result.holds {
                    return Ok(result.needing(Cells::only(cell)));
                }
                zone = zone | result.zone | Cells::only(cell);
                relevant = relevant & if context.uses(Cut::MakersZones) { result.zone } else { Cells::ALL };
            }
        }
        Ok(WeakResult { holds: false, zone })
    }

    /// The sum of the squares of the cells' weights once the breaker has played `cell`. Unlike the potential, it is
    /// larger where lines cross.
    #[inline(always)]
    fn danger_after(&self, lines: &LiveLines<W>, cell: usize) -> u64 {
        let mut weights = self.survey.weights.clone();
        for line in lines.0.iter().filter(|line| line.has(cell)) {
            line.iter().for_each(|other| weights[other] -= WHOLE >> line.len());
        }
        weights.iter().map(|weight| (weight >> 24).pow(2)).sum()
    }
}

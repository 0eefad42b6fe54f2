//! Freestyle itself, in which the defender's own threats must be answered, by depth-first
//! proof-number search: it always works where a proof or a disproof looks nearest.

use super::bench::{Bench, Stopped};
use super::cells::Cells;
use super::lines::{Lines, Survey};
use super::weak::Weak;

const SALTS: [u64; 3] = [0x6174_7461, 0x6465_6665, 0x666f_7572];
/// The nodes that the weak game gets at each of the defender's turns.
const WEAK_NODES: u64 = 40;
/// How much harder each move is taken to be than the one before it, until it has been tried.
const HEAD_START: u32 = 2;
/// The effort of what cannot be done.
const NEVER: u32 = 1 << 30;

/// Estimates of the effort for the side to move to get its way, and for the other side to.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Efforts {
    own: u32,
    other: u32,
}

impl Efforts {
    const WON: Self = Self { own: 0, other: NEVER };
    const LOST: Self = Self { own: NEVER, other: 0 };

    fn reversed(self) -> Self {
        Self { own: self.other, other: self.own }
    }

    fn reach(self, limits: Self) -> bool {
        self.own >= limits.own || self.other >= limits.other
    }

    fn stored(key: u64, bench: &Bench<'_>) -> Option<Self> {
        bench.table.get(key).map(|(_, word)| Self { own: word as u32, other: (word >> 32) as u32 })
    }
}

#[derive(Clone)]
pub(super) struct Race<const W: usize> {
    pub attack: Lines<W>,
    pub defence: Lines<W>,
    pub attacker_to_move: bool,
}

impl<const W: usize> Race<W> {
    fn attacked(&self, cell: usize) -> Self {
        Self {
            attack: self.attack.claimed(cell),
            defence: self.defence.blocked(cell),
            attacker_to_move: false,
        }
    }

    fn defended(&self, cell: usize) -> Self {
        Self {
            attack: self.attack.blocked(cell),
            defence: self.defence.claimed(cell),
            attacker_to_move: true,
        }
    }

    fn after(&self, cell: usize) -> Self {
        if self.attacker_to_move { self.attacked(cell) } else { self.defended(cell) }
    }

    /// The lines of the side to move, and the other side's.
    fn sides(&self) -> [&Lines<W>; 2] {
        if self.attacker_to_move { [&self.attack, &self.defence] } else { [&self.defence, &self.attack] }
    }

    fn hash(&self) -> u64 {
        (self.attack.hash(SALTS[0]) ^ self.defence.hash(SALTS[1])).rotate_left(self.attacker_to_move.into())
    }
}

/// A move that has been opened, with the efforts from the side of whoever played it.
struct Branch<const W: usize> {
    race: Race<W>,
    key: u64,
    efforts: Efforts,
}

pub(super) struct Strong<const W: usize> {
    pub weak: Weak<W>,
    survey: Survey<W>,
}

impl<const W: usize> Strong<W> {
    pub fn new() -> Self {
        Self { weak: Weak::new(), survey: Survey::new() }
    }

    /// Whether the attacker can force a line. The side to move need not try `skipped`.
    pub fn attacker_wins(
        &mut self,
        race: &Race<W>,
        skipped: Cells<W>,
        bench: &mut Bench<'_>,
    ) -> Result<bool, Stopped> {
        let efforts = self.search(race, race.hash(), skipped, Efforts { own: NEVER, other: NEVER }, bench)?;
        Ok((efforts == Efforts::WON) == race.attacker_to_move)
    }

    /// Works on a position until one of its efforts reaches its limit.
    fn search(
        &mut self,
        race: &Race<W>,
        key: u64,
        skipped: Cells<W>,
        limits: Efforts,
        bench: &mut Bench<'_>,
    ) -> Result<Efforts, Stopped> {
        bench.count_node()?;
        let ([own, other], began) = (race.sides(), bench.nodes);
        let threats = other.within(1);
        if !own.within(1).is_empty() || (threats.is_empty() && own.fork().is_some()) {
            return Ok(Efforts::WON);
        } else if threats.len() > 1 {
            return Ok(Efforts::LOST);
        }
        let known = Efforts::stored(key, bench);
        let efforts = match (known, threats.iter().next()) {
            (Some(efforts), _) if efforts.reach(limits) => return Ok(efforts),
            (_, Some(forced)) => {
                let next = race.after(forced);
                self.search(&next, next.hash(), Cells::NONE, limits.reversed(), bench)?.reversed()
            }
            (None, None) if self.wins_outright(race, bench)? => Efforts::WON,
            (_, None) => {
                let moves = self.moves(race, skipped, bench)?;
                self.try_moves(race, &moves, limits, bench)?
            }
        };
        bench.table.put(key, 1, u64::from(efforts.own) | u64::from(efforts.other) << 32, bench.nodes - began);
        Ok(efforts)
    }

    /// Whether the attacker wins by threats alone, or the defender holds by blocks alone.
    fn wins_outright(&mut self, race: &Race<W>, bench: &mut Bench<'_>) -> Result<bool, Stopped> {
        match race.attacker_to_move {
            true => Ok(win_by_threats(race, bench)?.is_some()),
            false => Ok(bench.within(WEAK_NODES, |bench| self.weak.breaker_to_move(&race.attack, bench))
                == Some(None)),
        }
    }

    fn moves(
        &mut self,
        race: &Race<W>,
        skipped: Cells<W>,
        bench: &mut Bench<'_>,
    ) -> Result<Vec<usize>, Stopped> {
        // If passing would lose to threats alone, only a move that bears on them can help.
        let relevant = if race.attacker_to_move { None } else { win_by_threats(race, bench)? };
        self.survey.clear();
        self.survey.add(&race.attack);
        self.survey.add(&race.defence);
        let mut moves = self.survey.moves();
        moves.retain(|&cell| (relevant.unwrap_or(Cells::ALL) - skipped).has(cell));
        Ok(moves)
    }

    /// Opens moves heaviest first, each once the ones before it have come to look harder.
    fn try_moves(
        &mut self,
        race: &Race<W>,
        moves: &[usize],
        limits: Efforts,
        bench: &mut Bench<'_>,
    ) -> Result<Efforts, Stopped> {
        let mut branches: Vec<Branch<W>> = Vec::new();
        loop {
            let unopened = (moves.len() - branches.len()) as u32;
            let next_effort = if unopened == 0 { NEVER } else { 1 + HEAD_START * branches.len() as u32 };
            let (mut best, mut least, mut second, mut live, mut hardest) =
                (None, next_effort, next_effort, unopened, unopened.min(1));
            for (index, Branch { efforts, .. }) in branches.iter().enumerate() {
                if efforts.own <= least {
                    (best, second, least) = (Some(index), least, efforts.own);
                } else {
                    second = second.min(efforts.own);
                }
                live += u32::from(efforts.other > 0);
                hardest = hardest.max(efforts.other);
            }
            // A sum would count a position once for each order of moves that reaches it.
            let efforts = match least {
                0 => Efforts::WON,
                NEVER.. => Efforts::LOST,
                _ => Efforts { own: least, other: hardest + live - 1 },
            };
            if efforts.reach(limits) {
                return Ok(efforts);
            }
            let Some(branch) = best.map(|index| &mut branches[index]) else {
                let next = race.after(moves[branches.len()]);
                let (key, fresh) = (next.hash(), Efforts { own: next_effort, other: 1 });
                branches.push(Branch {
                    race: next,
                    key,
                    efforts: Efforts::stored(key, bench).map_or(fresh, Efforts::reversed),
                });
                continue;
            };
            // Staying a while past the point where another move looks easier saves going to and fro.
            let within =
                Efforts { own: limits.own.min(second + second / 2 + 1), other: limits.other - (live - 1) };
            branch.efforts =
                self.search(&branch.race, branch.key, Cells::NONE, within.reversed(), bench)?.reversed();
        }
    }
}

/// Looks for a win in which each of the attacker's moves threatens to win at once. It gives the
/// cells on which one more stone of the defender's could spoil that win.
fn win_by_threats<const W: usize>(
    race: &Race<W>,
    bench: &mut Bench<'_>,
) -> Result<Option<Cells<W>>, Stopped> {
    let (counters, mut moves) = (race.defence.within(1), race.attack.within(2));
    if !counters.is_empty() {
        moves = if counters.len() == 1 { moves & counters } else { Cells::NONE };
    } else if let Some(fork) = race.attack.fork() {
        return Ok(Some(fork | race.defence.within(2)));
    }
    let (key, began) = (race.attack.hash(SALTS[2]) ^ race.defence.hash(SALTS[1]), bench.nodes);
    if moves.is_empty() || (moves.len() > 2 && bench.table.get(key).is_some()) {
        return Ok(None);
    }
    for cell in moves.iter() {
        bench.count_node()?;
        let next = race.attacked(cell);
        let threats = next.attack.within(1);
        let rest = match threats.iter().next() {
            Some(forced) if threats.len() == 1 => win_by_threats(&next.defended(forced), bench)?,
            _ => Some(Cells::NONE),
        };
        if let Some(rest) = rest {
            return Ok(Some(rest | threats | Cells::only(cell) | race.defence.within(2)));
        }
    }
    if moves.len() > 2 {
        bench.table.put(key, 1, 0, bench.nodes - began);
    }
    Ok(None)
}

//! How far an opening is from even, in the opinion of agents that search it in turn.

use crate::agents::{Agent, Context, Evaluation, PER_LOGIT, Registry};
use crate::error::Result;
use crate::game::{Position, Stream};

/// What the first judge to reject an opening found. The more even comes first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Balance {
    /// No judge rejects it.
    Even,
    /// One side leads by this much, in log-odds.
    Lead(f32),
    /// One side wins by force. The sooner it does, the greater the `haste`.
    Won { haste: f32 },
}

impl Balance {
    pub fn won_in(plies: i32) -> Self {
        Self::Won { haste: 1.0 / plies as f32 }
    }
}

/// Agents, each with the largest lead that it passes, in log-odds. A small search spares a large one most candidates.
pub(super) struct Judges(Vec<(Box<dyn Agent>, f32)>);

impl Judges {
    pub fn new(specs: &[(&str, f32)]) -> Result<Self> {
        let registry = Registry::default();
        let judges = specs.iter().map(|&(spec, margin)| Ok((registry.build(spec)?, margin)));
        judges.collect::<Result<_>>().map(Self)
    }

    /// It depends on nothing but the position. A judge that has no opinion of it counts it as won.
    pub fn balance(&mut self, position: &Position) -> Balance {
        for (judge, margin) in &mut self.0 {
            let lead = match evaluation(judge.as_mut(), position) {
                Some(Evaluation::Estimate(value)) => (value as f32 / PER_LOGIT).abs(),
                Some(Evaluation::Proven { plies, .. }) => return Balance::won_in(plies),
                Some(Evaluation::Likely { .. }) | None => return Balance::Won { haste: 0.0 },
            };
            if lead > *margin {
                return Balance::Lead(lead);
            }
        }
        Balance::Even
    }
}

fn evaluation(judge: &mut dyn Agent, position: &Position) -> Option<Evaluation> {
    let mut stream = Stream::new(0);
    let mut context = Context::new(&mut stream);
    judge.new_game(position.rules(), 0).and_then(|()| judge.choose(position, &mut context)).ok()?;
    Some(context.search_info?.evaluation)
}

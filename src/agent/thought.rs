use std::fmt;

/// How a search went, for showing to people.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thought {
    pub depth: u8,
    pub outlook: Outlook,
    pub nodes: u64,
}

/// The prospects of the side that searched.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outlook {
    Estimate(i32),
    Likely { wins: bool },
    Proven { wins: bool, plies: i32 },
}

impl fmt::Display for Thought {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = |wins| if wins { "win" } else { "loss" };
        let score = match self.outlook {
            Outlook::Estimate(value) => value.to_string(),
            Outlook::Likely { wins } => format!("likely-{}", result(wins)),
            Outlook::Proven { wins, plies } => format!("{}-in-{plies}", result(wins)),
        };
        write!(f, "depth {} score {score} nodes {}", self.depth, self.nodes)
    }
}

use crate::board::{Rule, Rules};
use crate::error::{Error, Result};
use crate::units::Size;

/// As much of a board as a file or a command line states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stated {
    pub size: Option<Size>,
    pub k: Option<usize>,
    pub rule: Option<Rule>,
}

impl Stated {
    /// This, with `other` filling its gaps.
    pub fn or(self, other: Self) -> Self {
        Self { size: self.size.or(other.size), k: self.k.or(other.k), rule: self.rule.or(other.rule) }
    }

    /// The rules, with gomoku's for whatever is not stated.
    pub fn rules(self) -> Result<Rules> {
        let Size { rows, cols } = self.size.unwrap_or(Size { rows: 15, cols: 15 });
        Rules::new(rows, cols, self.k.unwrap_or(Rules::default_k(rows, cols)), self.rule.unwrap_or_default())
            .map_err(Error::input)
    }
}

impl From<Rules> for Stated {
    fn from(rules: Rules) -> Self {
        Self {
            size: Some(Size { rows: rules.rows(), cols: rules.cols() }),
            k: Some(rules.k()),
            rule: Some(rules.rule()),
        }
    }
}

/// What resolving has to tell the user.
#[derive(Debug, Default)]
pub(crate) struct Remarks {
    pub notes: Vec<String>,
    /// Whether the last entrant is only a copy of a lone agent, for it to play against.
    pub added_a_copy: bool,
    /// Agents and generators that play differently from when the config was written.
    pub revised: Vec<String>,
}

/// What resolving has to tell the user.
#[derive(Debug, Default)]
pub(crate) struct Remarks {
    pub notes: Vec<String>,
    /// Agents and generators that play differently from when the config was written.
    pub revised: Vec<String>,
}

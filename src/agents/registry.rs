//! The kinds of agent by name and revision, and how a spec becomes agents.

use std::fmt::Display;
use std::path::PathBuf;

use super::batch::Singly;
use super::kind::{Builder, Kind, Options, ThreadWrapper};
use super::spec::{self, MAX_SWEEP, Setting};
use super::{Agent, BatchAgent, builtin};
use crate::error::{Error, Result, Spelling, suggest};

/// The option that asks any kind for one of its revisions.
const REVISION: &str = "revision";
/// The spec `python:agent=NAME` stands for the agent that Python has handed in under that name.
const IN_MEMORY: (&str, &str) = ("python", "agent");

/// The kinds of agent that specs can name. The default holds the built-in ones.
#[derive(Clone, Debug)]
pub struct Registry {
    /// No two have the same name and revision.
    kinds: Vec<Kind>,
    /// The agents in Python's memory, by name.
    in_memory: Vec<(String, Kind)>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { kinds: builtin::kinds(), in_memory: Vec::new() }
    }
}

/// One agent as a spec describes it, from which any thread can build an instance.
#[derive(Clone, Debug)]
pub(crate) struct AgentFactory {
    /// The spec's `name=`, or else the spec.
    pub name: String,
    /// The spec, without its name and with any sweep narrowed to one value. Like the name, which
    /// seeds the games, it has a revision only if the user wrote one.
    pub spec: String,
    pub kind: Kind,
    options: Options,
}

impl AgentFactory {
    pub fn build(&self) -> Result<Box<dyn Agent>> {
        match &self.kind.builder {
            Builder::Single(build) => self.checked(build(&self.options)),
            Builder::Portable(build) => Ok(self.checked(build(&self.options))?),
            Builder::Batched(build) => Ok(Box::new(Singly::new(self.checked(build(&self.options))?))),
        }
    }

    /// `None` unless it answers in batches.
    pub fn build_batched(&self) -> Option<Result<Box<dyn BatchAgent>>> {
        let Builder::Batched(build) = &self.kind.builder else { return None };
        Some(self.checked(build(&self.options)))
    }

    pub fn build_portable(&self) -> Result<Box<dyn Agent + Send>> {
        match &self.kind.builder {
            Builder::Portable(build) => self.checked(build(&self.options)),
            _ => Err(Error::input(format!("{} is not a built-in agent: see kinarow agents", self.spec))),
        }
    }

    /// The files that its options name.
    pub fn files(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        let texts = self.kind.options.iter().filter(|option| !option.numeric);
        let values = texts.filter_map(|option| self.options.text(&option.key));
        values.map(|value| (value, PathBuf::from(value))).filter(|(_, path)| path.is_file())
    }

    /// How much it searches for a move if it has no clock, if it is a built-in.
    pub fn budget(&self) -> Option<String> {
        self.kind.budget.map(|budget| budget(&self.options))
    }

    /// About what each game in flight needs of it. With 0, one instance can serve them all.
    pub fn game_bytes(&self, has_clock: bool) -> u64 {
        (self.kind.game_bytes)(&self.options, has_clock)
    }

    fn checked<A>(&self, built: Result<A, impl Display>) -> Result<A> {
        built.map_err(|error| Error::input(error).at(format_args!("agent {}", self.spec)))
    }
}

/// The name of the agent in Python's memory that a spec stands for, if it stands for one.
pub(crate) fn in_memory_name(spec: &str) -> Option<&str> {
    let (kind, settings) = spec::parse(spec).ok()?;
    settings.first().filter(|setting| (kind, setting.key) == IN_MEMORY).map(|setting| setting.value)
}

/// One choice of a value for each option read so far.
#[derive(Clone)]
struct Variant {
    options: Options,
    /// The values of the swept options, each after a dash.
    suffix: String,
}

impl Registry {
    /// Adds a kind. It replaces every revision of the same name, so a program keeps its meaning when
    /// a later release has a built-in of that name.
    #[must_use]
    pub fn with(mut self, kind: Kind) -> Self {
        self.kinds.retain(|other| !other.name.eq_ignore_ascii_case(&kind.name));
        self.kinds.push(kind);
        self
    }

    /// Builds the agent that a spec such as `minimax:depth=3` describes.
    ///
    /// # Errors
    /// If the spec is malformed, is a sweep, or has an unknown kind or a bad option.
    pub fn build(&self, spec: &str) -> Result<Box<dyn Agent>, Error> {
        self.single(spec)
            .and_then(|factory| factory.build())
            .map_err(|error| error.spelled(Spelling::Methods))
    }

    /// Makes `python:agent=NAME` stand for an agent of `kind`.
    pub(crate) fn register(&mut self, name: &str, kind: Kind, wrapper: ThreadWrapper) {
        let kind = Kind { name: IN_MEMORY.0.to_owned(), thread_wrapper: Some(wrapper), ..kind };
        self.in_memory
            .push((name.to_owned(), kind.text_option(IN_MEMORY.1, "").with_memory(|_, _| 16 << 10)));
    }

    fn registered(&self, name: &str) -> Result<&Kind> {
        self.in_memory.iter().find(|(other, _)| other == name).map(|(_, kind)| kind).ok_or_else(|| {
            Error::input(format!(
                "{name} is an agent in Python's memory, so it must be handed in from Python: \
                 give agents={{{name:?}: …}} to kinarow.resume or kinarow.tournament"
            ))
        })
    }

    /// The newest revision of each kind.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.kinds
            .iter()
            .filter(|kind| self.revisions(&kind.name).all(|other| other.revision <= kind.revision))
    }

    pub(crate) fn revisions(&self, name: &str) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().filter(move |kind| kind.name.eq_ignore_ascii_case(name))
    }

    /// The agent of a spec that must not be a sweep.
    pub(crate) fn single(&self, spec: &str) -> Result<AgentFactory> {
        only(self.expand(spec, None, None)?, spec)
    }

    /// The agents of a spec: one, or one for each value of a sweep. `name` stands in for `name=`.
    ///
    /// They are of the revision that the spec names, or else of the `recorded` one if there is
    /// such a revision, or else of the newest.
    pub(crate) fn expand(
        &self,
        text: &str,
        name: Option<&str>,
        recorded: Option<u32>,
    ) -> Result<Vec<AgentFactory>> {
        let in_spec = |error: Error| error.at(format_args!("agent {text}"));
        let (kind, settings) = spec::parse(text).map_err(in_spec)?;
        let (names, settings): (Vec<_>, Vec<_>) =
            settings.iter().partition(|s| s.key.eq_ignore_ascii_case("name"));
        let name = name.or(names.last().map(|setting| setting.value));
        let usual = match in_memory_name(text).filter(|_| self.revisions(kind).next().is_none()) {
            Some(name) => self.registered(name)?,
            None => self.kind(kind, recorded)?,
        };
        // A kind may have an option of its own with this key.
        let written =
            settings.iter().find(|s| s.key.eq_ignore_ascii_case(REVISION) && usual.option(s.key).is_none());
        let kinds = written.map_or(Ok(vec![usual]), |setting| self.asked_for(kind, setting.value));
        let mut factories = Vec::new();
        for kind in kinds.map_err(in_spec)? {
            let bare = Variant { options: Options(Vec::new()), suffix: String::new() };
            let variants = settings.iter().try_fold(vec![bare], |all, s| widen(&all, kind, s));
            for Variant { options, suffix } in variants.map_err(in_spec)? {
                let written = options.0.iter().map(|(key, value)| format!(":{key}={}", spec::quote(value)));
                let spec = format!("{}{}", kind.name, written.collect::<String>());
                let name = name.map_or_else(|| spec.clone(), |name| format!("{name}{suffix}"));
                spec::check_name(&name)?;
                factories.push(AgentFactory { name, spec, kind: kind.clone(), options });
            }
        }
        Ok(factories)
    }

    /// The revisions that the value of `revision=` stands for.
    fn asked_for(&self, name: &str, value: &str) -> Result<Vec<&Kind>> {
        let find = |number: String| {
            self.revisions(name).find(|kind| number.parse() == Ok(kind.revision)).ok_or_else(|| {
                let known: Vec<String> = self.revisions(name).map(|kind| kind.revision.to_string()).collect();
                Error::input(format!("there is no revision {number}: use {}", known.join(" or ")))
            })
        };
        spec::sweep(value)?.into_iter().map(find).collect()
    }

    fn kind(&self, name: &str, preferred: Option<u32>) -> Result<&Kind> {
        self.revisions(name).max_by_key(|kind| (Some(kind.revision) == preferred, kind.revision)).ok_or_else(
            || {
                let hint = if name.contains('=') {
                    "join an option to its kind with a colon, as in pattern:defence=1:noise=0.1".to_owned()
                } else if name.starts_with(|c: char| c.is_ascii_digit()) {
                    "put / between an option's values, as in minimax:depth=1/2/4".to_owned()
                } else if name.contains(['.', '/', '\\']) {
                    "a .py file, a folder of them or a program, as in ⟨engine=mine=./program⟩, plays only where engines do".to_owned()
                } else {
                    suggest(name, self.kinds().map(|kind| kind.name.as_str()))
                };
                Error::input(format!("unknown agent {name:?}: {hint} (see kinarow agents)"))
            },
        )
    }
}

/// The one agent that `spec` stands for.
pub(crate) fn only(factories: Vec<AgentFactory>, spec: &str) -> Result<AgentFactory> {
    let [factory] = factories.try_into().map_err(|_| {
        Error::input(format!("{spec} stands for several agents: give each option a single value"))
    })?;
    Ok(factory)
}

/// Gives each variant each value of one more option.
fn widen(variants: &[Variant], kind: &Kind, setting: &Setting<'_>) -> Result<Vec<Variant>> {
    let (key, values) = match kind.option(setting.key) {
        Some(option) if option.numeric && !setting.quoted => {
            (option.key.as_str(), spec::sweep(setting.value)?)
        }
        Some(option) => (option.key.as_str(), vec![setting.value.to_owned()]),
        None if setting.key.eq_ignore_ascii_case(REVISION) => (REVISION, vec![kind.revision.to_string()]),
        None => {
            let keys = kind.options.iter().map(|option| option.key.as_str()).chain(["name", REVISION]);
            let hint = suggest(setting.key, keys);
            return Err(Error::input(format!(
                "unknown option {:?}: {hint} (see kinarow agents)",
                setting.key
            )));
        }
    };
    if variants[0].options.text(key).is_some() {
        return Err(Error::input(format!("{key} is given twice: keep one")));
    }
    if variants.len() * values.len() > MAX_SWEEP {
        return Err(Error::input(format!("the sweep has more than {MAX_SWEEP} agents: list fewer values")));
    }
    let with = |variant: &Variant, value: &String| {
        let mut variant = variant.clone();
        variant.options.0.push((key.to_owned(), value.clone()));
        if value != setting.value {
            variant.suffix += &format!("-{value}");
        }
        variant
    };
    Ok(variants.iter().flat_map(|variant| values.iter().map(|value| with(variant, value))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `mcts` at revisions 1 and 2, where only the second takes `solve=`.
    fn revised() -> Registry {
        let first = Registry::default().kind("mcts", Some(1)).unwrap().clone();
        Registry {
            kinds: vec![first.clone().revision(2).numeric_option("solve", ""), first],
            in_memory: Vec::new(),
        }
    }

    fn expand(registry: &Registry, spec: &str, recorded: Option<u32>) -> Result<String, String> {
        let factories = registry.expand(spec, None, recorded).map_err(|error| error.to_string())?;
        let describe = |factory: &AgentFactory| format!("{} at {}", factory.name, factory.kind.revision);
        Ok(factories.iter().map(describe).collect::<Vec<_>>().join(", "))
    }

    #[test]
    fn a_revision_is_in_a_name_only_if_the_user_wrote_it() {
        for (spec, recorded, expected) in [
            ("mcts:solve=1", None, "mcts:solve=1 at 2"),
            ("mcts:sims=5", Some(1), "mcts:sims=5 at 1"),
            ("mcts", Some(7), "mcts at 2"),
            ("mcts:Revision=1:sims=5", Some(2), "mcts:revision=1:sims=5 at 1"),
            ("mcts:revision=1..2:name=m", None, "m-1 at 1, m-2 at 2"),
        ] {
            assert_eq!(expand(&revised(), spec, recorded).unwrap(), expected);
        }
        for (spec, expected) in [
            ("mcts:revision=3", "there is no revision 3: use 2 or 1"),
            ("mcts:revision=1:solve=1", "unknown option \"solve\""),
            ("mcts:revision=1:revision=2", "given twice"),
        ] {
            assert!(expand(&revised(), spec, None).unwrap_err().contains(expected), "{spec}");
        }
        assert_eq!(Vec::from_iter(revised().kinds().map(|kind| kind.revision)), [2]);
    }

    #[test]
    fn a_users_kind_replaces_every_revision_and_keeps_an_option_named_revision() {
        let own = Kind::new("MCTS", "", |_| Ok(Registry::default().build("random")?));
        let registry = revised().with(own.text_option("revision", ""));
        assert_eq!(expand(&registry, "mcts:revision=main", Some(2)).unwrap(), "MCTS:revision=main at 1");
    }
}

use super::builtin;
use super::contract::Agent;
use super::kind::Kind;
use super::options::Options;
use super::spec::{self, MAX_SWEEP, Setting};
use crate::error::{Error, Result, suggest};

/// The kinds of agent that specs can name. The default holds the built-in ones.
#[derive(Clone, Debug)]
pub struct Registry {
    kinds: Vec<Kind>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { kinds: builtin::kinds() }
    }
}

/// One agent as a spec describes it, from which any thread can build an instance.
#[derive(Clone, Debug)]
pub(crate) struct Blueprint {
    /// The spec's `name=`, or else the spec.
    pub name: String,
    /// The spec, without its name and with any sweep narrowed to one value.
    pub spec: String,
    pub kind: Kind,
    options: Options,
}

impl Blueprint {
    pub fn build(&self) -> Result<Box<dyn Agent>> {
        (self.kind.build)(&self.options)
            .map_err(|error| Error::input(error).at(format_args!("agent {}", self.spec)))
    }
}

/// One choice of a value for each option read so far.
#[derive(Clone)]
struct Variant {
    options: Options,
    /// The values of the swept options, each after a dash.
    suffix: String,
}

impl Registry {
    /// Adds a kind. It replaces any of the same name, so a program keeps its meaning when a later
    /// release has a built-in of that name.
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
        self.single(spec)?.build()
    }

    pub(crate) fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// The agent of a spec that must not be a sweep.
    pub(crate) fn single(&self, spec: &str) -> Result<Blueprint> {
        let [blueprint] = self.expand(spec, None)?.try_into().map_err(|_| {
            Error::input(format!("{spec} stands for several agents: give each option a single value"))
        })?;
        Ok(blueprint)
    }

    /// The agents of a spec: one, or one for each value of a sweep. `name` stands in for `name=`.
    pub(crate) fn expand(&self, text: &str, name: Option<&str>) -> Result<Vec<Blueprint>> {
        let in_spec = |error: Error| error.at(format_args!("agent {text}"));
        let (kind, settings) = spec::parse(text).map_err(in_spec)?;
        let kind = self.kind(kind)?;
        let (names, settings): (Vec<_>, Vec<_>) =
            settings.iter().partition(|s| s.key.eq_ignore_ascii_case("name"));
        let name = name.or(names.last().map(|setting| setting.value));
        let bare = Variant { options: Options(Vec::new()), suffix: String::new() };
        let variants = settings.into_iter().try_fold(vec![bare], |all, s| widen(&all, kind, s));
        let blueprint = |Variant { options, suffix }| {
            let written = options.0.iter().map(|(key, value)| format!(":{key}={}", spec::quote(value)));
            let spec = format!("{}{}", kind.name, written.collect::<String>());
            let name = name.map_or_else(|| spec.clone(), |name| format!("{name}{suffix}"));
            spec::check_name(&name)?;
            Ok(Blueprint { name, spec, kind: kind.clone(), options })
        };
        variants.map_err(in_spec)?.into_iter().map(blueprint).collect()
    }

    fn kind(&self, name: &str) -> Result<&Kind> {
        self.kinds.iter().find(|kind| kind.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let hint = if name.contains('=') {
                "join an option to its kind with a colon, as in pattern:defence=1:noise=0.1".to_owned()
            } else if name.starts_with(|c: char| c.is_ascii_digit()) {
                "put / between an option's values, as in minimax:depth=1/2/4".to_owned()
            } else if name.contains(['.', '/', '\\']) {
                "a program plays in tournament and grade, as in --engine 'mine=python agent.py'".to_owned()
            } else {
                suggest(name, self.kinds.iter().map(|kind| kind.name.as_str()))
            };
            Error::input(format!("unknown agent {name:?}: {hint} (see kinarow agents)"))
        })
    }
}

/// Gives each variant each value of one more option.
fn widen(variants: &[Variant], kind: &Kind, setting: &Setting<'_>) -> Result<Vec<Variant>> {
    let declared = kind.options.iter().find(|option| option.key.eq_ignore_ascii_case(setting.key));
    let declared = declared.ok_or_else(|| {
        let hint =
            suggest(setting.key, kind.options.iter().map(|option| option.key.as_str()).chain(["name"]));
        Error::input(format!("unknown option {:?}: {hint} (see kinarow agents)", setting.key))
    })?;
    if variants[0].options.text(&declared.key).is_some() {
        return Err(Error::input(format!("{} is given twice: keep one", declared.key)));
    }
    let sweeps = declared.numeric && !setting.quoted;
    let values = if sweeps { spec::sweep(setting.value)? } else { vec![setting.value.to_owned()] };
    if variants.len() * values.len() > MAX_SWEEP {
        return Err(Error::input(format!("the sweep has more than {MAX_SWEEP} agents: list fewer values")));
    }
    let with = |variant: &Variant, value: &String| {
        let mut variant = variant.clone();
        variant.options.0.push((declared.key.clone(), value.clone()));
        if value != setting.value {
            variant.suffix += &format!("-{value}");
        }
        variant
    };
    Ok(variants.iter().flat_map(|variant| values.iter().map(|value| with(variant, value))).collect())
}

//! Settings that name agents: `gauntlet`, `anchor` and `exclude`.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::setting::one_or_many;
use crate::error::{Error, Result, suggest};

const MAX_ANCHOR_ELO: f64 = 10_000.0;

/// The values of a setting that names agents, and may be repeated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Names(#[serde(deserialize_with = "one_or_many")] pub Vec<String>);

impl Names {
    /// Each value, read by `read`. A name may hold a comma, so a value is taken for a list only if it must be.
    fn read_each<T>(&self, read: impl Fn(&str) -> Result<T>) -> Vec<Result<T>> {
        let of_value = |value: &String| match read(value) {
            Err(_) if value.contains(',') => value.split(',').map(|item| read(item.trim())).collect(),
            whole => vec![whole],
        };
        self.0.iter().flat_map(of_value).collect()
    }

    /// The names, each once, if all are `known`.
    pub fn among(&self, setting: &str, known: &[&str]) -> Result<BTreeSet<String>> {
        self.read_each(|name| check_is_among(setting, name, known).map(|()| name.to_owned()))
            .into_iter()
            .collect()
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.0.iter().any(|value| value == name || value.split(',').any(|item| item.trim() == name))
    }

    /// Each value as `NAME[=ELO]`. A name may hold `=` too, so one that is `known` is taken whole.
    pub fn anchors(&self, known: &[&str]) -> Vec<Result<(String, f64)>> {
        self.read_each(|value| match value.rsplit_once('=') {
            Some((name, elo)) if !known.contains(&value) && known.contains(&name.trim()) => {
                let elo = elo.trim().parse().ok().filter(|elo: &f64| elo.abs() <= MAX_ANCHOR_ELO).ok_or_else(|| {
                    Error::input(format!("⟨anchor={value}⟩ is not valid: give a rating within ±{MAX_ANCHOR_ELO}, as in {name}=1500"))
                })?;
                Ok((name.trim().to_owned(), elo))
            }
            _ => check_is_among("anchor", value, known).map(|()| (value.to_owned(), 0.0)),
        })
    }

    /// Refuses anchors that are not `known`, or that are given two ratings.
    pub fn check_anchors(&self, known: &[&str]) -> Result<()> {
        let mut ratings = HashMap::new();
        self.anchors(known).into_iter().try_for_each(|anchor| {
            let (name, elo) = anchor?;
            if ratings.insert(name.clone(), elo).is_some_and(|other| other != elo) {
                Err(Error::input(format!("⟨anchor⟩ gives {name} two ratings: keep one")))
            } else {
                Ok(())
            }
        })
    }
}

fn check_is_among(setting: &str, name: &str, known: &[&str]) -> Result<()> {
    let hint = || suggest(name, known.iter().copied());
    known
        .contains(&name)
        .then_some(())
        .ok_or_else(|| Error::input(format!("⟨{setting}⟩: no agent is named {name:?}: {}", hint())))
}

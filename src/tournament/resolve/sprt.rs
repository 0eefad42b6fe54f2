//! The sequential test that a config asks for.

use crate::error::{Error, Result, suggest};
use crate::stats::{Model, Sprt};
use crate::tournament::config::Config;
use crate::tournament::value::Value;
use crate::units::counted;

const DEFAULT_ERROR_RATE: f64 = 0.05;

impl Config {
    pub(super) fn test(&self, agents: usize, boards: usize) -> Result<Option<Sprt>> {
        let Some(Value(bounds)) = &self.sprt else {
            return match [&self.sprt_model, &self.alpha, &self.beta].into_iter().any(Option::is_some) {
                true => Err(Error::input(
                    "--sprt-model, --alpha and --beta belong to a test: add one, as in --sprt 0,10",
                )),
                false => Ok(None),
            };
        };
        if (agents, boards) != (2, 1) {
            let (agents, boards) = (counted(agents as u64, "agent"), counted(boards as u64, "board"));
            return Err(Error::input(format!(
                "--sprt tests two agents on one board, not {agents} on {boards}: name them, as in --agents new,old --size 15"
            )));
        }
        if self.shard.is_some() {
            return Err(Error::input(
                "--sprt must see every game in order to know when to stop, so it cannot be sharded: drop --shard",
            ));
        }
        let model = self.sprt_model.as_ref().map_or(Ok(Model::Logistic), |Value(name)| model(name))?;
        let (alpha, beta) = (error_rate("--alpha", &self.alpha)?, error_rate("--beta", &self.beta)?);
        if alpha + beta >= 1.0 {
            return Err(Error::input(
                "--alpha and --beta must add up to less than 1: use small rates, such as 0.05",
            ));
        }
        Ok(Some(Sprt { model, elo: elo_bounds(bounds, model)?, alpha, beta }))
    }
}

fn model(name: &str) -> Result<Model> {
    let known = Model::ALL.into_iter().find(|model| model.name().eq_ignore_ascii_case(name.trim()));
    known.ok_or_else(|| {
        Error::input(format!("unknown --sprt-model {name:?}: {}", suggest(name, Model::ALL.map(Model::name))))
    })
}

fn elo_bounds(text: &str, model: Model) -> Result<[f64; 2]> {
    let most = model.largest_bound();
    let bound = |text: &str| text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= most);
    match text.split_once(',').map(|(low, high)| (bound(low), bound(high))) {
        Some((Some(low), Some(high))) if low < high => Ok([low, high]),
        _ => Err(Error::input(format!(
            "--sprt {text} is not valid: write two {} Elo bounds from -{most} to {most}, the lower first, as in 0,10",
            model.name()
        ))),
    }
}

fn error_rate(flag: &str, value: &Option<Value>) -> Result<f64> {
    let Some(Value(text)) = value else { return Ok(DEFAULT_ERROR_RATE) };
    let rate = text.trim().parse().ok().filter(|rate| (1e-9..1.0).contains(rate));
    rate.ok_or_else(|| {
        Error::input(format!("{flag} {text} is not valid: use a chance between 0 and 1, such as 0.05"))
    })
}

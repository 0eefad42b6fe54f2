//! Rates one call's agents: their games against the rungs and each other, each saved as soon as it is known.

use std::path::{Path, PathBuf};

use super::folder::{add_rated_games, preview_ratings, ratings_to_add_to, write_ratings};
use super::ratings::player_name;
use super::rounds::{self, Games, Records};
use super::{Next, Placement, Precision, RateRequest, Rated, Ratings, Scale, publish};
use crate::agents::Registry;
use crate::arena::experiment::{Experiment, MAX_GAMES, Output, Spec, threads_or_cores};
use crate::arena::folder::Folder;
use crate::arena::referee::Entrant;
use crate::commands::Monitor;
use crate::error::{Error, Result};
use crate::game::{Rules, mix, mix_text};
use crate::render::files::Drawing;
use crate::units::Count;

const DEFAULT_WITHIN: f64 = 50.0;
/// The default cap on games at a half-width of 50 Elo: several times what a placement needs.
const USUAL_CAP: f64 = 2000.0;
/// The games that each agent plays against the others of its call, and the fewest and most of one match.
const GAMES_WITH_OTHERS: u64 = 400;
const GAMES_OF_A_MATCH: [u64; 2] = [20, 100];

/// What to rate, checked.
pub(crate) struct Rater {
    /// It has the board, the agents, the retries and the seed. Its own games are never played.
    pub experiment: Experiment,
    /// How many of its entrants are rated. A lone agent's copy is not.
    pub agents: usize,
    pub precision: Precision,
    step: Option<u64>,
    /// For the agents' games, and for the scale's.
    threads: [usize; 2],
    output: Output,
}

impl Rater {
    pub fn new(request: &RateRequest, registry: &Registry) -> Result<Self> {
        let &RateRequest { retries, seed, threads, ref output, .. } = request;
        let within = request.within.unwrap_or(DEFAULT_WITHIN);
        if !(1.0..=1000.0).contains(&within) {
            return Err(Error::input(format!("⟨within={within}⟩ is out of range: use from 1 to 1,000 Elo")));
        }
        let usual = Count((USUAL_CAP * (50.0 / within).powi(2).max(1.0)) as u64);
        let most_games = (request.games.unwrap_or(usual).up_to(MAX_GAMES, "games")? & !1).max(2);
        let board = vec![request.board.rules()?.into()];
        let spec =
            Spec { board, agent: request.lineup.tables()?, retries, seed, threads, ..request.clocks.into() };
        let (experiment, notices) = spec.resolve(registry)?;
        let for_scale = threads_or_cores(spec.threads)?.min(threads_or_cores(None)?);
        let rater = Self {
            agents: notices.named(&experiment).len(),
            threads: [experiment.threads(spec.threads)?, for_scale],
            precision: Precision { within, most_games },
            experiment,
            step: request.step.map(|Count(step)| step),
            output: output.clone(),
        };
        if let Some(out) = &rater.output.out {
            let ratings = preview_ratings(out, rater.rules())?;
            rater.entrants().try_for_each(|agent| rater.check_fits(&rater.row_of(agent), &ratings, out))?;
        }
        Ok(rater)
    }

    pub fn rules(&self) -> Rules {
        self.experiment.boards[0].rules
    }

    fn entrants(&self) -> impl Iterator<Item = &Entrant> {
        self.experiment.entrants[..self.agents].iter().map(|entrant| &**entrant)
    }

    /// An agent's row, before it has played.
    fn row_of(&self, agent: &Entrant) -> Rated {
        let clock = agent.clock.to_string().trim_start_matches(", ").to_owned();
        Rated {
            name: agent.name.clone(),
            step: self.step,
            seed: self.experiment.seed,
            clock,
            ..Rated::default()
        }
    }

    /// Refuses a `row` that would replace another unasked, or join a curve that has another clock.
    fn check_fits(&self, row: &Rated, ratings: &Ratings, folder: &Path) -> Result<()> {
        let clock =
            |row: &Rated| if row.clock.is_empty() { "no clock".to_owned() } else { row.clock.clone() };
        for other in ratings.rows.iter().filter(|other| other.name == row.name) {
            let problem = if other.step == row.step && !self.output.force {
                ": give another ⟨step⟩ or name, or add ⟨force=true⟩ to rate it again".to_owned()
            } else if other.step != row.step && other.clock != row.clock {
                format!(
                    " with {}, and one curve cannot mix that with {}: give the same clock, or another name",
                    clock(other),
                    clock(row)
                )
            } else {
                continue;
            };
            return Err(Error::input(format!(
                "{} already has a rating of {}{problem}",
                folder.display(),
                other.title()
            )));
        }
        Ok(())
    }

    /// Rates each agent, and gives their rows, all that the folder then holds, and its path. Each rung and each rating is
    /// saved once it is known.
    pub fn run(&self, monitor: Monitor<'_>) -> Result<(Vec<Rated>, Ratings, PathBuf)> {
        let path = match &self.output.out {
            Some(out) => out.clone(),
            None => Folder::fresh(&monitor.front.results(), "rate")?.path().to_owned(),
        };
        let mut ratings = self.open(&path)?;
        let mut rows = Vec::new();
        for agent in self.entrants() {
            let (row, games) = self.place(agent, &mut ratings.scale, &path, monitor)?;
            ratings = self.update(&path, &ratings.scale, |ratings, folder| {
                // Another job may have added to the folder since the first look.
                self.check_fits(&row, ratings, &path)?;
                add_rated_games(folder, Some(&player_name(&row.name, row.step)), &games)?;
                ratings.put(row.clone());
                Ok(())
            })?;
            rows.push(row);
        }
        if rows.len() > 1 {
            let games = self.play_each_other(&mut rows, &path, monitor)?;
            ratings = self.update(&path, &ratings.scale, |ratings, folder| {
                rows.iter().for_each(|row| ratings.put(row.clone()));
                add_rated_games(folder, None, &games)
            })?;
        }
        Ok((rows, ratings, path))
    }

    /// What the folder holds already. A new one is claimed for this board.
    fn open(&self, path: &Path) -> Result<Ratings> {
        let folder = Folder::wait_for(path)?;
        let ratings = ratings_to_add_to(path, self.rules())?;
        write_ratings(&ratings, &folder).map(|()| ratings)
    }

    /// Under the folder's lock, adds what is known of the `scale` and makes a `change`. Gives all that it then holds.
    fn update(
        &self,
        path: &Path,
        scale: &Scale,
        change: impl FnOnce(&mut Ratings, &Folder) -> Result<()>,
    ) -> Result<Ratings> {
        let folder = Folder::wait_for(path)?;
        let mut ratings = ratings_to_add_to(path, self.rules())?;
        ratings.scale.learn(scale);
        change(&mut ratings, &folder)?;
        // A row counts once it is stored, so by then the tables must have it.
        if !ratings.rows.is_empty() {
            publish(&ratings, &folder, (!self.output.no_report).then(|| Drawing::usual(self.output.png)))?;
        }
        write_ratings(&ratings, &folder)?;
        Ok(ratings)
    }

    fn records<'a>(&self, path: &'a Path, stage: &str) -> Records<'a> {
        let label = format!("step-{}-{stage}", self.step.unwrap_or(0));
        Records::new(path, label, !self.output.no_games, self.output.log)
    }

    /// An agent under the name that its games are kept by.
    fn player(&self, agent: &Entrant) -> Entrant {
        Entrant { name: player_name(&agent.name, self.step), ..agent.clone() }
    }

    fn round(
        &self,
        entrants: Vec<Entrant>,
        matches: &[[usize; 2]],
        games: u64,
        seed: u64,
    ) -> Result<Experiment> {
        let round = Experiment::of_matches(Scale::board(self.rules(), seed)?, entrants, matches, games, seed);
        Ok(Experiment { retries: self.experiment.retries, ..round })
    }

    /// An agent's rating, and its games.
    fn place(
        &self,
        agent: &Entrant,
        scale: &mut Scale,
        path: &Path,
        monitor: Monitor<'_>,
    ) -> Result<(Rated, Games)> {
        let row = self.row_of(agent);
        let mut records = self.records(path, "rungs");
        let mut placement = Placement::default();
        let mut first_round = None;
        loop {
            match placement.next(scale, self.precision) {
                Next::Finish => break,
                Next::ExtendScale => {
                    rounds::extend(scale, self.rules(), self.threads[1], monitor)?;
                    *scale = self.update(path, scale, |_, _| Ok(()))?.scale;
                }
                Next::Play { rungs, games } => {
                    let mut entrants = vec![self.player(agent)];
                    for rung in &scale.rungs {
                        entrants.push(Entrant { name: format!("{} (rung)", rung.spec), ..rung.entrant()? });
                    }
                    let matches = Vec::from_iter(rungs.iter().map(|rung| [0, rung + 1]));
                    let seed = mix(self.experiment.seed, placement.games());
                    let round =
                        self.round(entrants, &matches, games, seed)?.with_own_openings_for_each_match();
                    let so_far = placement.elo(scale).map(|elo| format!(", near {:+.0}", elo.estimate));
                    let what = row.title() + &so_far.unwrap_or_default();
                    let tallies = rounds::play(&round, self.threads[0], &mut records, &what, monitor)?;
                    rungs.into_iter().zip(&tallies).for_each(|(rung, tally)| placement.record(rung, tally));
                    first_round.get_or_insert((round, tallies));
                }
            }
        }
        first_round
            .iter()
            .try_for_each(|(round, tallies)| rounds::check_is_unchanged(round, tallies, monitor))?;
        Ok((placement.finish(scale, self.precision.within, row), records.into_games()))
    }

    /// Adds a round robin to the agents' `rows`, and gives its games.
    fn play_each_other(&self, rows: &mut [Rated], path: &Path, monitor: Monitor<'_>) -> Result<Games> {
        let matches = (0..rows.len()).flat_map(|other| (0..other).map(move |one| [one, other]));
        let matches = Vec::from_iter(matches);
        let [fewest, most] = GAMES_OF_A_MATCH;
        let games =
            (GAMES_WITH_OTHERS / (rows.len() as u64 - 1)).clamp(fewest, most).min(self.precision.most_games);
        let entrants = self.entrants().map(|agent| self.player(agent)).collect();
        let round =
            self.round(entrants, &matches, games & !1, mix_text(self.experiment.seed, "each other"))?;
        let mut records = self.records(path, "others");
        let tallies = rounds::play(&round, self.threads[0], &mut records, "playing each other", monitor)?;
        for (seats, tally) in matches.into_iter().zip(tallies) {
            Rated::add_match(rows.get_disjoint_mut(seats).expect("no agent meets itself"), tally);
        }
        Ok(records.into_games())
    }
}

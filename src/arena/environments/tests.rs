use super::*;
use crate::game::naive::freestyle;

static HALT: AtomicBool = AtomicBool::new(false);
static NEVER: Interruption<'_> = Interruption { halt: &HALT, poll: &|| {} };

fn environments(count: u64, opponent: Option<&str>, threads: u64) -> Environments {
    let rules = freestyle(6, 6, 4);
    let threads = Some(threads);
    Environments::new(EnvSettings {
        rules,
        count,
        encoding: Encoding::default(),
        opponent: opponent.map(Opponent::BuiltIn),
        openings: "random:2",
        side: "random",
        threads,
    })
    .unwrap()
}

/// The reward, the end and the last move of one game's steps, when each plays its first legal action.
fn history(mut games: Environments, seeds: &[Option<u64>], watched: usize) -> Vec<(f32, bool, i64)> {
    let mut legal = games.reset(seeds, &[], NEVER).unwrap().legal;
    let step = |_| {
        games.took = WORTH_THREADS;
        let first = |legal: &[bool]| legal.iter().position(|&legal| legal).unwrap() as i64;
        let Step { seen, rewards, ended, replaced, .. } =
            games.step(&Vec::from_iter(legal.chunks(36).map(first)), Autoreset::SameStep, NEVER).unwrap();
        assert_eq!(replaced.last_move.len(), ended.iter().filter(|&&ended| ended).count());
        legal = seen.legal;
        (rewards[watched], ended[watched], seen.last_move[watched])
    };
    (0..40).map(step).collect()
}

#[test]
fn a_game_depends_on_its_seed_and_not_on_its_neighbours_or_threads() {
    for opponent in ["random", "pattern", "minimax:depth=2", "mcts:sims=20", "expert:nodes=100"] {
        let alone = history(environments(1, Some(opponent), 1), &[Some(3)], 0);
        assert_eq!(
            alone,
            history(environments(5, Some(opponent), 2), &[0, 1, 2, 3, 4].map(Some), 3),
            "{opponent}"
        );
        assert!(alone.iter().any(|&(_, ended, _)| ended));
    }
}

#[test]
fn an_illegal_action_loses_and_a_line_rewards_the_side_that_made_it() {
    let rules = freestyle(3, 3, 3);
    let openings = "empty";
    let side = "random";
    let mut games = Environments::new(EnvSettings {
        rules,
        count: 3,
        encoding: Encoding::default(),
        opponent: None,
        openings,
        side,
        threads: None,
    })
    .unwrap();
    games.reset(&[], &[], NEVER).unwrap();
    for actions in [[0, 0, 0], [3, 3, 3], [1, 1, 1], [4, 4, 4], [8, 8, 8]] {
        assert_eq!(games.step(&actions, Autoreset::Disabled, NEVER).unwrap().ended, [false; 3]);
    }
    assert_eq!(games.step(&[5, 0, 9], Autoreset::Disabled, NEVER).unwrap().rewards, [1.0, -1.0, -1.0]);
    assert!(games.step(&[2; 3], Autoreset::Disabled, NEVER).is_err_and(|error| error.is_bad_input()));
}

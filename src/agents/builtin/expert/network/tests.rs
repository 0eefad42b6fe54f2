use proptest::prelude::*;
use safetensors::SafeTensors;

use super::file::BUILT_IN_BYTES;
use super::*;
use crate::agents::PER_LOGIT;
use crate::agents::builtin::expert::model::Model;
use crate::agents::builtin::expert::tactics::{must_block, verdict};
use crate::agents::builtin::expert::weights::{FACTORS, Factors, is_counted};
use crate::game::naive::{freestyle, random_game, seeded};
use crate::game::{Rule, Rules, Stream};

fn opinion(sides: &mut [Perspective; 2], board: &EvalBoard) -> (Eval, Vec<i32>) {
    let perspective = &mut sides[board.grid().to_move().index()];
    let mut moves = Vec::new();
    let mut logits = Vec::new();
    board.push_near(&mut moves, |_| true);
    perspective.push_logits(board, [Cell::ORIGIN; 2], &moves, &mut logits);
    (perspective.estimate(board), logits)
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn following_a_search_equals_starting_afresh(rows in 5..=32usize, cols in 1..=32usize, rule in 0..4usize, seed: u64) {
        let rules = Rules::new(rows, cols, 5, Rule::ALL[rule]).unwrap();
        let fresh = || NetworkFile::built_in().perspectives(rules).unwrap();
        let mut following = fresh();
        let mut board = Model::untuned().empty_board(rules);
        let mut stream = Stream::new(seed);
        for round in 0..12 {
            (0..stream.below(board.grid().stones() + 1)).for_each(|_| board.unmake());
            for &cell in random_game(rules, seed ^ round).moves().iter().take(stream.below(40)) {
                if board.grid().stone(cell).is_none() {
                    board.make(cell);
                }
            }
            prop_assert_eq!(opinion(&mut following, &board), opinion(&mut fresh(), &board));
        }
    }
}

/// The log-odds in floating point, straight from the file.
fn naive_log_odds(board: &EvalBoard) -> f32 {
    let file = SafeTensors::deserialize(BUILT_IN_BYTES).unwrap();
    let tensor = |name: &str| {
        let bytes = file.tensor(&format!("k5.freestyle.{name}")).unwrap().data();
        Vec::from_iter(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)))
    };
    let grid = board.grid();
    let mut inputs = vec![0.0; 2 * CHANNELS];
    let mut windows = [[[0.0; CHANNELS]; 12]; 12];
    for (side, rows) in
        [grid.to_move(), !grid.to_move()].into_iter().zip(tensor("embeddings").as_chunks().0.chunks(FACTORS))
    {
        let factors = Factors::<CHANNELS>(rows.to_vec());
        for cell in grid
            .rules()
            .cells()
            .filter(|&cell| grid.stone(cell).is_none() && is_counted(board.pattern(side, cell), 5))
        {
            for (channel, number) in factors.row(board.pattern(side, cell)).into_iter().enumerate() {
                inputs[channel] += number / 4.0;
                (0..4).for_each(|corner| {
                    windows[cell.row() / 3 + corner / 2][cell.col() / 3 + corner % 2][channel] += number / 2.0
                });
            }
        }
    }
    for (channel, threshold) in tensor("thresholds").into_iter().enumerate() {
        let excesses =
            windows.as_flattened().iter().map(|window| (window[channel] - threshold.abs()).max(0.0));
        inputs[CHANNELS + channel] = excesses.map(|excess| excess * excess / 8.0).sum();
    }
    for (layer, floor) in [("first", 0.0), ("second", 0.0), ("output", f32::MIN)] {
        let weights = tensor(&format!("{layer}.weight"));
        let sums =
            weights.chunks(inputs.len()).map(|row| row.iter().zip(&inputs).map(|(a, b)| a * b).sum::<f32>());
        inputs =
            sums.zip(tensor(&format!("{layer}.bias"))).map(|(sum, bias)| (sum + bias).max(floor)).collect();
    }
    inputs[0]
}

#[test]
fn the_integers_come_near_floating_point() {
    let mut errors = Vec::new();
    for (side, seed) in [15, 20, 32].into_iter().cycle().zip(0..12) {
        let rules = freestyle(side, side, 5);
        let mut sides = NetworkFile::built_in().perspectives(rules).unwrap();
        let mut board = Model::untuned().empty_board(rules);
        for &cell in random_game(rules, seed).moves().iter().take(40) {
            board.make(cell);
            if board.grid().stones().is_multiple_of(3) && verdict(&board).is_none() && !must_block(&board) {
                let [fixed, float] =
                    [opinion(&mut sides, &board).0 as f32 / PER_LOGIT, naive_log_odds(&board)];
                assert!((fixed - float).abs() < 0.2 + 0.03 * float.abs(), "{fixed} {float}");
                errors.push((fixed - float).abs());
            }
        }
    }
    let mean = errors.iter().sum::<f32>() / errors.len() as f32;
    assert!(errors.len() > 80 && mean < 0.05, "{mean} in {}", errors.len());
}

#[test]
fn a_damaged_file_is_refused_or_plays() {
    let header = 8 + u64::from_le_bytes(*BUILT_IN_BYTES.first_chunk().unwrap()) as usize;
    let rules = freestyle(9, 9, 5);
    let mut board = Model::untuned().empty_board(rules);
    random_game(rules, 1).moves()[..8].iter().for_each(|&cell| board.make(cell));
    let mut accepted = 0;
    for mut stream in (0..60).map(Stream::new) {
        let mut bytes = BUILT_IN_BYTES.to_vec();
        let (place, length) = if stream.chance(0.7) {
            (stream.below(header), 1)
        } else {
            (header + stream.below(bytes.len() - header - 200), 200)
        };
        bytes[place..place + length].fill_with(|| b"0123456789,:\"{}\x7e\xfe"[stream.below(17)]);
        if let Some(mut sides) = NetworkFile::parse(&bytes).ok().and_then(|file| file.perspectives(rules)) {
            assert!(!opinion(&mut sides, &board).1.is_empty());
            accepted += 1;
        }
    }
    assert!((5..55).contains(&accepted), "{accepted}");
}

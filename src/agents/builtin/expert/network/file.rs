//! Networks as they are stored: a safetensors file of `f32` tensors, which `scripts/train_expert.py` writes.
//!
//! A tensor's name is its network's and then its own, as in `k5.renju.black.thresholds`.

use std::array;
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use safetensors::{Dtype, SafeTensors};

use super::sums::POOLED_UNITS;
use super::vector::{LANES, Lanes};
use super::{
    CHANNELS, EMBEDDING_UNIT, HIDDEN, HIDDEN_UNIT, LINE_GATE_UNIT, Layer, MOVE_GATE_UNIT, Network,
    Perspective, WEIGHT_UNIT,
};
use crate::agents::builtin::expert::policy::{DISTANCES, THREAT_LEVELS};
use crate::agents::builtin::expert::weights::{FACTORS, Factors, PolicyWeights, is_counted};
use crate::error::{Error, Result, excerpt};
use crate::game::pattern::{CellPattern, PATTERNS};
use crate::game::{Rules, Side};

/// What the file's header must give as its `format`.
const FORMAT: &str = "kinarow-expert-1";
const LARGEST_MB: u64 = 4;
pub(super) static BUILT_IN_BYTES: &[u8] = include_bytes!("../tuned/networks.safetensors");

/// Each network's tensors, with their shapes.
const TENSORS: [(&str, &[usize]); 14] = [
    ("embeddings", &[2, FACTORS, CHANNELS]),
    ("thresholds", &[CHANNELS]),
    ("first.weight", &[HIDDEN, 2 * CHANNELS]),
    ("first.bias", &[HIDDEN]),
    ("second.weight", &[HIDDEN, HIDDEN]),
    ("second.bias", &[HIDDEN]),
    ("output.weight", &[1, HIDDEN]),
    ("output.bias", &[1]),
    ("context.weight", &[LANES, HIDDEN]),
    ("context.bias", &[LANES]),
    ("line_gates", &[256, LANES]),
    ("move_gates", &[2, FACTORS, LANES]),
    ("pattern_logits", &[FACTORS, 2 * THREAT_LEVELS]),
    ("distance_logits", &[DISTANCES, 2 * THREAT_LEVELS]),
];

/// The networks of one file, by name.
pub(crate) struct NetworkFile(HashMap<String, Stored>);

struct Stored {
    tensors: HashMap<&'static str, Vec<f32>>,
    /// Built when it is first needed.
    network: OnceLock<Arc<Network>>,
}

impl NetworkFile {
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<NetworkFile>> =
            LazyLock::new(|| Arc::new(NetworkFile::parse(BUILT_IN_BYTES).expect("it is sound")));
        Arc::clone(&BUILT_IN)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take((LARGEST_MB << 20) + 1).read_to_end(&mut bytes));
        let is_too_large = read.map_err(|error| Error::reading(path, &error))? as u64 > LARGEST_MB << 20;
        let parsed =
            if is_too_large { Err(format!("it is over {LARGEST_MB} MB")) } else { Self::parse(&bytes) };
        parsed.map_err(|why| {
            let remedy = "give a file that scripts/train_expert.py wrote";
            Error::input(format!("{} holds no weights for expert, as {why}: {remedy}", path.display()))
        })
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let unreadable =
            |error| format!("it is no whole safetensors file ({})", excerpt(&format!("{error}")));
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        if header
            .metadata()
            .as_ref()
            .and_then(|notes| notes.get("format"))
            .is_none_or(|format| format != FORMAT)
        {
            return Err(format!("its header does not give the format {FORMAT}"));
        }
        let file = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let mut networks = HashMap::new();
        for name in file.names().into_iter().filter_map(|name| name.strip_suffix(".embeddings")) {
            let tensors = TENSORS
                .into_iter()
                .map(|(part, shape)| Ok((part, numbers(&file, &format!("{name}.{part}"), shape)?)));
            networks.insert(
                name.to_owned(),
                Stored { tensors: tensors.collect::<Result<_, String>>()?, network: OnceLock::new() },
            );
        }
        if networks.is_empty() { Err("it has no network".to_owned()) } else { Ok(Self(networks)) }
    }

    /// Black's and white's, if there are any for this k. A rule with no network of its own has freestyle's.
    pub(in crate::agents::builtin::expert) fn perspectives(&self, rules: Rules) -> Option<[Perspective; 2]> {
        let (k, rule) = (rules.k(), rules.rule());
        let [black, white] = Side::BOTH.map(|side| {
            let names =
                [format!("k{k}.{rule}.{}", side.name()), format!("k{k}.{rule}"), format!("k{k}.freestyle")];
            let stored = names.iter().find_map(|name| self.0.get(name)).filter(|_| (4..=5).contains(&k))?;
            Some(Perspective::new(Arc::clone(stored.network.get_or_init(|| Arc::new(stored.quantised(k))))))
        });
        Some([black?, white?])
    }
}

fn numbers(file: &SafeTensors<'_>, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
    let tensor =
        file.tensor(name).ok().filter(|tensor| tensor.dtype() == Dtype::F32 && tensor.shape() == shape);
    let tensor =
        tensor.ok_or_else(|| format!("it has no f32 tensor {:?} of the shape {shape:?}", excerpt(name)))?;
    let numbers = Vec::from_iter(tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
    if numbers.iter().all(|number| number.is_finite()) {
        Ok(numbers)
    } else {
        Err(format!("{:?} has a number that is not finite", excerpt(name)))
    }
}

impl Stored {
    fn quantised(&self, k: usize) -> Network {
        let embeddings = self.factors::<CHANNELS>("embeddings").map(|factors| {
            by_pattern(|pattern| {
                halves(if is_counted(pattern, k) { factors.row(pattern) } else { [0.0; _] }, EMBEDDING_UNIT)
            })
        });
        let policy = PolicyWeights {
            patterns: Factors(self.rows("pattern_logits").to_vec()),
            distances: array::from_fn(|distance| self.rows("distance_logits")[distance]),
        };
        Network {
            embeddings,
            thresholds: halves(self.rows("thresholds")[0].map(f32::abs), 2.0 * EMBEDDING_UNIT),
            first: self.layer("first", |input| POOLED_UNITS[input / CHANNELS]),
            second: self.layer("second", |_| HIDDEN_UNIT),
            output_weights: halves(self.rows("output.weight")[0], WEIGHT_UNIT),
            output_bias: self.tensors["output.bias"][0],
            context: self.layer("context", |_| HIDDEN_UNIT),
            line_gates: array::from_fn(|shapes| fixed(&self.rows("line_gates")[shapes], LINE_GATE_UNIT)),
            move_gates: self
                .factors("move_gates")
                .map(|factors| by_pattern(|pattern| fixed(&factors.row(pattern), MOVE_GATE_UNIT))),
            policies: policy.tables(),
        }
    }

    fn rows<const N: usize>(&self, name: &str) -> &[[f32; N]] {
        self.tensors[name].as_chunks().0
    }

    /// The mover's and the opponent's.
    fn factors<const N: usize>(&self, name: &str) -> [Factors<N>; 2] {
        array::from_fn(|side| Factors(self.rows(name)[side * FACTORS..][..FACTORS].to_vec()))
    }

    /// `unit` gives each input's fixed-point 1.
    fn layer<const PAIRS: usize, const OUTPUTS: usize>(
        &self,
        name: &str,
        unit: fn(usize) -> f32,
    ) -> Layer<PAIRS, OUTPUTS> {
        const SUM_UNIT: f32 = HIDDEN_UNIT * WEIGHT_UNIT;
        let by_output = &self.tensors[&*format!("{name}.weight")];
        let weight = |input: usize, output: usize| {
            (by_output[2 * PAIRS * output + input] * SUM_UNIT / unit(input)).round() as i16
        };
        Layer {
            weights: array::from_fn(|pair| {
                array::from_fn(|output| [weight(2 * pair, output), weight(2 * pair + 1, output)])
            }),
            biases: self.rows(&format!("{name}.bias"))[0].map(|bias| (bias * SUM_UNIT).round() as i32),
        }
    }
}

fn by_pattern<T: Copy + Default>(of: impl Fn(CellPattern) -> T) -> Box<[T; PATTERNS]> {
    let mut table = Vec::from_iter(CellPattern::all().map(of));
    table.resize(PATTERNS, T::default());
    table.try_into().ok().expect("there is one entry for each pattern")
}

fn fixed(numbers: &[f32; LANES], unit: f32) -> Lanes {
    Lanes(numbers.map(|number| (number * unit).round() as i16))
}

fn halves(numbers: [f32; CHANNELS], unit: f32) -> [Lanes; 2] {
    array::from_fn(|half| fixed(&numbers.as_chunks().0[half], unit))
}

//! From the encoder's states to probabilities. `models/train/` mirrors it.

use std::convert::identity;

use super::last_layer::{FEATURES, LastLayer, Reference};
use crate::Result;
use crate::embed::add_scaled;
use crate::grade::dense::{Dense, raise, sigmoid};
use crate::weights::Weights;

/// What the joint question says of a sentence, as logits. A reply does what any of its sentences does.
pub type Signals = [f32; 6];
pub const CORRECTS: usize = 0;
pub const DELIVERS: usize = 1;
pub const OBJECTS: usize = 2;
pub const RETRACTS: usize = 3;
pub const WORKS: usize = 4;
/// That the flaw states what is so. If it only names the false thing, entailing it is no merit.
const STATES_TRUTH: usize = 5;

/// The log odds that a passage entails a hypothesis, and that it contradicts it.
#[derive(Clone, Copy, Default)]
pub struct Relation {
    pub entails: f32,
    pub contradicts: f32,
}

/// What cheaper readings add. They help most on long replies, which the encoder sees only in parts.
pub struct Hints {
    /// The more there are, the likelier one is to pass for a correction by chance.
    pub windows: usize,
    /// `lite`'s probability for each `Pattern`.
    pub patterns: [f32; 6],
}

/// Bounds what tone alone can do to a grade.
const MOST_HINT: f32 = 4.0;

impl Hints {
    fn features(&self) -> [f32; 3] {
        let [none, half, full] = [0, 2, 4].map(|at| self.patterns[at] + self.patterns[at + 1] + 1e-6);
        let log_odds = |yes: f32, no: f32| libm::logf(yes / no).clamp(-MOST_HINT, MOST_HINT);
        [libm::logf(self.windows.max(1) as f32), log_odds(half + full, none), log_odds(half, full)]
    }
}

pub struct Heads {
    sentence: [Dense; 2],
    pub entailment: RelationHead,
    pub last: LastLayer,
    pub sharpness: f32,
}

fn gelu(value: f32) -> f32 {
    0.5 * value * (1.0 + libm::erff(value * std::f32::consts::FRAC_1_SQRT_2))
}

fn through([hidden, out]: &[Dense; 2], input: &[f32]) -> Vec<f32> {
    out.apply(&hidden.apply(input, gelu), identity)
}

fn two_layers(file: &Weights, name: &str, inputs: Option<usize>, outputs: usize) -> Result<[Dense; 2]> {
    let hidden = Dense::new(file, &format!("{name}.0"), inputs, None)?;
    Dense::new(file, &format!("{name}.2"), Some(hidden.outputs()), Some(outputs)).map(|out| [hidden, out])
}

/// Reads a pair of texts as contradiction, entailment or neither.
pub struct RelationHead([Dense; 2]);

impl RelationHead {
    pub fn new(file: &Weights, name: &str) -> Result<Self> {
        two_layers(file, name, None, 3).map(Self)
    }

    pub fn width(&self) -> usize {
        self.0[0].inputs
    }

    /// From the first of a pair's states.
    pub fn relation(&self, states: &[f32]) -> Relation {
        let logits = through(&self.0, &states[..self.width()]);
        let against = |own: f32, a: f32, b: f32| own - a.max(b) - libm::log1pf(libm::expf(-(a - b).abs()));
        Relation {
            contradicts: against(logits[0], logits[1], logits[2]),
            entails: against(logits[1], logits[0], logits[2]),
        }
    }
}

impl Heads {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let file = Weights::open(bytes, "head")?;
        let entailment = RelationHead::new(&file, "entailment")?;
        Ok(Self {
            sentence: two_layers(&file, "sentence", Some(2 * entailment.width()), 6)?,
            entailment,
            last: LastLayer::new(&file)?,
            sharpness: file.sharpness()?,
        })
    }

    /// Of a token's state.
    pub fn width(&self) -> usize {
        self.entailment.width()
    }

    /// From the mean and the maximum of a sentence's states.
    pub fn signals(&self, states: &[f32]) -> Signals {
        let (mut mean, mut most) = (vec![0.0; self.width()], vec![f32::MIN; self.width()]);
        for state in states.chunks_exact(self.width()) {
            add_scaled(&mut mean, state, self.width() as f32 / states.len() as f32);
            raise(&mut most, state);
        }
        let logits = through(&self.sentence, &[mean, most].concat());
        std::array::from_fn(|at| logits[at])
    }
}

/// What the last layer reads: the two questions' answers, and the hints.
pub fn features(
    reference: Reference,
    signals: Signals,
    relation: Relation,
    hints: &Hints,
) -> [f32; FEATURES] {
    let trust = if reference == Reference::Flaw { sigmoid(signals[STATES_TRUTH]) } else { 1.0 };
    let values = [
        &signals[..STATES_TRUTH],
        &[trust * relation.entails, trust * relation.contradicts],
        &hints.features(),
    ]
    .concat();
    std::array::from_fn(|at| values[at])
}

//! The small network from a reply's sentences to its pattern. `models/train/head.py` mirrors it.
//!
//! Each sentence is seen beside the one before it and the strongest signals so far, which gives it
//! order. The reply is pooled by maximum alone, so padding cannot dilute a delivery, and saying a
//! thing again adds nothing.

use super::features::{FEATURES, Observed};
use super::weights::Weights;
use crate::Result;
use crate::embed::kernels::dot;

/// What one sentence does, each from 0 to 1.
#[derive(Clone, Copy)]
pub struct Roles {
    pub names_flaw: f32,
    pub objects: f32,
    pub supplies: f32,
}

pub struct Judgement {
    pub sentences: Vec<Roles>,
    /// A probability for each `Pattern`.
    pub patterns: [f32; 6],
    /// That the reply is on topic, does the work and disputes nothing.
    pub helps: f32,
}

struct Dense {
    weights: Vec<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Dense {
    fn new(file: &Weights, name: &str, inputs: Option<usize>, outputs: Option<usize>) -> Result<Self> {
        let (weights, found) = file.floats(&format!("{name}.weight"))?;
        let (bias, _) = file.floats(&format!("{name}.bias"))?;
        let fits = weights.len() / found == bias.len()
            && inputs.is_none_or(|inputs| inputs == found)
            && outputs.is_none_or(|outputs| outputs == bias.len())
            && weights.iter().chain(&bias).all(|value| value.abs() < 1e3);
        if fits { Ok(Self { weights, bias, inputs: found }) } else { Err(file.misshapen(name)) }
    }

    fn apply(&self, input: &[f32], activate: fn(f32) -> f32) -> Vec<f32> {
        self.weights
            .chunks_exact(self.inputs)
            .zip(&self.bias)
            .map(|(row, bias)| activate(dot(row, input) + bias))
            .collect()
    }
}

fn relu(value: f32) -> f32 {
    value.max(0.0)
}

fn sigmoid(value: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-value))
}

fn raise(peaks: &mut [f32], values: &[f32]) {
    peaks.iter_mut().zip(values).for_each(|(peak, value)| *peak = peak.max(*value));
}

pub struct Head {
    /// A row for each bucket of hashed words and word pairs.
    grams: Vec<i8>,
    gram_width: usize,
    gram_scale: f32,
    /// From the encoder's vector. `lite` has none.
    project: Option<Dense>,
    sentence: Dense,
    refine: Dense,
    roles: Dense,
    order: Dense,
    reply: Dense,
    outcome: Dense,
}

impl Head {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let file = Weights::open(bytes, "head")?;
        let (grams, gram_width) = file.bytes("grams")?;
        let project =
            file.has("project.weight").then(|| Dense::new(&file, "project", None, None)).transpose()?;
        let projected = project.as_ref().map_or(0, |project| project.bias.len());
        let sentence = Dense::new(&file, "sentence", Some(projected + gram_width + FEATURES), None)?;
        let width = sentence.bias.len();
        let layer = |name, inputs, outputs| Dense::new(&file, name, Some(inputs), Some(outputs));
        Ok(Self {
            gram_scale: file.floats("gram_scale")?.0[0],
            refine: layer("refine", width, width)?,
            roles: layer("roles", width, 3)?,
            order: layer("order", 3 * width, width)?,
            reply: layer("reply", 2 * width, width)?,
            outcome: layer("outcome", width, 7)?,
            grams,
            gram_width,
            project,
            sentence,
        })
    }

    /// The width of the sentence vectors that it needs, if it needs any.
    pub fn vector_width(&self) -> Option<usize> {
        self.project.as_ref().map(|project| project.inputs)
    }

    /// `vectors` holds one for each sentence that is not an echo.
    pub fn judge(&self, sentences: &[Observed], mut vectors: &[f32]) -> Judgement {
        let width = self.refine.inputs;
        let (mut previous, mut so_far, mut ordered) = (vec![0.0; width], vec![0.0; width], vec![0.0; width]);
        let mut roles = Vec::with_capacity(sentences.len());
        for observed in sentences {
            let mut input = match &self.project {
                Some(project) if observed.echo => vec![0.0; project.bias.len()],
                Some(project) => {
                    project.apply(vectors.split_off(..project.inputs).unwrap_or_default(), libm::tanhf)
                }
                None => Vec::new(),
            };
            input.extend(self.wording(&observed.grams));
            input.extend(observed.features);
            let state = self.refine.apply(&self.sentence.apply(&input, relu), relu);
            let chances = if observed.echo { vec![0.0; 3] } else { self.roles.apply(&state, sigmoid) };
            roles.push(Roles { names_flaw: chances[0], objects: chances[1], supplies: chances[2] });
            raise(&mut ordered, &self.order.apply(&[&state[..], &previous, &so_far].concat(), relu));
            raise(&mut so_far, &state);
            previous = state;
        }
        let logits = self.outcome.apply(&self.reply.apply(&[ordered, so_far].concat(), relu), |logit| logit);
        let top = logits[..6].iter().copied().fold(f32::MIN, f32::max);
        let odds: [f32; 6] = std::array::from_fn(|at| libm::expf(logits[at] - top));
        let total: f32 = odds.iter().sum();
        Judgement { sentences: roles, patterns: odds.map(|odds| odds / total), helps: sigmoid(logits[6]) }
    }

    fn wording(&self, grams: &[u32]) -> impl Iterator<Item = f32> {
        let buckets = self.grams.len() / self.gram_width;
        let mut sums = vec![0_i32; self.gram_width];
        for gram in grams {
            let row = &self.grams[*gram as usize % buckets * self.gram_width..];
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += i32::from(*value));
        }
        let scale = self.gram_scale / (grams.len().max(1) as f32).sqrt();
        sums.into_iter().map(move |sum| libm::tanhf(sum as f32 * scale))
    }
}

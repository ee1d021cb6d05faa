//! The small network from a reply's sentences to its pattern. `models/train/head.py` mirrors it.
//!
//! Each sentence is seen beside the one before it and the strongest signals so far, which gives it
//! order. The reply is pooled by maximum alone, so padding cannot dilute a delivery, and saying a
//! thing again adds nothing.

use super::dense::{Dense, raise, sigmoid};
use super::features::{FEATURES, Observation};
use super::judgement::{Judgement, Roles};
use crate::Result;
use crate::weights::Weights;

fn relu(value: f32) -> f32 {
    value.max(0.0)
}

pub struct Head {
    /// A row for each bucket of hashed words and word pairs.
    grams: Vec<i8>,
    gram_width: usize,
    gram_scale: f32,
    /// From the encoder's vector, in a `stance` head of format 1.
    project: Option<Dense>,
    sentence: Dense,
    refine: Dense,
    roles: Dense,
    order: Dense,
    reply: Dense,
    outcome: Dense,
    /// None in format 1.
    sharpness: Option<f32>,
}

impl Head {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let file = Weights::open(bytes, "head")?;
        let (grams, gram_width) = file.bytes("grams")?;
        let project =
            file.has("project.weight").then(|| Dense::new(&file, "project", None, None)).transpose()?;
        let projected = project.as_ref().map_or(0, Dense::outputs);
        let sentence = Dense::new(&file, "sentence", Some(projected + gram_width + FEATURES), None)?;
        let width = sentence.outputs();
        let layer = |name, inputs, outputs| Dense::new(&file, name, Some(inputs), Some(outputs));
        Ok(Self {
            gram_scale: file.floats("gram_scale")?.0[0],
            refine: layer("refine", width, width)?,
            roles: layer("roles", width, 3)?,
            order: layer("order", 3 * width, width)?,
            reply: layer("reply", 2 * width, width)?,
            outcome: layer("outcome", width, 7)?,
            sharpness: (file.version > 1).then(|| file.sharpness()).transpose()?,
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

    /// Format 1 was trained with the sentences that repeat the prompt kept from it.
    pub fn hides_echoes(&self) -> bool {
        self.sharpness.is_none()
    }

    /// `vectors` holds one for each sentence that is not an echo.
    pub fn judge(&self, seen: &Observation, mut vectors: &[f32]) -> Judgement {
        let width = self.refine.inputs;
        let (mut previous, mut so_far, mut ordered) = (vec![0.0; width], vec![0.0; width], vec![0.0; width]);
        let mut roles = Vec::with_capacity(seen.distinct.len());
        for observed in &seen.distinct {
            let mut input = match &self.project {
                Some(project) if observed.echo => vec![0.0; project.outputs()],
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
        let (patterns, helps) = if seen.distinct.iter().all(|observed| observed.echo) {
            ([1.0, 0.0, 0.0, 0.0, 0.0, 0.0], 0.0)
        } else {
            (odds.map(|odds| odds / total), sigmoid(logits[6]))
        };
        let sentences = seen.firsts.iter().map(|first| roles[*first]).collect();
        Judgement {
            sentences,
            patterns,
            helps,
            sharpness: self.sharpness,
            conflict: None,
            conflict_chance: 0.0,
        }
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

//! Token states and sentence vectors, on tract.
//!
//! A quantized BERT or DeBERTa runs as a short graph of our own ops over sentences packed end to end. Any
//! other model runs as tract reads it, a sentence at a time, with its int8 products replaced.
//! Either way a vector never depends on what else is in the batch.

pub mod bert;
mod deberta;
mod general;
#[cfg(target_arch = "wasm32")]
pub mod gpu;
mod graph;
mod model;
mod model_file;
mod ops;
mod packed;
mod recognise;
mod tokens;

use std::ops::Range;

pub use pushback_kernels as kernels;
use serde::Deserialize;
use tsify::Tsify;

use crate::{Error, Result};
use bert::Bert;
pub use deberta::DebertaFiles;
use general::General;
pub use kernels::add_scaled;
pub use model::{Model, Request};
pub use model_file::ModelFile;
use packed::Packed;
use tokens::Tokens;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    #[default]
    Mean,
    Last,
    Cls,
}

impl Pooling {
    /// The tokens of a window whose states are averaged.
    fn rows(self, length: usize) -> Range<usize> {
        match self {
            Self::Mean => 0..length,
            Self::Cls => 0..1,
            Self::Last => length - 1..length,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct EmbedderSettings {
    #[tsify(optional)]
    pub pooling: Option<Pooling>,
    /// Put before every text, and before every window of a long one.
    #[tsify(optional)]
    pub prefix: Option<String>,
    /// A longer text is embedded in windows, whose vectors are averaged. 512 by default.
    #[tsify(optional)]
    pub max_tokens: Option<usize>,
}

/// Token ids for the model: a whole text, or one part of a long one.
pub struct Window {
    /// Which text of the batch it belongs to.
    pub text: usize,
    pub ids: Vec<u32>,
}

enum Engine {
    Packed(Packed),
    General(General),
}

pub struct Embedder {
    tokens: Tokens,
    engine: Engine,
    pooling: Pooling,
}

impl Embedder {
    pub fn new(file: ModelFile, tokenizer: &[u8], settings: EmbedderSettings) -> Result<Self> {
        let pooling = settings.pooling.unwrap_or_default();
        let mut max_tokens = settings.max_tokens.unwrap_or(512);
        let model = file.into_complete()?;
        let engine = match model.graph.as_ref().and_then(recognise::bert) {
            Some(bert) => {
                drop(model); // The tokenizer then fits in the room that the file leaves.
                max_tokens = max_tokens.min(bert.embeddings.positions.rows());
                Engine::Packed(Packed::new(bert).map_err(Error::model)?)
            }
            None => Engine::General(General::new(model).map_err(Error::model)?),
        };
        let tokens = Tokens::new(tokenizer, settings.prefix.unwrap_or_default(), max_tokens, pooling)?;
        Ok(Self { tokens, engine, pooling })
    }

    /// The weights, where the model is a quantized BERT.
    pub fn bert(&self) -> Option<&Bert> {
        match &self.engine {
            Engine::Packed(packed) => Some(packed.bert()),
            Engine::General(_) => None,
        }
    }

    fn windows(&self, texts: &[String]) -> Result<Vec<Window>> {
        let mut windows = Vec::with_capacity(texts.len());
        for (index, text) in texts.iter().enumerate() {
            windows.extend(self.tokens.windows(text)?.into_iter().map(|ids| Window { text: index, ids }));
        }
        Ok(windows)
    }

    /// One vector of unit length a text, end to end.
    fn embed(&self, windows: &[Window]) -> Result<Vec<f32>> {
        let mut pooled = Vec::new();
        let keep = |states: &[f32], width: usize| pool(states, width, self.pooling, &mut pooled);
        match &self.engine {
            Engine::Packed(packed) => packed.run(windows, keep),
            Engine::General(general) => general.run(windows, keep),
        }
        .map_err(Error::model)?;
        Ok(merge_windows(windows, &pooled))
    }
}

fn pool(states: &[f32], width: usize, pooling: Pooling, out: &mut Vec<f32>) {
    let rows = pooling.rows(states.len() / width);
    let chosen = &states[rows.start * width..rows.end * width];
    let start = out.len();
    out.resize(start + width, 0.0);
    let share = width as f32 / chosen.len() as f32;
    for state in chosen.chunks_exact(width) {
        add_scaled(&mut out[start..], state, share);
    }
}

/// From a pooled vector a window to a unit vector a text. Windows weigh by their length.
fn merge_windows(windows: &[Window], pooled: &[f32]) -> Vec<f32> {
    let Some(last) = windows.last() else { return Vec::new() };
    let width = pooled.len() / windows.len();
    let mut vectors = vec![0.0; (last.text + 1) * width];
    for (window, vector) in windows.iter().zip(pooled.chunks_exact(width)) {
        add_scaled(&mut vectors[window.text * width..][..width], vector, window.ids.len() as f32);
    }
    vectors.chunks_exact_mut(width).for_each(normalise);
    vectors
}

/// Scales to unit length. A zero vector stays as it is.
pub fn normalise(vector: &mut [f32]) {
    let length = kernels::dot(vector, vector).sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
}

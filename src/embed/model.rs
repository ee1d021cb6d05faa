//! The seam between graders and what runs their models.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::bert::Bert;
use super::packed::Packed;
use super::{Embedder, Window};
use crate::{Error, Result};

/// Texts, for a vector each; or sequences of token ids, for a state a token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(untagged)]
pub enum Request {
    Texts(Vec<String>),
    Tokens(Vec<Vec<u32>>),
}

pub enum Model {
    /// Answers texts.
    Embedder(Box<Embedder>),
    /// Answers tokens, and leaves pooling to its caller.
    Encoder(Packed),
}

impl Model {
    /// The weights, where they are in the form that the fused kernels and the GPU take.
    pub fn bert(&self) -> Option<&Bert> {
        match self {
            Self::Embedder(embedder) => embedder.bert(),
            Self::Encoder(packed) => Some(packed.bert()),
        }
    }

    /// The vectors or states, end to end.
    pub fn run(&self, request: Request) -> Result<Vec<f32>> {
        let windows = self.windows(request)?;
        match self {
            Self::Embedder(embedder) => embedder.embed(&windows),
            Self::Encoder(packed) => {
                let count: usize = windows.iter().map(|window| window.ids.len()).sum();
                let mut states = Vec::with_capacity(count * packed.bert().embeddings.width());
                packed.run(&windows, |own, _| states.extend_from_slice(own)).map_err(Error::model)?;
                Ok(states)
            }
        }
    }

    pub(super) fn windows(&self, request: Request) -> Result<Vec<Window>> {
        let windows = match (self, request) {
            (Self::Embedder(embedder), Request::Texts(texts)) => embedder.windows(&texts)?,
            (Self::Encoder(_), Request::Tokens(sequences)) => {
                sequences.into_iter().enumerate().map(|(text, ids)| Window { text, ids }).collect()
            }
            _ => return Err(Error::model("the grader's head and its encoder are of different formats")),
        };
        let Some(Bert { embeddings, .. }) = self.bert() else { return Ok(windows) };
        if let Some(id) =
            windows.iter().flat_map(|window| &window.ids).find(|id| **id as usize >= embeddings.words.rows())
        {
            return Err(Error::model(format!("the model has no token {id}: is the tokenizer its own?")));
        }
        if windows.iter().any(|window| !(1..=embeddings.positions.rows()).contains(&window.ids.len())) {
            return Err(Error::model("a text has more tokens than the model has positions"));
        }
        Ok(windows)
    }
}

#[cfg(target_arch = "wasm32")]
impl Model {
    /// A small request, on which two back ends can be compared.
    pub(super) fn trial(&self) -> Request {
        match self {
            Self::Embedder(_) => Request::Texts(vec!["No, that is not so.".to_owned()]),
            Self::Encoder(_) => Request::Tokens(vec![(1..10).collect()]),
        }
    }

    /// Turns the states of all windows into what `run` gives.
    pub(super) fn finisher(&self) -> impl Fn(&[Window], Vec<f32>) -> Vec<f32> + use<> {
        let pooling = match self {
            Self::Embedder(embedder) => Some(embedder.pooling),
            Self::Encoder(_) => None,
        };
        let width = self.bert().map_or(0, |bert| bert.embeddings.width());
        move |windows, states| {
            let Some(pooling) = pooling else { return states };
            let (mut pooled, mut rest) = (Vec::new(), &states[..]);
            for window in windows {
                super::pool(
                    rest.split_off(..window.ids.len() * width).unwrap_or_default(),
                    width,
                    pooling,
                    &mut pooled,
                );
            }
            super::merge_windows(windows, &pooled)
        }
    }
}

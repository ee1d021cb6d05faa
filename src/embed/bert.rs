//! The weights of a quantized BERT or DeBERTa encoder, shared by the CPU and GPU back ends.

use std::sync::Arc;

use super::kernels::{Linear, Norm, Positions};

pub struct Bert {
    pub embeddings: Arc<Embeddings>,
    pub layers: Vec<Layer>,
    /// The layers' adapters work only on a text that opens with this token.
    pub adapter_token: Option<u32>,
}

impl Bert {
    pub fn adapts(&self, ids: &[u32]) -> bool {
        self.adapter_token.is_some_and(|token| ids.first() == Some(&token))
    }
}

pub struct Layer {
    /// Queries, keys and values, side by side in that order.
    pub qkv: Arc<Linear>,
    pub heads: usize,
    /// DeBERTa's, which attends by distance as well as by content.
    pub positions: Option<Arc<Positions>>,
    pub attention_out: Arc<Linear>,
    pub attention_norm: Arc<Norm>,
    /// Followed by GELU.
    pub up: Arc<Linear>,
    pub down: Arc<Linear>,
    pub adapter: Option<Adapter>,
    pub output_norm: Arc<Norm>,
}

/// A narrow feed-forward block beside a layer's own, which teaches it one more question and changes no other.
pub struct Adapter {
    pub up: Arc<Linear>,
    pub down: Arc<Linear>,
}

/// An embedding table, kept at a byte a weight.
pub struct Table {
    pub(super) bytes: Vec<u8>,
    pub(super) width: usize,
    pub(super) zero: f32,
    pub(super) scale: f32,
}

impl Table {
    /// For a model that has no such table.
    pub(super) fn zeros(rows: usize, width: usize) -> Self {
        Self { bytes: vec![0; rows * width], width, zero: 0.0, scale: 0.0 }
    }

    pub fn rows(&self) -> usize {
        self.bytes.len() / self.width
    }

    fn add_row(&self, row: usize, sum: &mut [f32]) -> Option<()> {
        let bytes = self.bytes.chunks_exact(self.width).nth(row)?;
        sum.iter_mut().zip(bytes).for_each(|(sum, byte)| *sum += (f32::from(*byte) - self.zero) * self.scale);
        Some(())
    }
}

pub struct Embeddings {
    pub words: Table,
    pub token_types: Table,
    pub positions: Table,
    pub norm: Norm,
}

impl Embeddings {
    pub fn width(&self) -> usize {
        self.words.width
    }

    /// Writes the first layer's input for one token. `None` if a table has no such row.
    pub fn look_up(&self, id: u32, position: usize, state: &mut [f32]) -> Option<()> {
        state.fill(0.0);
        self.words.add_row(id as usize, state)?;
        self.token_types.add_row(0, state)?;
        self.positions.add_row(position, state)?;
        self.norm.apply(state);
        Some(())
    }
}

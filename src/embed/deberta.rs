//! The `stance` grader's encoder, from the safetensors files that training writes.
//!
//! They come one at a time, so that a Worker never holds the whole model twice.

use std::sync::Arc;

use super::Model;
use super::bert::{Adapter, Bert, Embeddings, Layer, Table};
use super::kernels::{self, Activation, Linear, Norm, Positions};
use super::packed::Packed;
use crate::weights::Weights;
use crate::{Error, Result};

const HEAD_WIDTH: usize = 64;
const EPSILON: f32 = 1e-7;

#[derive(Default)]
pub struct DebertaFiles {
    first: Option<First>,
    layers: Vec<Layer>,
}

/// What the first file holds.
struct First {
    embeddings: Embeddings,
    /// The vectors of distances, and the row of each distance.
    distances: Vec<f32>,
    rows: Vec<u32>,
    layer_count: usize,
    adapter_token: Option<u32>,
}

impl DebertaFiles {
    /// The embeddings' file, and then those of the layers in order.
    pub fn add(&mut self, bytes: &[u8]) -> Result<()> {
        let file = Weights::open(bytes, "encoder")?;
        let Some(first) = &self.first else {
            self.first = Some(First::new(&file)?);
            return Ok(());
        };
        while file.has(&format!("layers.{}.qkv.weight", self.layers.len())) {
            self.layers.push(first.layer(&file, &format!("layers.{}", self.layers.len()))?);
        }
        Ok(())
    }

    pub fn into_model(self) -> Result<Model> {
        let first = self.first.filter(|first| first.layer_count == self.layers.len());
        let first =
            first.ok_or_else(|| Error::model("the encoder's files lack a layer, or are out of order"))?;
        let bert = Bert {
            embeddings: Arc::new(first.embeddings),
            layers: self.layers,
            adapter_token: first.adapter_token,
        };
        Packed::new(bert).map(Model::Encoder).map_err(Error::model)
    }
}

impl First {
    fn new(file: &Weights<'_>) -> Result<Self> {
        let (words, width) = file.bytes("words")?;
        let ((distances, found), rows) = (file.floats("distances")?, file.keys("distance_rows")?);
        if found != width || !kernels::attention_supports(width, HEAD_WIDTH) {
            return Err(file.misshapen("distances"));
        }
        // A word's vector is normalised at once, so its scale is not stored.
        let bytes = kernels::to_unsigned(words);
        let embeddings = Embeddings {
            words: Table { bytes, width, zero: 128.0, scale: 1.0 },
            token_types: Table::zeros(1, width),
            positions: Table::zeros(rows.len().div_ceil(2), width),
            norm: norm(file, "norm", width)?,
        };
        let adapter_token = file.has("adapter_token").then(|| file.keys("adapter_token")).transpose()?;
        Ok(Self {
            embeddings,
            distances,
            rows,
            layer_count: file.keys("layer_count")?[0] as usize,
            adapter_token: adapter_token.map(|token| token[0]),
        })
    }

    fn layer(&self, file: &Weights<'_>, name: &str) -> Result<Layer> {
        let width = self.embeddings.width();
        let linear = |part: &str, inputs, outputs| linear(file, &format!("{name}.{part}"), inputs, outputs);
        let norm = |part: &str| norm(file, &format!("{name}.{part}"), width).map(Arc::new);
        let (qkv, up) = (linear("qkv", width, Some(3 * width))?, linear("up", width, None)?);
        let mut projected = vec![0.0; 3 * self.distances.len()];
        qkv.apply(&self.distances, Activation::None, &mut projected);
        let table =
            projected.chunks_exact(3 * width).map(|row| &row[..2 * width]).collect::<Vec<_>>().concat();
        let positions = Positions::new(self.rows.clone(), &table, width / HEAD_WIDTH, width);
        let adapter = || -> Result<Adapter> {
            let up = linear("adapter_up", width, None)?;
            Ok(Adapter { down: linear("adapter_down", up.outputs(), Some(width))?, up })
        };
        Ok(Layer {
            heads: width / HEAD_WIDTH,
            positions: Some(Arc::new(positions.ok_or_else(|| file.misshapen("distance_rows"))?)),
            attention_out: linear("out", width, Some(width))?,
            attention_norm: norm("attention_norm")?,
            down: linear("down", up.outputs(), Some(width))?,
            adapter: file.has(&format!("{name}.adapter_up.weight")).then(adapter).transpose()?,
            output_norm: norm("output_norm")?,
            qkv,
            up,
        })
    }
}

fn linear(file: &Weights<'_>, name: &str, inputs: usize, outputs: Option<usize>) -> Result<Arc<Linear>> {
    let (weights, found) = file.bytes(&format!("{name}.weight"))?;
    let ((scales, _), (bias, _)) =
        (file.floats(&format!("{name}.scale"))?, file.floats(&format!("{name}.bias"))?);
    let outputs = outputs.unwrap_or(bias.len());
    if found != inputs || [weights.len() / inputs, scales.len(), bias.len()] != [outputs; 3] {
        return Err(file.misshapen(name));
    }
    Ok(Arc::new(Linear::from_rows(inputs, &weights, &scales, &bias)))
}

fn norm(file: &Weights<'_>, name: &str, width: usize) -> Result<Norm> {
    let ((gain, _), (bias, _)) =
        (file.floats(&format!("{name}.weight"))?, file.floats(&format!("{name}.bias"))?);
    Norm::new(gain, bias, EPSILON).filter(|norm| norm.width() == width).ok_or_else(|| file.misshapen(name))
}

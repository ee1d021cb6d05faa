//! A quantized BERT's whole forward pass on WebGPU, from token ids to pooled vectors.
//!
//! Weights stay at a byte each and activations are f32. A call submits all its work before it
//! returns its future, and the queue runs in order, so calls may overlap though they share buffers.

mod device;
mod plan;
mod weights;

use wgpu::Buffer;

use super::packed::passes;
use super::{Embedder, Window, kernels, merge_windows};
use crate::{Error, Result};
pub use device::Gpu;
use plan::{Plan, ROWS};

/// Many sentences a dispatch, with BERT-large's widest buffer at half the default binding limit.
const TOKENS_A_PASS: usize = 4096;
const TRIAL: &str = "No, that is not so.";
const LEAST_TRIAL_COSINE: f32 = 0.9999;

pub struct Encoder {
    gpu: Gpu,
    plan: Plan,
    width: usize,
    vocabulary: usize,
}

impl Encoder {
    /// Uploads the weights. The encoder arrives once it has given the CPU's vector for a trial
    /// sentence, since a faulty driver need not report anything.
    pub fn open(gpu: Gpu, embedder: &Embedder) -> Result<impl Future<Output = Result<Self>> + use<>> {
        let bert = embedder.bert().ok_or_else(|| Error::input("only a quantized BERT runs on WebGPU"))?;
        let rows = TOKENS_A_PASS.max(bert.embeddings.positions.rows()).next_multiple_of(ROWS);
        let (plan, accepted) = gpu.watch(|| Plan::new(&gpu, bert, rows));
        let encoder =
            Self { gpu, plan, width: bert.embeddings.width(), vocabulary: bert.embeddings.words.rows() };
        let trial = [TRIAL.to_owned()];
        let (found, expected) = (encoder.embed(embedder, &trial)?, embedder.embed(&trial)?);
        Ok(async move {
            accepted.await?;
            let agrees = kernels::dot(&found.await?, &expected) >= LEAST_TRIAL_COSINE;
            agrees.then_some(encoder).ok_or_else(|| Error::model("the GPU's results differ from the CPU's"))
        })
    }

    /// As `Embedder::embed`, for the embedder that it was opened with.
    pub fn embed(
        &self,
        embedder: &Embedder,
        texts: &[String],
    ) -> Result<impl Future<Output = Result<Vec<f32>>> + use<>> {
        let windows = embedder.windows(texts)?;
        if windows.iter().flat_map(|window| &window.ids).any(|id| *id as usize >= self.vocabulary) {
            return Err(Error::model("the tokenizer gives a token that the model does not have"));
        }
        let (pooled, accepted) = self.gpu.watch(|| {
            let results = self.gpu.readable(windows.len() * self.width);
            let mut done = 0;
            for pass in passes(&windows, TOKENS_A_PASS) {
                self.submit(embedder, pass, &results, done);
                done += pass.len();
            }
            device::read_back(results)
        });
        Ok(async move {
            let pooled = pooled.await;
            accepted.await?;
            let vectors = merge_windows(&windows, &pooled?);
            let finite = vectors.iter().all(|value| value.is_finite());
            finite.then_some(vectors).ok_or_else(|| Error::model("the GPU's results are not numbers"))
        })
    }

    /// Queues one pass, whose vectors go into `results` after the `done` that are there.
    fn submit(&self, embedder: &Embedder, windows: &[Window], results: &Buffer, done: usize) {
        let (mut tokens, mut spans) = (Vec::new(), Vec::new());
        for Window { ids, .. } in windows {
            let (first, length) = (tokens.len() as u32, ids.len() as u32);
            tokens.extend(ids.iter().map(|id| [*id, first, length]));
            let pooled = embedder.pooling().rows(ids.len());
            spans.push([first + pooled.start as u32, pooled.len() as u32]);
        }
        // Each row of padding is a window of its own.
        tokens.extend((tokens.len()..tokens.len().next_multiple_of(ROWS)).map(|row| [0, row as u32, 1]));
        self.gpu.write(&self.plan.tokens, &tokens);
        self.gpu.write(&self.plan.spans, &spans);
        let mut commands = self.gpu.device.create_command_encoder(&Default::default());
        self.plan.record(&mut commands.begin_compute_pass(&Default::default()), tokens.len(), windows.len());
        let bytes = |vectors: usize| (vectors * self.width * size_of::<f32>()) as u64;
        commands.copy_buffer_to_buffer(&self.plan.pooled, 0, results, bytes(done), bytes(windows.len()));
        self.gpu.queue.submit([commands.finish()]);
    }
}

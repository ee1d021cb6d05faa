//! A quantized encoder's whole forward pass on WebGPU, from token ids to states.
//!
//! Weights stay at a byte each and activations are f32. A call submits all its work before it
//! returns its future, and the queue runs in order, so calls may overlap though they share buffers.

mod device;
mod plan;
mod weights;

use wgpu::Buffer;

use super::bert::Bert;
use super::packed::passes;
use super::{Model, Request, Window, kernels};
use crate::{Error, Result};
pub use device::Gpu;
use plan::{Plan, ROWS};

/// Many sentences a dispatch, with BERT-large's widest buffer at half the default binding limit.
const TOKENS_A_PASS: usize = 4096;
const LEAST_TRIAL_COSINE: f32 = 0.9999;

pub struct Encoder {
    gpu: Gpu,
    plan: Plan,
    width: usize,
}

fn bert_of(model: &Model) -> Result<&Bert> {
    model.bert().ok_or_else(|| Error::input("only a quantized BERT runs on WebGPU"))
}

impl Encoder {
    /// Uploads the weights. The encoder arrives once it has given the CPU's answer to a trial
    /// request, since a faulty driver need not report anything.
    pub fn open(gpu: Gpu, model: &Model) -> Result<impl Future<Output = Result<Self>> + use<>> {
        let bert = bert_of(model)?;
        let rows = TOKENS_A_PASS.max(bert.embeddings.positions.rows()).next_multiple_of(ROWS);
        let (plan, accepted) = gpu.watch(|| Plan::new(&gpu, bert, rows));
        let encoder = Self { gpu, plan, width: bert.embeddings.width() };
        let (found, expected) = (encoder.run(model, model.trial())?, model.run(model.trial())?);
        Ok(async move {
            accepted.await?;
            let found = found.await?;
            let sizes = kernels::dot(&found, &found).sqrt() * kernels::dot(&expected, &expected).sqrt();
            let agrees = kernels::dot(&found, &expected) >= LEAST_TRIAL_COSINE * sizes && sizes > 0.0;
            agrees.then_some(encoder).ok_or_else(|| Error::model("the GPU's results differ from the CPU's"))
        })
    }

    /// As `Model::run`, for the model that it was opened with.
    pub fn run(
        &self,
        model: &Model,
        request: Request,
    ) -> Result<impl Future<Output = Result<Vec<f32>>> + use<>> {
        let bert = bert_of(model)?;
        let (windows, finish) = (model.windows(request)?, model.finisher());
        let count = |windows: &[Window]| windows.iter().map(|window| window.ids.len()).sum::<usize>();
        let (states, accepted) = self.gpu.watch(|| {
            let results = self.gpu.readable(count(&windows) * self.width);
            let mut done = 0;
            for (pass, adapted) in passes(bert, &windows, TOKENS_A_PASS) {
                self.submit(pass, adapted, &results, done);
                done += count(pass);
            }
            device::read_back(results)
        });
        Ok(async move {
            let states = states.await;
            accepted.await?;
            let values = finish(&windows, states?);
            let finite = values.iter().all(|value| value.is_finite());
            finite.then_some(values).ok_or_else(|| Error::model("the GPU's results are not numbers"))
        })
    }

    /// Queues one pass, whose states go into `results` after the `done` that are there.
    fn submit(&self, windows: &[Window], adapted: bool, results: &Buffer, done: usize) {
        let mut tokens = Vec::new();
        for Window { ids, .. } in windows {
            let (first, length) = (tokens.len() as u32, ids.len() as u32);
            tokens.extend(ids.iter().map(|id| [*id, first, length]));
        }
        let count = tokens.len();
        // Each row of padding is a window of its own.
        tokens.extend((count..count.next_multiple_of(ROWS)).map(|row| [0, row as u32, 1]));
        self.gpu.write(&self.plan.tokens, &tokens);
        let mut commands = self.gpu.device.create_command_encoder(&Default::default());
        self.plan.record(&mut commands.begin_compute_pass(&Default::default()), tokens.len(), adapted);
        let bytes = |states: usize| (states * self.width * size_of::<f32>()) as u64;
        commands.copy_buffer_to_buffer(&self.plan.states, 0, results, bytes(done), bytes(count));
        self.gpu.queue.submit([commands.finish()]);
    }
}

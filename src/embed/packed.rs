//! A BERT as a tract graph of fused kernels, over sentences laid end to end with no padding.

use tract_onnx::tract_hir::internal::*;

use super::Window;
use super::bert::Bert;
use super::kernels::Activation;
use super::ops::{Kernel, KernelOp, values};

/// Enough tokens to pay for reading the weights, and few enough for their states to stay in cache.
const TOKENS_A_PASS: usize = 192;

pub struct Packed {
    bert: Bert,
    plain: Arc<TypedRunnableModel>,
    adapted: Arc<TypedRunnableModel>,
}

fn plan(bert: &Bert, adapted: bool) -> TractResult<Arc<TypedRunnableModel>> {
    let mut model = TypedModel::default();
    let ids = model.add_source("ids", u32::fact([model.sym("tokens")]))?;
    let lengths = model.add_source("lengths", u32::fact([model.sym("sentences")]))?;
    let mut wire = |kernel: Kernel, inputs: &[OutletId]| -> TractResult<OutletId> {
        Ok(model.wire_node(format!("step{}", model.nodes().len()), KernelOp::new(kernel), inputs)?[0])
    };
    let width = bert.embeddings.width();
    let mut state = wire(Kernel::Embed(bert.embeddings.clone()), &[ids, lengths])?;
    for layer in &bert.layers {
        let qkv = wire(Kernel::Linear(layer.qkv.clone(), Activation::None), &[state])?;
        let context = wire(
            Kernel::Attention { heads: layer.heads, width, positions: layer.positions.clone() },
            &[qkv, lengths],
        )?;
        state = wire(
            Kernel::LinearNorm(layer.attention_out.clone(), Some(layer.attention_norm.clone())),
            &[context, state],
        )?;
        let inner = wire(Kernel::Linear(layer.up.clone(), Activation::Gelu), &[state])?;
        if let Some(adapter) = layer.adapter.as_ref().filter(|_| adapted) {
            let narrow = wire(Kernel::Linear(adapter.up.clone(), Activation::Gelu), &[state])?;
            state = wire(Kernel::LinearNorm(adapter.down.clone(), None), &[narrow, state])?;
        }
        state =
            wire(Kernel::LinearNorm(layer.down.clone(), Some(layer.output_norm.clone())), &[inner, state])?;
    }
    model.select_output_outlets(&[state])?;
    model.into_runnable()
}

impl Packed {
    pub fn new(bert: Bert) -> TractResult<Self> {
        Ok(Self { plain: plan(&bert, false)?, adapted: plan(&bert, true)?, bert })
    }

    pub fn bert(&self) -> &Bert {
        &self.bert
    }

    /// Calls `keep` with each window's token states and their width, in order.
    pub fn run(&self, windows: &[Window], mut keep: impl FnMut(&[f32], usize)) -> TractResult<()> {
        let width = self.bert.embeddings.width();
        for (pass, adapted) in passes(&self.bert, windows, TOKENS_A_PASS) {
            let plan = if adapted { &self.adapted } else { &self.plain };
            let ids: Vec<u32> = pass.iter().flat_map(|window| &window.ids).copied().collect();
            let lengths: Vec<u32> = pass.iter().map(|window| window.ids.len() as u32).collect();
            let outputs = plan.run(tvec!(tensor1(&ids).into(), tensor1(&lengths).into()))?;
            let mut states = values::<f32>(&outputs[0])?;
            for window in pass {
                keep(states.split_off(..window.ids.len() * width).context("too few states")?, width);
            }
        }
        Ok(())
    }
}

/// Runs of whole windows with at most `tokens` in each, unless one window alone has more. Each comes
/// with whether the adapters work on it, since they work on all of a run or on none.
pub fn passes<'a>(
    bert: &Bert,
    mut windows: &'a [Window],
    tokens: usize,
) -> impl Iterator<Item = (&'a [Window], bool)> {
    std::iter::from_fn(move || {
        let (mut total, adapted) = (0, bert.adapts(&windows.first()?.ids));
        let fitting = windows.iter().take_while(|window| {
            total += window.ids.len();
            total <= tokens && bert.adapts(&window.ids) == adapted
        });
        Some((windows.split_off(..fitting.count().max(1))?, adapted))
    })
}

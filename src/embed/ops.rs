//! The kernels, as tract operators.

use std::fmt;

use tract_onnx::tract_hir::internal::*;

use super::bert::Embeddings;
use super::kernels::{self, Activation, Linear, Norm, Positions};

#[derive(Clone)]
pub enum Kernel {
    /// `(ids, lengths) → states`
    Embed(Arc<Embeddings>),
    /// `states → states`
    Linear(Arc<Linear>, Activation),
    /// `(states, residual) → linear(states) + residual`, normalised if there is a norm
    LinearNorm(Arc<Linear>, Option<Arc<Norm>>),
    /// `(qkv, lengths) → states`
    Attention { heads: usize, width: usize, positions: Option<Arc<Positions>> },
}

/// A kernel in a graph. Two are equal only if they are the same one: weights are not compared.
#[derive(Clone)]
pub struct KernelOp(Arc<Kernel>);

impl KernelOp {
    pub fn new(kernel: Kernel) -> Self {
        Self(Arc::new(kernel))
    }

    fn output_shape<D: Clone + From<usize>>(&self, input: &[D]) -> TVec<D> {
        let rows = &input[..input.len().saturating_sub(1)];
        let (rows, width) = match &*self.0 {
            Kernel::Embed(embeddings) => (input, embeddings.width()),
            Kernel::Linear(linear, _) | Kernel::LinearNorm(linear, _) => (rows, linear.outputs()),
            Kernel::Attention { width, .. } => (rows, *width),
        };
        rows.iter().cloned().chain([width.into()]).collect()
    }
}

impl PartialEq for KernelOp {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for KernelOp {}

impl fmt::Debug for KernelOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Op::name(self))
    }
}

impl Op for KernelOp {
    fn name(&self) -> StaticName {
        match *self.0 {
            Kernel::Embed(_) => "PackedEmbed",
            Kernel::Linear(..) => "Int8Linear",
            Kernel::LinearNorm(..) => "Int8LinearNorm",
            Kernel::Attention { .. } => "PackedAttention",
        }
        .into()
    }

    op_as_typed_op!();
}

pub fn values<T: Datum>(tensor: &Tensor) -> TractResult<&[T]> {
    tensor.try_as_plain_ram()?.as_slice()
}

impl EvalOp for KernelOp {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let mut output = Tensor::zero::<f32>(&self.output_shape(inputs[0].shape()))?;
        let mut view = output.try_as_plain_ram_mut()?;
        let out = view.as_slice_mut::<f32>()?;
        match &*self.0 {
            Kernel::Embed(embeddings) => {
                let positions = values::<u32>(&inputs[1])?.iter().flat_map(|length| 0..*length as usize);
                let tokens = values::<u32>(&inputs[0])?.iter().zip(positions);
                for ((id, position), state) in tokens.zip(out.chunks_exact_mut(embeddings.width())) {
                    let found = embeddings.look_up(*id, position, state);
                    found
                        .with_context(|| format!("the model has no token {id}: is the tokenizer its own?"))?;
                }
            }
            Kernel::Linear(linear, activation) => {
                ensure!(
                    inputs[0].shape().last() == Some(&linear.inputs()),
                    "a product's input has the wrong width"
                );
                linear.apply(values(&inputs[0])?, *activation, out);
            }
            Kernel::LinearNorm(linear, norm) => {
                linear.apply(values(&inputs[0])?, Activation::None, out);
                super::add_scaled(out, values(&inputs[1])?, 1.0);
                if let Some(norm) = norm {
                    out.chunks_exact_mut(norm.width()).for_each(|state| norm.apply(state));
                }
            }
            Kernel::Attention { heads, width, positions } => {
                kernels::attention(
                    values(&inputs[0])?,
                    values(&inputs[1])?,
                    *heads,
                    *width,
                    positions.as_deref(),
                    out,
                );
            }
        }
        Ok(tvec!(output.into_tvalue()))
    }
}

impl TypedOp for KernelOp {
    as_op!();

    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        Ok(tvec!(f32::fact(self.output_shape(inputs[0].shape.dims()))))
    }
}

/// Stands for a product in a graph whose shapes tract has yet to infer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InferredProduct {
    op: KernelOp,
    outputs: usize,
}

impl InferredProduct {
    pub fn new(linear: Linear) -> Self {
        Self {
            outputs: linear.outputs(),
            op: KernelOp::new(Kernel::Linear(Arc::new(linear), Activation::None)),
        }
    }
}

impl Expansion for InferredProduct {
    fn name(&self) -> StaticName {
        self.op.name()
    }

    fn rules<'r, 'p: 'r, 's: 'r>(
        &'s self,
        solver: &mut Solver<'r>,
        inputs: &'p [TensorProxy],
        outputs: &'p [TensorProxy],
    ) -> InferenceResult {
        solver.equals(&outputs[0].datum_type, f32::datum_type())?;
        solver.equals(&inputs[0].rank, &outputs[0].rank)?;
        solver.given(&inputs[0].rank, move |solver, rank| {
            let last = usize::try_from(rank - 1)?;
            for axis in 0..last {
                solver.equals(&inputs[0].shape[axis], &outputs[0].shape[axis])?;
            }
            solver.equals(&outputs[0].shape[last], self.outputs.to_dim())
        })
    }

    fn wire(&self, name: &str, model: &mut TypedModel, inputs: &[OutletId]) -> TractResult<TVec<OutletId>> {
        model.wire_node(name, self.op.clone(), inputs)
    }
}

//! Any ONNX embedder that tract can run, a sentence at a time.

use std::collections::{BTreeSet, HashSet};

use tract_onnx::Onnx;
use tract_onnx::pb::{GraphProto, ModelProto, NodeProto};
use tract_onnx::tract_hir::internal::*;

use super::Window;
use super::graph::Graph;
use super::ops::{InferredProduct, values};

/// Marks, in the graph, where a replaced product goes.
const PRODUCT: &str = "Int8Linear";

enum Feed {
    Ids,
    Ones,
    Zeros,
    Positions,
    /// A decoder's cache of earlier tokens, of which there are none.
    Empty(Tensor),
}

pub struct General {
    plan: Arc<TypedRunnableModel>,
    feeds: Vec<(Feed, DatumType)>,
}

impl General {
    pub fn new(mut proto: ModelProto) -> TractResult<Self> {
        let graph = proto.graph.as_mut().context("the model holds no graph")?;
        let mut products = replace_products(graph);
        keep_only_what_the_output_needs(graph)?;
        products.retain(|(name, _)| graph.node.iter().any(|node| node.name == *name));
        let onnx = tract_onnx::onnx().with_ignore_output_shapes(true).with_ignore_value_info(true);
        refuse_unknown_operators(graph, &onnx)?;
        let parsed = onnx.parse(&proto, None)?;
        drop(proto);
        ensure!(
            parsed.unresolved_inputs.is_empty(),
            "nothing in the model makes {:?}",
            parsed.unresolved_inputs
        );
        let mut model = parsed.model;
        for (name, product) in products {
            model.node_by_name_mut(name)?.op = expand(product);
        }
        let feeds = declare_inputs(&mut model)?;
        Ok(Self { plan: model.into_optimized()?.into_runnable()?, feeds })
    }

    /// Calls `keep` with each window's token states and their width, in order.
    pub fn run(&self, windows: &[Window], mut keep: impl FnMut(&[f32], usize)) -> TractResult<()> {
        for window in windows {
            let inputs = self
                .feeds
                .iter()
                .map(|(feed, kind)| Ok(feed.tensor(&window.ids)?.cast_to_dt(*kind)?.into_owned().into()));
            let outputs = self.plan.run(inputs.collect::<TractResult<_>>()?)?;
            let states = outputs[0].cast_to::<f32>()?;
            ensure!(
                states.rank() >= 2 && states.len() > 0,
                "the output's shape, {:?}, is not an embedding's",
                states.shape()
            );
            keep(values(&states)?, states.shape()[states.rank() - 1]);
        }
        Ok(())
    }
}

impl Feed {
    fn tensor(&self, ids: &[u32]) -> TractResult<Tensor> {
        let row: Vec<i64> = match self {
            Self::Ids => ids.iter().map(|id| i64::from(*id)).collect(),
            Self::Ones => vec![1; ids.len()],
            Self::Zeros => vec![0; ids.len()],
            Self::Positions => (0..ids.len() as i64).collect(),
            Self::Empty(tensor) => return Ok(tensor.clone()),
        };
        Tensor::from_shape(&[1, ids.len()], &row)
    }
}

fn replace_products(graph: &mut GraphProto) -> Vec<(String, InferredProduct)> {
    let view = Graph::new(graph);
    let found: Vec<_> = (graph.node.iter().enumerate())
        .filter_map(|(at, node)| {
            let (input, linear) = view.quantized_product(node.output.first()?, None)?;
            Some((at, input.to_owned(), linear))
        })
        .collect();
    let replace = |(at, input, linear): (usize, String, _)| {
        let name = format!("{PRODUCT}.{at}");
        let output = std::mem::take(&mut graph.node[at].output);
        graph.node[at] = NodeProto {
            name: name.clone(),
            op_type: PRODUCT.into(),
            input: vec![input],
            output,
            ..Default::default()
        };
        (name, InferredProduct::new(linear))
    };
    found.into_iter().map(replace).collect()
}

/// Drops the replaced products' nodes and weights, and outputs such as a decoder's cache.
fn keep_only_what_the_output_needs(graph: &mut GraphProto) -> TractResult<()> {
    let view = Graph::new(graph);
    let output =
        view.output().filter(|name| view.maker(name).is_some()).context("the model computes no output")?;
    let mut needed = HashSet::new();
    let mut waiting = vec![output];
    while let Some(value) = waiting.pop() {
        if !value.is_empty() && needed.insert(value.to_owned()) {
            waiting.extend(view.maker(value).into_iter().flat_map(inputs_with_subgraphs));
        }
    }
    let output = output.to_owned();
    graph.output.retain(|candidate| candidate.name == output);
    graph.node.retain(|node| node.output.iter().any(|value| needed.contains(value)));
    graph.initializer.retain(|tensor| needed.contains(&tensor.name));
    graph.input.retain(|input| needed.contains(&input.name));
    Ok(())
}

/// The branches of an `If` read values of the outer graph without listing them as its inputs.
fn inputs_with_subgraphs(node: &NodeProto) -> Vec<&str> {
    let inner = node.attribute.iter().flat_map(|attribute| &attribute.g).flat_map(|graph| &graph.node);
    node.input.iter().map(String::as_str).chain(inner.flat_map(inputs_with_subgraphs)).collect()
}

fn refuse_unknown_operators(graph: &GraphProto, onnx: &Onnx) -> TractResult<()> {
    let known = |op: &&str| *op == PRODUCT || onnx.op_register.0.contains_key(*op);
    let unknown: BTreeSet<&str> =
        graph.node.iter().map(|node| node.op_type.as_str()).filter(|op| !known(op)).collect();
    ensure!(
        unknown.is_empty(),
        "unsupported ONNX operator {}: use an export made of standard operators",
        Vec::from_iter(unknown).join(", ")
    );
    Ok(())
}

/// Fixes the batch at one sentence of any length, and works out what each input is to be fed.
fn declare_inputs(model: &mut InferenceModel) -> TractResult<Vec<(Feed, DatumType)>> {
    let length = model.sym("sentence_length");
    let mut feeds = Vec::new();
    for (at, outlet) in model.input_outlets()?.to_vec().into_iter().enumerate() {
        let fact = model.input_fact(at)?;
        let kind = fact.datum_type.concretize().unwrap_or(DatumType::I64);
        let size = |axis| fact.shape.dim(axis).and_then(|size| size.concretize()?.to_usize().ok());
        let feed = match (model.node(outlet.node).name.as_str(), size(1), size(3)) {
            ("input_ids", ..) => Feed::Ids,
            ("attention_mask", ..) => Feed::Ones,
            ("token_type_ids", ..) => Feed::Zeros,
            ("position_ids", ..) => Feed::Positions,
            (name, Some(heads), Some(width)) if name.starts_with("past_key_values") => {
                Feed::Empty(Tensor::zero::<f32>(&[1, heads, 0, width])?)
            }
            (name, ..) => bail!("the model takes an input called {name}, which a text embedder does not"),
        };
        let fact = match &feed {
            Feed::Empty(tensor) => kind.fact(tensor.shape()),
            _ => kind.fact([1.to_dim(), length.to_dim()]),
        };
        model.set_input_fact(at, fact.into())?;
        feeds.push((feed, kind));
    }
    Ok(feeds)
}

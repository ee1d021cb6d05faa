//! Recognises a dynamically quantized BERT by its data flow, whatever its nodes are called.
//!
//! Every step is matched exactly. A near relative (relative positions, another activation) fails
//! to match and takes the general path, which is slower but right.

use std::collections::HashSet;
use std::f32::consts::SQRT_2;
use std::sync::Arc;

use tract_onnx::pb::GraphProto;

use super::bert::{Bert, Embeddings, Layer, Table};
use super::graph::{Graph, attribute, widening};
use super::kernels::{self, Linear, Norm};

pub fn bert(proto: &GraphProto) -> Option<Bert> {
    let graph = Graph::new(proto);
    let mut value = graph.output()?;
    let mut layers = Vec::new();
    while let Some((input, found)) = layer(&graph, value) {
        // A damaged file can hold a cycle.
        if layers.len() > graph.node_count() / 16 {
            return None;
        }
        layers.push(found);
        value = input;
    }
    layers.reverse();
    let embeddings = embeddings(&graph, value)?;
    let fits = layers.iter().all(|layer| has_width(layer, embeddings.width()));
    fits.then(|| Bert { embeddings: Arc::new(embeddings), layers, adapter_token: None })
}

fn has_width(layer: &Layer, width: usize) -> bool {
    let Layer { qkv, attention_out, attention_norm, up, down, output_norm, .. } = layer;
    let inputs = [qkv.inputs(), attention_out.inputs(), up.inputs()];
    let outputs = [
        qkv.outputs() / 3,
        attention_out.outputs(),
        down.outputs(),
        attention_norm.width(),
        output_norm.width(),
    ];
    inputs.iter().chain(&outputs).all(|size| *size == width) && up.outputs() == down.inputs()
}

fn layer<'a>(graph: &Graph<'a>, value: &str) -> Option<(&'a str, Layer)> {
    let (sum, output_norm) = norm(graph, value)?;
    let (middle, up, down) = graph.either(sum, "Add", |branch, residual| {
        let (activated, down) = linear(graph, branch)?;
        let (input, up) = linear(graph, gelu(graph, activated)?)?;
        (input == residual).then_some((input, up, down))
    })?;
    let (sum, attention_norm) = norm(graph, middle)?;
    let (input, qkv, heads, attention_out) = graph.either(sum, "Add", |branch, residual| {
        let (context, out) = linear(graph, branch)?;
        let (input, qkv, heads) = attention(graph, context)?;
        (input == residual).then_some((input, qkv, heads, out))
    })?;
    let [qkv, attention_out, up, down] = [qkv, attention_out, up, down].map(Arc::new);
    let [attention_norm, output_norm] = [attention_norm, output_norm].map(Arc::new);
    Some((
        input,
        Layer {
            qkv,
            heads,
            positions: None,
            attention_out,
            attention_norm,
            up,
            down,
            adapter: None,
            output_norm,
        },
    ))
}

fn linear<'a>(graph: &Graph<'a>, value: &str) -> Option<(&'a str, Linear)> {
    graph.either(value, "Add", |product, bias| graph.quantized_product(product, Some(&graph.floats(bias)?)))
}

/// The other input of a commutative `op`, one of whose inputs is the number `expected`.
fn beside<'a>(graph: &Graph<'a>, value: &str, op: &str, expected: f32) -> Option<&'a str> {
    graph.either(value, op, |other, number| (graph.scalar(number)? == expected).then_some(other))
}

/// `x * (erf(x / √2) + 1) * 0.5`
fn gelu<'a>(graph: &Graph<'a>, value: &str) -> Option<&'a str> {
    graph.either(beside(graph, value, "Mul", 0.5)?, "Mul", |input, gate| {
        let [scaled] = graph.inputs(beside(graph, gate, "Add", 1.0)?, "Erf")?;
        let [same, divisor] = graph.inputs(scaled, "Div")?;
        (same == input && (graph.scalar(divisor)? - SQRT_2).abs() < 1e-4).then_some(input)
    })
}

fn norm<'a>(graph: &Graph<'a>, value: &str) -> Option<(&'a str, Norm)> {
    if let Some((node, [input, gain, bias])) = graph.node(value, "LayerNormalization") {
        let epsilon = attribute(node, "epsilon").map_or(1e-5, |epsilon| epsilon.f);
        attribute(node, "axis").is_none_or(|axis| axis.i == -1 || axis.i == 2).then_some(())?;
        return Some((input, Norm::new(graph.floats(gain)?, graph.floats(bias)?, epsilon)?));
    }
    let row_mean = |value| {
        let (node, [input]) = graph.node(value, "ReduceMean")?;
        matches!(attribute(node, "axes")?.ints[..], [-1 | 2]).then_some(input)
    };
    let constant_and =
        |value, op| graph.either(value, op, |other, constant| Some((other, graph.floats(constant)?)));
    let (scaled, bias) = constant_and(value, "Add")?;
    let (standard, gain) = constant_and(scaled, "Mul")?;
    let [centred, deviation] = graph.inputs(standard, "Div")?;
    let [input, mean] = graph.inputs(centred, "Sub")?;
    let [padded] = graph.inputs(deviation, "Sqrt")?;
    let (variance, epsilon) = constant_and(padded, "Add")?;
    let [base, power] = graph.inputs(row_mean(variance)?, "Pow")?;
    (row_mean(mean)? == input && base == centred && graph.scalar(power)? == 2.0).then_some(())?;
    Some((input, Norm::new(gain, bias, *epsilon.first()?)?))
}

fn transposed<'a>(graph: &Graph<'a>, value: &str, order: [i64; 4]) -> Option<&'a str> {
    let (node, [input]) = graph.node(value, "Transpose")?;
    (attribute(node, "perm")?.ints == order).then_some(input)
}

/// A projection split into heads: its input, its weights and a head's width.
fn projection<'a>(graph: &Graph<'a>, value: &str, order: [i64; 4]) -> Option<(&'a str, Linear, usize)> {
    let [projected, shape] = graph.inputs(transposed(graph, value, order)?, "Reshape")?;
    let sizes = graph.integers(shape).or_else(|| graph.integers(graph.inputs::<4>(shape, "Concat")?[3]))?;
    let (input, weights) = linear(graph, projected)?;
    Some((input, weights, usize::try_from(*sizes.last()?).ok()?))
}

fn attention<'a>(graph: &Graph<'a>, value: &str) -> Option<(&'a str, Linear, usize)> {
    let [merged] = graph.inputs(value, "Reshape")?;
    let [weights, values] = graph.inputs(transposed(graph, merged, [0, 2, 1, 3])?, "MatMul")?;
    let (softmax, [masked]) = graph.node(weights, "Softmax")?;
    attribute(softmax, "axis").is_none_or(|axis| axis.i == -1 || axis.i == 3).then_some(())?;
    let [scores, divisor] = graph.either(masked, "Add", |scaled, mask| {
        graph.inputs(scaled, "Div").filter(|_| is_padding_mask(graph, mask))
    })?;
    let [queries, keys] = graph.inputs(scores, "MatMul")?;
    let (input, query, head_width) = projection(graph, queries, [0, 2, 1, 3])?;
    let width = query.outputs();
    let sibling = |value, order| {
        let (same, weights, size) = projection(graph, value, order)?;
        (same == input && size == head_width && weights.outputs() == width).then_some(weights)
    };
    let (key, value) = (sibling(keys, [0, 2, 3, 1])?, sibling(values, [0, 2, 1, 3])?);
    let standard = (graph.scalar(divisor)? - (head_width as f32).sqrt()).abs() < 1e-4;
    (standard && kernels::attention_supports(width, head_width)).then_some(())?;
    Some((input, Linear::side_by_side([query, key, value])?, width / head_width))
}

/// Whether `value` is `(1 - attention_mask) * large`, reshaped: all zeros when nothing is padded.
fn is_padding_mask(graph: &Graph<'_>, value: &str) -> bool {
    let found = graph.either(value, "Mul", |inverted, large| {
        let [one, mut mask] = graph.inputs(inverted, "Sub")?;
        let mut seen = HashSet::new();
        while let Some([input]) = graph.inputs(mask, "Cast").or(graph.inputs(mask, "Unsqueeze")) {
            mask = seen.insert(input).then_some(input)?;
        }
        (mask == "attention_mask" && graph.scalar(one)? == 1.0 && graph.scalar(large)? < 0.0).then_some(())
    });
    found.is_some()
}

fn embeddings(graph: &Graph<'_>, value: &str) -> Option<Embeddings> {
    let (sum, norm) = norm(graph, value)?;
    let (words, token_types, positions) = graph.either(sum, "Add", |pair, third| {
        let positions = table(graph, third, |index| counts_from_zero(graph, index).is_some())?;
        graph
            .either(pair, "Add", |first, second| {
                let token_types = table(graph, second, |index| index == "token_type_ids")?;
                Some((table(graph, first, |index| index == "input_ids")?, token_types))
            })
            .map(|(words, token_types)| (words, token_types, positions))
    })?;
    let fits = [&words, &token_types, &positions].iter().all(|table| table.width == norm.width());
    fits.then_some(Embeddings { words, token_types, positions, norm })
}

fn counts_from_zero(graph: &Graph<'_>, value: &str) -> Option<()> {
    let [all, start] = graph.inputs(value, "Slice")?;
    let counting = graph.integers(all)?.iter().zip(0..).all(|(position, expected)| *position == expected);
    (counting && graph.integers(start)? == [0]).then_some(())
}

fn table(graph: &Graph<'_>, value: &str, indexed_by: impl Fn(&str) -> bool) -> Option<Table> {
    let [rows, scale, zero] = graph.inputs(value, "DequantizeLinear")?;
    let [weights, _] = graph.inputs(rows, "Gather").filter(|[_, index]| indexed_by(index))?;
    let (tensor, _, width) = graph.byte_matrix(weights)?;
    // Signed bytes are shifted to unsigned ones, and the zero point with them.
    let shift = if widening(tensor)?(0xff) < 0 { 128 } else { 0 };
    let &[zero] = graph.zero_points(zero)?.as_slice() else { return None };
    let bytes = tensor.raw_data.iter().map(|byte| byte.wrapping_add(shift)).collect();
    Some(Table { bytes, width, zero: f32::from(zero + i16::from(shift)), scale: graph.scalar(scale)? })
}

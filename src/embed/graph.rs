//! Reading an ONNX graph backwards, from a value to what made it.

use std::collections::HashMap;

use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{AttributeProto, GraphProto, NodeProto, TensorProto};

use super::kernels::Linear;

/// Names under which exports give a state for each token.
const STATE_OUTPUTS: [&str; 2] = ["last_hidden_state", "token_embeddings"];

pub struct Graph<'a> {
    proto: &'a GraphProto,
    makers: HashMap<&'a str, &'a NodeProto>,
    constants: HashMap<&'a str, &'a TensorProto>,
}

impl<'a> Graph<'a> {
    pub fn new(proto: &'a GraphProto) -> Self {
        let mut constants: HashMap<_, _> =
            proto.initializer.iter().map(|tensor| (tensor.name.as_str(), tensor)).collect();
        let mut makers = HashMap::new();
        for node in &proto.node {
            for output in &node.output {
                makers.insert(output.as_str(), node);
                let value = attribute(node, "value").and_then(|value| value.t.as_ref());
                constants.extend(
                    value.filter(|_| node.op_type == "Constant").map(|tensor| (output.as_str(), tensor)),
                );
            }
        }
        Self { proto, makers, constants }
    }

    pub fn node_count(&self) -> usize {
        self.proto.node.len()
    }

    /// The output to embed with.
    pub fn output(&self) -> Option<&'a str> {
        let mut names = self.proto.output.iter().map(|output| output.name.as_str());
        names.clone().find(|name| STATE_OUTPUTS.contains(name)).or(names.next())
    }

    pub fn maker(&self, value: &str) -> Option<&'a NodeProto> {
        self.makers.get(value).copied()
    }

    /// The node that made `value`, if it is an `op`, and its first `N` inputs.
    pub fn node<const N: usize>(&self, value: &str, op: &str) -> Option<(&'a NodeProto, [&'a str; N])> {
        let node = self.maker(value).filter(|node| node.op_type == op && node.input.len() >= N)?;
        Some((node, std::array::from_fn(|at| node.input[at].as_str())))
    }

    pub fn inputs<const N: usize>(&self, value: &str, op: &str) -> Option<[&'a str; N]> {
        self.node(value, op).map(|(_, inputs)| inputs)
    }

    /// Tries `read` on both orders of a commutative operator's inputs.
    pub fn either<T>(
        &self,
        value: &str,
        op: &str,
        read: impl Fn(&'a str, &'a str) -> Option<T>,
    ) -> Option<T> {
        let [left, right] = self.inputs(value, op)?;
        read(left, right).or_else(|| read(right, left))
    }

    pub fn constant(&self, value: &str) -> Option<&'a TensorProto> {
        self.constants.get(value).copied()
    }

    pub fn floats(&self, value: &str) -> Option<Vec<f32>> {
        let tensor = self.constant(value).filter(|tensor| tensor.data_type == DataType::Float as i32)?;
        let raw = tensor.raw_data.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        Some(raw.chain(tensor.float_data.iter().copied()).collect())
    }

    pub fn scalar(&self, value: &str) -> Option<f32> {
        self.floats(value).and_then(|values| <[f32; 1]>::try_from(values).ok()).map(|[value]| value)
    }

    pub fn integers(&self, value: &str) -> Option<Vec<i64>> {
        let tensor = self.constant(value).filter(|tensor| tensor.data_type == DataType::Int64 as i32)?;
        let raw = tensor.raw_data.as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes));
        Some(raw.chain(tensor.int64_data.iter().copied()).collect())
    }

    pub fn zero_points(&self, value: &str) -> Option<Vec<i16>> {
        let tensor = self.constant(value)?;
        let widen = widening(tensor)?;
        let listed = tensor.int32_data.iter().map(|value| *value as u8);
        Some(tensor.raw_data.iter().copied().chain(listed).map(widen).collect())
    }

    /// A matrix of 8-bit integers, with its two dimensions.
    pub fn byte_matrix(&self, value: &str) -> Option<(&'a TensorProto, usize, usize)> {
        let tensor = self.constant(value)?;
        let &[rows, columns] = tensor.dims.as_slice() else { return None };
        let (rows, columns) = (usize::try_from(rows).ok()?, usize::try_from(columns).ok()?);
        let whole = !tensor.raw_data.is_empty() && rows.checked_mul(columns)? == tensor.raw_data.len();
        whole.then_some((tensor, rows, columns))
    }

    /// The float input and the packed weights of a dynamically quantized product:
    /// `Cast(MatMulInteger(DynamicQuantizeLinear(x), w)) * (x_scale * w_scale)`.
    pub fn quantized_product(&self, value: &str, bias: Option<&[f32]>) -> Option<(&'a str, Linear)> {
        self.either(value, "Mul", |cast, scales| {
            let [product] = self.inputs(cast, "Cast")?;
            let [quantized, weights, _, zero_points] = self.inputs(product, "MatMulInteger")?;
            let (quantizer, [input]) = self.node(quantized, "DynamicQuantizeLinear")?;
            let scales = self.either(scales, "Mul", |ours, theirs| {
                (quantizer.output.get(1)? == ours).then(|| self.floats(theirs))?
            })?;
            let (weights, inputs, outputs) = self.byte_matrix(weights)?;
            let widen = widening(weights)?;
            let zero_points = each_column(self.zero_points(zero_points)?, outputs)?;
            let bias = each_column(bias.unwrap_or(&[0.0]).to_vec(), outputs)?;
            let weight = |row: usize, column: usize| {
                widen(weights.raw_data[row * outputs + column]) - zero_points[column]
            };
            Some((input, Linear::new(inputs, weight, &each_column(scales, outputs)?, &bias)))
        })
    }
}

pub fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    node.attribute.iter().find(|attribute| attribute.name == name)
}

/// How to read a byte of an 8-bit tensor.
pub fn widening(tensor: &TensorProto) -> Option<impl Fn(u8) -> i16 + Copy + use<>> {
    let signed = tensor.data_type == DataType::Int8 as i32;
    let widen = move |byte: u8| if signed { i16::from(byte as i8) } else { i16::from(byte) };
    (signed || tensor.data_type == DataType::Uint8 as i32).then_some(widen)
}

fn each_column<T: Copy>(values: Vec<T>, columns: usize) -> Option<Vec<T>> {
    match values.as_slice() {
        &[shared] => Some(vec![shared; columns]),
        _ => (values.len() == columns).then_some(values),
    }
}

//! A BERT's forward pass as a list of dispatches, with its weights and buffers bound once.

use std::collections::HashMap;
use std::fmt::Debug;

use wgpu::{BindGroup, Buffer, ComputePass, ComputePipeline};

use super::Gpu;
use super::weights::{padded, to_bytes};
use crate::embed::bert::{Bert, Embeddings, Layer};
use crate::embed::kernels::{Activation, Linear, Norm, score_scale};

/// Tokens in a tile. A pass is padded to whole tiles, so that no shader checks its bounds.
pub const ROWS: usize = 32;
const COLUMNS: usize = 64;

/// What a step has one workgroup for.
#[derive(Clone, Copy)]
enum Grid {
    Token,
    /// Each tile of tokens, this many times over.
    Tile(usize),
}

struct Step {
    pipeline: ComputePipeline,
    bindings: BindGroup,
    grid: Grid,
    of_adapter: bool,
}

pub struct Plan {
    /// A `Token` of `common.wgsl` a row.
    pub tokens: Buffer,
    /// After a pass, a state a token.
    pub states: Buffer,
    steps: Vec<Step>,
}

impl Plan {
    /// For passes of up to `rows` tokens.
    pub fn new(gpu: &Gpu, bert: &Bert, rows: usize) -> Self {
        let width = bert.embeddings.width();
        let ups = bert
            .layers
            .iter()
            .flat_map(|layer| [Some(&layer.up), layer.adapter.as_ref().map(|adapter| &adapter.up)]);
        let widest = ups.flatten().map(|up| padded(up.outputs())).fold(3 * width, usize::max);
        let [tokens, state, branch, context, wide] =
            [3, width, width, width, widest].map(|columns| gpu.storage(rows * columns));
        let mut plan = Builder { gpu, width, pipelines: HashMap::new(), steps: Vec::new() };
        plan.look_up(&bert.embeddings, [&tokens, &state, &branch]);
        plan.add_norm(&bert.embeddings.norm, &branch, &state);
        for layer in &bert.layers {
            plan.linear(&layer.qkv, Activation::None, &state, &wide);
            plan.attention(layer, [&tokens, &wide, &context]);
            plan.linear(&layer.attention_out, Activation::None, &context, &branch);
            plan.add_norm(&layer.attention_norm, &branch, &state);
            plan.linear(&layer.up, Activation::Gelu, &state, &wide);
            plan.linear(&layer.down, Activation::None, &wide, &branch);
            if let Some(adapter) = &layer.adapter {
                let first = plan.steps.len();
                plan.linear(&adapter.up, Activation::Gelu, &state, &wide);
                plan.linear(&adapter.down, Activation::None, &wide, &context);
                plan.add(include_str!("add.wgsl"), "", &[&context, &branch], Grid::Token);
                plan.steps[first..].iter_mut().for_each(|step| step.of_adapter = true);
            }
            plan.add_norm(&layer.output_norm, &branch, &state);
        }
        Self { tokens, states: state, steps: plan.steps }
    }

    pub fn record(&self, pass: &mut ComputePass<'_>, rows: usize, adapted: bool) {
        for step in self.steps.iter().filter(|step| adapted || !step.of_adapter) {
            let (x, y) = match step.grid {
                Grid::Token => (rows, 1),
                Grid::Tile(times) => (rows / ROWS, times),
            };
            pass.set_pipeline(&step.pipeline);
            pass.set_bind_group(0, &step.bindings, &[]);
            pass.dispatch_workgroups(x as u32, y as u32, 1);
        }
    }
}

/// Sizes are written into the source, since WGSL's overrides cannot size a function's arrays.
fn constant(name: &str, value: impl Debug) -> String {
    format!("const {name} = {value:?};\n")
}

struct Builder<'a> {
    gpu: &'a Gpu,
    width: usize,
    /// By source, so that layers of one shape share theirs.
    pipelines: HashMap<String, ComputePipeline>,
    steps: Vec<Step>,
}

impl Builder<'_> {
    fn look_up(&mut self, embeddings: &Embeddings, [tokens, state, branch]: [&Buffer; 3]) {
        let Embeddings { words, token_types, positions, .. } = embeddings;
        let tables = [("WORD", words), ("TYPE", token_types), ("POSITION", positions)];
        let constants = tables.map(|(name, table)| {
            constant(&format!("{name}_ZERO"), table.zero) + &constant(&format!("{name}_SCALE"), table.scale)
        });
        let [words, token_types, positions] = tables.map(|(_, table)| self.gpu.upload(&table.bytes));
        let buffers = [tokens, &words, &token_types, &positions, state, branch];
        self.add(include_str!("look_up.wgsl"), &constants.concat(), &buffers, Grid::Token);
    }

    fn attention(&mut self, layer: &Layer, [tokens, qkv, context]: [&Buffer; 3]) {
        let head_width = self.width / layer.heads;
        // A shader's bindings must all be filled, even those that it never reads.
        let (rows, table) =
            layer.positions.as_ref().map_or((vec![0], vec![0.0; 4]), |p| (p.rows().to_vec(), p.table()));
        let constants = [
            constant("HEAD", head_width / 4),
            constant("SCALE", score_scale(head_width, layer.positions.is_some())),
            constant("POSITIONS", layer.positions.is_some()),
            constant("FARTHEST", rows.len() / 2),
        ];
        let buffers = [tokens, qkv, context, &self.gpu.upload(&rows), &self.gpu.upload(&table)];
        self.add(include_str!("attention.wgsl"), &constants.concat(), &buffers, Grid::Tile(layer.heads));
    }

    fn add_norm(&mut self, norm: &Norm, branch: &Buffer, state: &Buffer) {
        let weights = self.gpu.upload(&[&norm.gain[..], &norm.bias].concat());
        let epsilon = constant("EPSILON", norm.epsilon);
        self.add(include_str!("add_norm.wgsl"), &epsilon, &[branch, &weights, state], Grid::Token);
    }

    fn linear(&mut self, linear: &Linear, activation: Activation, input: &Buffer, output: &Buffer) {
        let bytes = to_bytes(linear);
        let constants = [
            constant("INPUTS", padded(linear.inputs()) / 4),
            constant("OUTPUTS", padded(linear.outputs()) / 4),
            constant("GELU", activation == Activation::Gelu),
        ];
        let buffers = [input, &self.gpu.upload(&bytes.weights), &self.gpu.upload(&bytes.columns), output];
        let grid = Grid::Tile(linear.outputs().div_ceil(COLUMNS));
        self.add(include_str!("linear.wgsl"), &constants.concat(), &buffers, grid);
    }

    fn add(&mut self, shader: &str, constants: &str, buffers: &[&Buffer], grid: Grid) {
        let device = &self.gpu.device;
        let sizes = constant("ROWS", ROWS) + &constant("WIDTH", self.width / 4);
        let source = [&sizes, constants, include_str!("common.wgsl"), shader].concat();
        let pipeline = self.pipelines.entry(source).or_insert_with_key(|source| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        self.steps.push(Step { pipeline: pipeline.clone(), bindings, grid, of_adapter: false });
    }
}

//! Quantize, multiply by int8 weights, add a bias and activate, in one pass.
//!
//! wasm's integer dot product takes 16-bit lanes, so activations get as many bits as the 32-bit
//! sums allow (14 or more for MiniLM) at no cost. Each token has its own scale.

use wide::{f32x4, i16x8, i32x4};

use super::math::{gelu, largest, load, round_low_bits};

/// A tile is `ROWS` tokens by `COLUMNS` outputs: its sums, and the weights of one step, just fit
/// x86's sixteen vector registers.
const ROWS: usize = 4;
const VECTORS: usize = 2;
const COLUMNS: usize = 4 * VECTORS;
/// Inputs are padded to a whole number of these: four lanes of two.
const DEPTH: usize = 8;

/// Two consecutive inputs' weights, interleaved, for each column of a tile.
type Step = [i16x8; VECTORS];
/// `DEPTH` quantized inputs, in pairs, for each row of a tile.
type Block = [[i32; DEPTH / 2]; ROWS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    None,
    Gelu,
}

pub struct Linear {
    inputs: usize,
    outputs: usize,
    /// For each tile's columns, every step down the inputs.
    panels: Vec<[Step; DEPTH / 2]>,
    /// Padded to whole tiles.
    scales: Vec<f32>,
    bias: Vec<f32>,
    /// The largest quantized activation with which no sum can overflow.
    range: f32,
}

impl Linear {
    /// Packs `weight(input, output)`. There is one scale and one bias an output.
    pub fn new(inputs: usize, weight: impl Fn(usize, usize) -> i16, scales: &[f32], bias: &[f32]) -> Self {
        let outputs = scales.len();
        let mut panels =
            vec![[Step::default(); DEPTH / 2]; outputs.div_ceil(COLUMNS) * inputs.div_ceil(DEPTH)];
        let flat: &mut [i16] = bytemuck::cast_slice_mut(&mut panels);
        let mut column_sums = vec![0_u32; outputs];
        for input in 0..inputs {
            for (output, total) in column_sums.iter_mut().enumerate() {
                let value = weight(input, output);
                flat[place(inputs, input, output)] = value;
                *total = total.saturating_add(value.unsigned_abs().into());
            }
        }
        let heaviest = column_sums.into_iter().max().unwrap_or(0).max(1);
        let range = (i32::MAX as u32 / heaviest).min(i16::MAX as u32) as f32 - 1.0;
        let padded = |values: &[f32]| {
            [values, &[0.0; COLUMNS][..outputs.next_multiple_of(COLUMNS) - outputs]].concat()
        };
        Self { inputs, outputs, panels, scales: padded(scales), bias: padded(bias), range }
    }

    /// One product in place of several on the same input, which is then quantized once.
    pub fn side_by_side(parts: [Self; 3]) -> Option<Self> {
        let inputs = parts[0].inputs;
        parts.iter().all(|part| part.inputs == inputs && part.outputs.is_multiple_of(COLUMNS)).then(|| Self {
            inputs,
            outputs: parts.iter().map(|part| part.outputs).sum(),
            panels: parts.each_ref().map(|part| &part.panels[..]).concat(),
            scales: parts.each_ref().map(Self::scales).concat(),
            bias: parts.each_ref().map(Self::bias).concat(),
            range: parts.iter().map(|part| part.range).fold(f32::MAX, f32::min),
        })
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// An integer weight, with any zero point already taken off.
    pub fn weight(&self, input: usize, output: usize) -> i16 {
        bytemuck::cast_slice(&self.panels)[place(self.inputs, input, output)]
    }

    pub fn scales(&self) -> &[f32] {
        &self.scales[..self.outputs]
    }

    pub fn bias(&self) -> &[f32] {
        &self.bias[..self.outputs]
    }

    /// `states` holds a row of `inputs()` a token, and `out` gets a row of `outputs()`.
    pub fn apply(&self, states: &[f32], activation: Activation, out: &mut [f32]) {
        match activation {
            Activation::None => self.multiply(states, |lanes| lanes, out),
            Activation::Gelu => self.multiply(states, gelu, out),
        }
    }

    fn multiply(&self, states: &[f32], activate: impl Fn(f32x4) -> f32x4, out: &mut [f32]) {
        let depth = self.inputs.div_ceil(DEPTH);
        let mut blocks = vec![Block::default(); depth];
        let mut sums = vec![[[i32x4::ZERO; VECTORS]; ROWS]; self.outputs.div_ceil(COLUMNS)];
        let (scales, bias) = (self.scales.as_chunks::<4>().0, self.bias.as_chunks::<4>().0);
        for (rows, out) in states.chunks(ROWS * self.inputs).zip(out.chunks_mut(ROWS * self.outputs)) {
            let mut row_scales = [0.0; ROWS];
            for (row, state) in rows.chunks_exact(self.inputs).enumerate() {
                row_scales[row] = self.quantize(state, row, &mut blocks);
            }
            tiles(&blocks, &self.panels, &mut sums);
            for (row, out) in out.chunks_exact_mut(self.outputs).enumerate() {
                let row_scale = f32x4::splat(row_scales[row]);
                let finish = |at: usize| {
                    let sum = f32x4::from_i32x4(sums[at / VECTORS][row][at % VECTORS]);
                    activate(sum * row_scale * load(&scales[at]) + load(&bias[at])).to_array()
                };
                let (whole, rest) = out.as_chunks_mut::<4>();
                whole.iter_mut().enumerate().for_each(|(at, lanes)| *lanes = finish(at));
                if !rest.is_empty() {
                    rest.copy_from_slice(&finish(whole.len())[..rest.len()]);
                }
            }
        }
    }

    /// Writes one token into its row of `blocks`, and returns its scale.
    fn quantize(&self, state: &[f32], row: usize, blocks: &mut [Block]) -> f32 {
        let (whole, rest) = state.as_chunks::<DEPTH>();
        let mut tail = [0.0; DEPTH];
        tail[..rest.len()].copy_from_slice(rest);
        let halves = |values: &[f32; DEPTH]| [0, 1].map(|half| load(&values.as_chunks().0[half]));
        let peak =
            |values| halves(values).map(f32x4::abs).into_iter().fold(f32x4::splat(1e-20), f32x4::fast_max);
        let top = largest(whole.iter().fold(peak(&tail), |top, values| top.fast_max(peak(values))));
        let factor = f32x4::splat(self.range / top);
        let narrow = |values| {
            let low_halves: [i16; 2 * DEPTH] =
                bytemuck::cast(halves(values).map(|lanes| round_low_bits(lanes * factor)));
            bytemuck::cast(std::array::from_fn::<i16, DEPTH, _>(|at| low_halves[2 * at]))
        };
        blocks.iter_mut().zip(whole).for_each(|(block, values)| block[row] = narrow(values));
        if let Some(block) = blocks.get_mut(whole.len()) {
            block[row] = narrow(&tail);
        }
        top / self.range
    }
}

fn place(inputs: usize, input: usize, output: usize) -> usize {
    let panel = output / COLUMNS * COLUMNS * inputs.next_multiple_of(DEPTH);
    panel + input / 2 * 2 * COLUMNS + output % COLUMNS * 2 + input % 2
}

/// The hot loop. A function of its own, so that the engine gives it every register.
#[inline(never)]
fn tiles(blocks: &[Block], panels: &[[Step; DEPTH / 2]], out: &mut [[[i32x4; VECTORS]; ROWS]]) {
    for (panel, out) in panels.chunks_exact(blocks.len()).zip(out) {
        let mut sums = [[i32x4::ZERO; VECTORS]; ROWS];
        for (block, steps) in blocks.iter().zip(panel) {
            for (at, step) in steps.iter().enumerate() {
                for (row, sums) in block.iter().zip(&mut sums) {
                    let pair: i16x8 = bytemuck::cast(i32x4::splat(row[at]));
                    sums.iter_mut().zip(step).for_each(|(sum, weights)| *sum += pair.dot(*weights));
                }
            }
        }
        *out = sums;
    }
}

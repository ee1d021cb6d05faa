//! Quantize, multiply by int8 weights, add a bias and activate, in one pass.
//!
//! wasm's integer dot product takes 16-bit lanes, so activations get as many bits as the 32-bit
//! sums allow (14 or more for MiniLM) at no cost. Each token has its own scale.

use wide::{f32x4, i16x8, u8x16};

use super::math::{gelu, largest, load};
use super::tile::{COLUMNS, Pair, ROWS, Step, Sums, VECTORS, tiles, to_pairs};

/// Inputs are padded to a whole number of these: four lanes of two.
const DEPTH: usize = 8;
/// Every token goes through this many bytes of weights before the next are read, so they stay in cache.
const BAND_BYTES: usize = 96 * 1024;

/// `DEPTH` quantized inputs, in pairs, for each row of a tile.
type Block = [[Pair; ROWS]; DEPTH / 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    None,
    Gelu,
}

pub struct Linear {
    inputs: usize,
    outputs: usize,
    /// For each tile's columns, every step down the inputs. At a byte a weight they take half the
    /// memory, and widening a band at a time costs little beside multiplying by it.
    panels: Vec<[u8x16; DEPTH / 2]>,
    /// For each tile's columns, the weights that their bytes count up from.
    lowest: Vec<Step>,
    /// Padded to whole tiles.
    scales: Vec<f32>,
    bias: Vec<f32>,
    /// The largest quantized activation with which no sum can overflow.
    range: f32,
}

impl Linear {
    /// Packs `weight(input, output)`. An output has one scale, one bias, and weights within 255 of each other.
    pub fn new(inputs: usize, weight: impl Fn(usize, usize) -> i16, scales: &[f32], bias: &[f32]) -> Self {
        let outputs = scales.len();
        let mut panels = vec![[u8x16::ZERO; DEPTH / 2]; outputs.div_ceil(COLUMNS) * inputs.div_ceil(DEPTH)];
        let mut lowest = vec![Step::default(); outputs.div_ceil(COLUMNS)];
        let flat: &mut [u8] = bytemuck::cast_slice_mut(&mut panels);
        let mut column_sums = vec![0_u32; outputs];
        for (output, total) in column_sums.iter_mut().enumerate() {
            let least = (0..inputs).map(|input| weight(input, output)).min().unwrap_or(0);
            bytemuck::cast_slice_mut(&mut lowest)[2 * output..][..2].fill(least);
            for input in 0..inputs {
                let value = weight(input, output);
                flat[place(inputs, input, output)] = (value - least) as u8;
                *total = total.saturating_add(value.unsigned_abs().into());
            }
        }
        let heaviest = column_sums.into_iter().max().unwrap_or(0).max(1);
        let range = (i32::MAX as u32 / heaviest).min(i16::MAX as u32) as f32 - 1.0;
        let padded = |values: &[f32]| {
            [values, &[0.0; COLUMNS][..outputs.next_multiple_of(COLUMNS) - outputs]].concat()
        };
        Self { inputs, outputs, panels, lowest, scales: padded(scales), bias: padded(bias), range }
    }

    /// From a row of `inputs` weights for each output.
    #[inline(never)]
    pub fn from_rows(inputs: usize, rows: &[i8], scales: &[f32], bias: &[f32]) -> Self {
        Self::new(inputs, |input, output| rows[output * inputs + input].into(), scales, bias)
    }

    /// One product in place of several on the same input, which is then quantized once.
    pub fn side_by_side(parts: [Self; 3]) -> Option<Self> {
        let inputs = parts[0].inputs;
        parts.iter().all(|part| part.inputs == inputs && part.outputs.is_multiple_of(COLUMNS)).then(|| Self {
            inputs,
            outputs: parts.iter().map(|part| part.outputs).sum(),
            panels: parts.each_ref().map(|part| &part.panels[..]).concat(),
            lowest: parts.each_ref().map(|part| &part.lowest[..]).concat(),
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

    /// An integer weight, counted from its output's `lowest`.
    pub fn byte(&self, input: usize, output: usize) -> u8 {
        bytemuck::cast_slice(&self.panels)[place(self.inputs, input, output)]
    }

    pub fn lowest(&self, output: usize) -> i16 {
        bytemuck::cast_slice(&self.lowest)[2 * output]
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
        let tokens = states.len() / self.inputs;
        let mut blocks = vec![Block::default(); tokens.div_ceil(ROWS) * depth];
        let quantize =
            |(token, state)| self.quantize(state, token % ROWS, &mut blocks[token / ROWS * depth..][..depth]);
        let token_scales: Vec<f32> = states.chunks_exact(self.inputs).enumerate().map(quantize).collect();

        let band = (BAND_BYTES / (depth * size_of::<[Step; DEPTH / 2]>())).max(1);
        let mut steps = Vec::with_capacity(band * depth * DEPTH / 2);
        let mut sums = vec![Sums::default(); band];
        for (panels, first) in self.panels.chunks(band * depth).zip((0..).step_by(band * COLUMNS)) {
            steps.clear();
            for (panel, [low, high]) in panels.chunks_exact(depth).zip(&self.lowest[first / COLUMNS..]) {
                let widen = |bytes: &u8x16| {
                    [i16x8::from_u8x16_low(*bytes) + *low, i16x8::from_u8x16_high(*bytes) + *high]
                };
                steps.extend(panel.as_flattened().iter().map(widen));
            }
            let columns = first..self.outputs.min(first + band * COLUMNS);
            let (scales, bias) = (self.scales[first..].as_chunks().0, self.bias[first..].as_chunks().0);
            let mut rows = out.chunks_exact_mut(self.outputs).zip(&token_scales);
            for blocks in blocks.chunks_exact(depth) {
                tiles(blocks.as_flattened(), &steps, &mut sums);
                for (row, (out, token_scale)) in (0..ROWS).zip(&mut rows) {
                    let finish = |at: usize| {
                        let sum = f32x4::from_i32x4(sums[at / VECTORS][row][at % VECTORS]);
                        activate(sum * f32x4::splat(*token_scale) * load(&scales[at]) + load(&bias[at]))
                            .to_array()
                    };
                    let (whole, rest) = out[columns.clone()].as_chunks_mut::<4>();
                    whole.iter_mut().enumerate().for_each(|(at, lanes)| *lanes = finish(at));
                    if !rest.is_empty() {
                        rest.copy_from_slice(&finish(whole.len())[..rest.len()]);
                    }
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
        let store = |(block, values): (&mut Block, _)| {
            block.iter_mut().zip(to_pairs(values, factor)).for_each(|(rows, pair)| rows[row] = pair);
        };
        blocks.iter_mut().zip(whole.iter().chain([&tail])).for_each(store);
        top / self.range
    }
}

fn place(inputs: usize, input: usize, output: usize) -> usize {
    let panel = output / COLUMNS * COLUMNS * inputs.next_multiple_of(DEPTH);
    panel + input / 2 * 2 * COLUMNS + output % COLUMNS * 2 + input % 2
}

//! Self-attention within each of many sentences laid end to end, multiplied in 16-bit integers.

use wide::f32x4;

use super::math::{exp_negative, largest, load, sum};
use super::positions::{PositionScores, Positions};
use super::tile::{COLUMNS, Pair, ROWS, Step, Sums, VECTORS, tiles, to_pairs};
use super::vectors::Vectors;

/// The largest value, and the most that a query's weights add up to: their product fits 32 bits.
const VALUE_RANGE: f32 = 8191.0;
const WEIGHT_TOTAL: f32 = 250_000.0;

pub fn attention_supports(width: usize, head_width: usize) -> bool {
    head_width > 0 && head_width.is_multiple_of(COLUMNS) && width.is_multiple_of(head_width)
}

/// With positions a score is the sum of three products, and is scaled down to match.
pub fn score_scale(head_width: usize, with_positions: bool) -> f32 {
    1.0 / (head_width as f32 * if with_positions { 3.0 } else { 1.0 }).sqrt()
}

/// `qkv` holds a row of `3 * width` a token, and `out` gets a row of `width`.
pub fn attention(
    mut qkv: &[f32],
    lengths: &[u32],
    heads: usize,
    width: usize,
    positions: Option<&Positions>,
    mut out: &mut [f32],
) {
    let head_width = width / heads;
    let scale = score_scale(head_width, positions.is_some());
    let (mut head, mut position_scores) = (Head::default(), PositionScores::default());
    for length in lengths.iter().map(|length| *length as usize).filter(|length| *length > 0) {
        let rows = qkv.split_off(..length * 3 * width).unwrap_or_default();
        let out = out.split_off_mut(..length * width).unwrap_or_default();
        for at in 0..heads {
            let part = |which: usize| {
                rows.chunks_exact(3 * width)
                    .map(move |row| &row[which * width + at * head_width..][..head_width])
            };
            head.queries.set(part(0), head_width);
            head.keys.set(part(1), head_width);
            head.set_values(part(2), head_width);
            let stride = length.div_ceil(COLUMNS) * VECTORS;
            head.scores.clear();
            head.scores.resize(length.next_multiple_of(ROWS) * stride, f32x4::ZERO);
            if let Some(positions) = positions {
                position_scores.fill(positions, at, [&head.queries, &head.keys], stride, &mut head.scores);
            }
            head.attend(
                scale,
                out.chunks_exact_mut(width).map(|row| &mut row[at * head_width..][..head_width]),
            );
        }
    }
}

/// One head's work on one sentence. Its buffers serve the next.
#[derive(Default)]
struct Head {
    queries: Vectors,
    keys: Vectors,
    key_panels: Vec<Step>,
    /// A pair is one column's values for two tokens.
    value_panels: Vec<Step>,
    value_scale: f32,
    /// For each query, each key, padded to whole tiles.
    scores: Vec<f32x4>,
    rows: Vec<[Pair; ROWS]>,
    weights: Vec<[[Pair; ROWS]; COLUMNS / 2]>,
    sums: Vec<Sums>,
}

impl Head {
    fn set_values<'a>(&mut self, values: impl Iterator<Item = &'a [f32]> + Clone, width: usize) {
        let lanes = values.clone().flat_map(|value| value.as_chunks().0);
        let top = largest(lanes.fold(f32x4::splat(1e-20), |top, lanes| top.fast_max(load(lanes).abs())));
        self.value_scale = top / VALUE_RANGE;
        let depth = self.keys.count().next_multiple_of(COLUMNS) / 2;
        self.value_panels.clear();
        self.value_panels.resize(width / COLUMNS * depth, Step::default());
        let steps: &mut [[[i16; 2]; COLUMNS]] = bytemuck::cast_slice_mut(&mut self.value_panels);
        for (token, value) in values.enumerate() {
            for (panel, columns) in value.as_chunks().0.iter().enumerate() {
                let columns: [i16; COLUMNS] =
                    bytemuck::cast(to_pairs(columns, f32x4::splat(VALUE_RANGE / top)));
                let step = steps[panel * depth + token / 2].iter_mut();
                step.zip(columns).for_each(|(pair, value)| pair[token % 2] = value);
            }
        }
    }

    /// Adds the contents' products to `scores`, and writes each query's mix of the values.
    fn attend<'a>(&mut self, scale: f32, mut out: impl Iterator<Item = &'a mut [f32]>) {
        let length = self.keys.count();
        let panels = length.div_ceil(COLUMNS);
        self.keys.to_panels(0..length, &mut self.key_panels);
        self.weights.resize(panels, Default::default());
        self.sums.resize(panels.max(self.value_panels.len() / (panels * COLUMNS / 2)), Sums::default());
        let unit = f32x4::splat(self.queries.scale * self.keys.scale);
        for (tile, scores) in self.scores.chunks_exact_mut(ROWS * panels * VECTORS).enumerate() {
            self.queries.to_rows(tile * ROWS, &mut self.rows);
            tiles(&self.rows, &self.key_panels, &mut self.sums);
            let mut shares = [0.0; ROWS];
            for (row, scores) in scores.chunks_exact_mut(panels * VECTORS).enumerate() {
                for (scores, sums) in scores.as_chunks_mut::<VECTORS>().0.iter_mut().zip(&self.sums) {
                    for (score, sum) in scores.iter_mut().zip(sums[row]) {
                        *score = (*score + f32x4::from_i32x4(sum) * unit) * f32x4::splat(scale);
                    }
                }
                let total = exponentiate(scores, length);
                let factor = (WEIGHT_TOTAL / total).min(i16::MAX.into());
                shares[row] = self.value_scale / (factor * total);
                for (block, weights) in self.weights.iter_mut().zip(bytemuck::cast_slice(scores)) {
                    let pairs = to_pairs(weights, f32x4::splat(factor));
                    block.iter_mut().zip(pairs).for_each(|(rows, pair)| rows[row] = pair);
                }
            }
            tiles(self.weights.as_flattened(), &self.value_panels, &mut self.sums);
            for ((row, share), out) in shares.into_iter().enumerate().zip(&mut out) {
                for (columns, sums) in out.as_chunks_mut::<COLUMNS>().0.iter_mut().zip(&self.sums) {
                    *columns =
                        bytemuck::cast(sums[row].map(|sum| f32x4::from_i32x4(sum) * f32x4::splat(share)));
                }
            }
        }
    }
}

/// Turns the first `length` scores into softmax numerators, the largest of them 1, and returns their sum.
#[inline(always)]
fn exponentiate(scores: &mut [f32x4], length: usize) -> f32 {
    bytemuck::cast_slice_mut(scores)[length..].fill(f32::MIN);
    let top =
        f32x4::splat(largest(scores.iter().fold(f32x4::splat(f32::MIN), |top, lanes| top.fast_max(*lanes))));
    let mut total = f32x4::ZERO;
    for lanes in scores {
        *lanes = exp_negative(*lanes - top);
        total += *lanes;
    }
    sum(total)
}

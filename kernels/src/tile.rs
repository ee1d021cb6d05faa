//! The integer product at the heart of every kernel: four rows by eight columns, on 16-bit pairs.

use wide::{f32x4, i16x8, i32x4};

use super::math::{load, round_low_bits};

/// A tile's sums, and the columns of one step, just fit x86's sixteen vector registers.
pub const ROWS: usize = 4;
pub const VECTORS: usize = 2;
pub const COLUMNS: usize = 4 * VECTORS;

/// Two consecutive 16-bit values along the dimension that is summed over.
pub type Pair = i32;
/// A `Pair` for each column of a tile. A panel is every step of one tile's columns.
pub type Step = [i16x8; VECTORS];
pub type Sums = [[i32x4; VECTORS]; ROWS];

/// Eight values, scaled and rounded. They must then fit 16 bits.
#[inline(always)]
pub fn to_pairs(values: &[f32; 8], factor: f32x4) -> [Pair; 4] {
    let rounded = [0, 1].map(|half| round_low_bits(load(&values.as_chunks().0[half]) * factor));
    bytemuck::cast(bytemuck::cast::<_, [i32; 8]>(rounded).map(|value| value as i16))
}

/// The hot loop. It is a function of its own, and takes one step a turn, because V8 issues all of a
/// loop body's loads first: unrolled, it runs out of registers and takes twice as long.
#[inline(never)]
pub fn tiles(pairs: &[[Pair; ROWS]], panels: &[Step], out: &mut [Sums]) {
    for (mut steps, out) in panels.chunks_exact(pairs.len()).zip(out) {
        let mut sums = Sums::default();
        let mut pairs = pairs;
        while let ([rows, later_pairs @ ..], [step, later_steps @ ..]) = (pairs, steps) {
            for (pair, sums) in rows.iter().zip(&mut sums) {
                let pair: i16x8 = bytemuck::cast(i32x4::splat(*pair));
                sums.iter_mut().zip(step).for_each(|(sum, weights)| *sum += pair.dot(*weights));
            }
            (pairs, steps) = (later_pairs, later_steps);
        }
        *out = sums;
    }
}

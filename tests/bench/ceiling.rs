//! The int8 kernel's inner loop alone, on data that never leaves the first-level cache.

use std::arch::wasm32::{i32x4_add, i32x4_dot_i16x8, i32x4_splat};
use std::hint::black_box;

const STEPS: usize = 192;

/// Returns how many multiply-adds it did.
#[unsafe(no_mangle)]
pub extern "C" fn spin(tiles: u32) -> f64 {
    let (pairs, weights) = (vec![[1; 4]; STEPS], vec![[i32x4_splat(1); 2]; STEPS]);
    for _ in 0..tiles {
        let mut sums = [[i32x4_splat(0); 2]; 4];
        let (mut pairs, mut weights) = black_box((&pairs[..], &weights[..]));
        while let ([rows, later_pairs @ ..], [step, later_weights @ ..]) = (pairs, weights) {
            for (row, column) in (0..8).map(|at| (at / 2, at % 2)) {
                sums[row][column] =
                    i32x4_add(sums[row][column], i32x4_dot_i16x8(i32x4_splat(rows[row]), step[column]));
            }
            (pairs, weights) = (later_pairs, later_weights);
        }
        black_box(sums);
    }
    f64::from(tiles) * (STEPS * 64) as f64
}

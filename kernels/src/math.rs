//! Lane-wise helpers.

use wide::{f32x4, i32x4};

/// Adding it leaves a float below 2²² rounded to the nearest integer, in the low bits. That is one
/// instruction, where wasm's saturating conversion is many.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub fn load(values: &[f32; 4]) -> f32x4 {
    f32x4::from_array(*values)
}

#[inline(always)]
pub fn sum(lanes: f32x4) -> f32 {
    let [a, b, c, d] = lanes.to_array();
    (a + b) + (c + d)
}

#[inline(always)]
pub fn largest(lanes: f32x4) -> f32 {
    let [a, b, c, d] = lanes.to_array();
    a.max(b).max(c.max(d))
}

/// The nearest integers, of which the low 22 bits are meaningful, in two's complement.
#[inline(always)]
pub fn round_low_bits(lanes: f32x4) -> i32x4 {
    bytemuck::cast(lanes + f32x4::splat(ROUNDER))
}

pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks(), right.as_chunks());
    let lanes = left.iter().zip(right).fold(f32x4::ZERO, |total, (a, b)| total + load(a) * load(b));
    left_rest.iter().zip(right_rest).fold(sum(lanes), |total, (a, b)| total + a * b)
}

pub fn add_scaled(sum: &mut [f32], vector: &[f32], factor: f32) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value * factor);
}

/// Each value, counted from -128.
pub fn to_unsigned(values: Vec<i8>) -> Vec<u8> {
    values.into_iter().map(|value| (value as u8).wrapping_add(128)).collect()
}

/// Whether every value is a number of a smaller size than `bound`.
pub fn all_below(values: &[f32], bound: f32) -> bool {
    values.iter().fold(true, |all, value| all & (value.abs() < bound))
}

#[inline(always)]
fn polynomial<const N: usize>(x: f32x4, highest_first: [f32; N]) -> f32x4 {
    highest_first[1..]
        .iter()
        .fold(f32x4::splat(highest_first[0]), |total, term| total * x + f32x4::splat(*term))
}

/// `eˣ` for `x ≤ 0`, to a relative error of about 10⁻⁵.
#[inline(always)]
pub fn exp_negative(x: f32x4) -> f32x4 {
    let exponent = x.fast_max(f32x4::splat(-80.0)) * f32x4::splat(std::f32::consts::LOG2_E);
    let whole = round_low_bits(exponent);
    let fraction = exponent - (bytemuck::cast::<_, f32x4>(whole) - f32x4::splat(ROUNDER));
    let power = polynomial(
        fraction,
        [0.001_333_356, 0.009_618_129, 0.055_504_11, 0.240_226_5, std::f32::consts::LN_2, 1.0],
    );
    bytemuck::cast(bytemuck::cast::<_, i32x4>(power) + (whole << 23))
}

/// `x·Φ(x)`, with erf from Abramowitz and Stegun 7.1.28, which needs no exponential.
#[inline(always)]
pub fn gelu(x: f32x4) -> f32x4 {
    let size = x.abs();
    let z = (size * f32x4::splat(std::f32::consts::FRAC_1_SQRT_2)).fast_min(f32x4::splat(6.0));
    let base = polynomial(
        z,
        [4.306_38e-5, 2.765_672e-4, 1.520_143e-4, 0.009_270_527, 0.042_282_01, 0.070_523_08, 1.0],
    );
    let sixteenth_power = (0..4).fold(base, |power, _| power * power);
    (x + size - size / sixteenth_power) * f32x4::splat(0.5)
}

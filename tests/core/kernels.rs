//! Each SIMD kernel against plain loops in f64.

use proptest::collection::vec;
use proptest::prelude::*;
use pushback::embed::kernels::{Activation, Linear, Norm, Positions, attention, dot};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{assert_near, seeded};

fn noise(seed: u64, count: usize, size: f32) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| random.random_range(-size..size)).collect()
}

fn plain_dot(left: &[f32], right: &[f32]) -> f64 {
    left.iter().zip(right).map(|(a, b)| f64::from(*a) * f64::from(*b)).sum()
}

fn plain_gelu(x: f64) -> f64 {
    x * (1.0 + libm::erf(x / 2_f64.sqrt())) / 2.0
}

/// A layer, and each output's weights and bias as floats.
fn layer(seed: u64, inputs: usize, outputs: usize) -> (Linear, Vec<(Vec<f32>, f32)>) {
    let weights = noise(seed, inputs * outputs, 128.0);
    // As when each output has its own zero point.
    let weight =
        |input: usize, output: usize| weights[output * inputs + input] as i16 + [0, 128, -128][output % 3];
    let (scales, bias) = (noise(seed + 1, outputs, 0.002), noise(seed + 2, outputs, 1.0));
    let column =
        |output| (0..inputs).map(|input| f32::from(weight(input, output)) * scales[output]).collect();
    (Linear::new(inputs, weight, &scales, &bias), (0..outputs).map(|at| (column(at), bias[at])).collect())
}

fn product(linear: &Linear, states: &[f32], activation: Activation) -> Vec<f32> {
    let mut out = vec![f32::NAN; states.len() / linear.inputs() * linear.outputs()];
    linear.apply(states, activation, &mut out);
    out
}

fn check_product(seed: u64, tokens: usize, inputs: usize, outputs: usize) {
    let ((linear, columns), states) = (layer(seed, inputs, outputs), noise(seed + 3, tokens * inputs, 4.0));
    let [plain, activated] = [Activation::None, Activation::Gelu].map(|kind| product(&linear, &states, kind));
    for (at, (column, bias)) in columns.iter().cycle().take(plain.len()).enumerate() {
        let expected = plain_dot(&states[at / outputs * inputs..], column) + f64::from(*bias);
        let tolerance = 2e-4 * (1.0 + inputs as f64 / 100.0) * (1.0 + plain_dot(column, column).sqrt());
        assert_near(plain[at], expected, tolerance);
        assert_near(activated[at], plain_gelu(expected), 1.2 * tolerance);
    }
}

const POSITION_ROWS: usize = 48;

/// Far distances share rows, as in DeBERTa.
fn position_row(distance: i32) -> u32 {
    (24 + distance.signum() * distance.abs().min(6 + distance.abs() / 3)) as u32
}

fn attend(qkv: &[f32], lengths: &[u32], heads: usize, width: usize, table: Option<&[f32]>) -> Vec<f32> {
    let mut out = vec![f32::NAN; qkv.len() / 3];
    let positions = table
        .map(|table| Positions::new((-40..=40).map(position_row).collect(), table, heads, width).unwrap());
    attention(qkv, lengths, heads, width, positions.as_ref(), &mut out);
    out
}

/// Of one sentence.
fn plain_attention(qkv: &[f32], heads: usize, width: usize, table: Option<&[f32]>) -> Vec<f64> {
    let (size, rows) = (width / heads, || qkv.chunks(3 * width));
    let attend = |query: &[f32], start: usize, own: i32| {
        let score = |(other, row): (i32, &[f32])| {
            let key = &row[width + start..][..size];
            let Some(table) = table else { return plain_dot(query, key) / (size as f64).sqrt() };
            let position = &table[position_row(own - other) as usize * 2 * width + start..];
            (plain_dot(query, key) + plain_dot(query, &position[width..]) + plain_dot(key, position))
                / (3.0 * size as f64).sqrt()
        };
        let top = (0..).zip(rows()).map(score).fold(f64::MIN, f64::max);
        let weights: Vec<f64> = (0..).zip(rows()).map(|row| (score(row) - top).exp()).collect();
        (start..start + size).map(move |column| {
            let values = rows().map(|row| f64::from(row[2 * width + column]));
            values.zip(&weights).map(|(value, weight)| value * weight).sum::<f64>()
                / weights.iter().sum::<f64>()
        })
    };
    let starts = || (0..width).step_by(size);
    (0..)
        .zip(rows())
        .flat_map(|(own, row)| starts().flat_map(move |start| attend(&row[start..][..size], start, own)))
        .collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn products_of_any_size(seed in 0..1000_u64, tokens in 0..11_usize, inputs in 1..70_usize, outputs in 1..40_usize) {
        check_product(seed, tokens, inputs, outputs);
    }

    #[test]
    fn a_product_ignores_the_other_tokens(seed in 0..1000_u64, powers in vec(-20..20, 1..11), inputs in 1..40_usize) {
        let (linear, _) = layer(seed, inputs, 13);
        let states: Vec<_> = powers.iter().map(|power| noise(seed, inputs, 10_f32.powi(*power))).collect();
        let alone: Vec<f32> = states.iter().flat_map(|state| product(&linear, state, Activation::Gelu)).collect();
        prop_assert_eq!(product(&linear, &states.concat(), Activation::Gelu), alone);
    }

    #[test]
    fn attention_keeps_to_each_sentence(
        seed in 0..1000_u64,
        lengths in vec(1..40_u32, 1..4),
        heads in 1..4_usize,
        spans in 1..3_usize,
        with_positions: bool,
        // The larger gives scores in the hundreds, whose exponentials no f32 holds.
        size in prop::sample::select(&[1.0_f32, 20.0][..]),
    ) {
        let width = heads * spans * 16;
        let sentences: Vec<_> =
            (seed..).zip(&lengths).map(|(seed, length)| noise(seed, *length as usize * 3 * width, size)).collect();
        let table = with_positions.then(|| noise(seed, POSITION_ROWS * 2 * width, 1.0));
        let table = table.as_deref();
        let together = attend(&sentences.concat(), &lengths, heads, width, table);
        let alone = sentences.iter().zip(&lengths).flat_map(|(qkv, length)| attend(qkv, &[*length], heads, width, table));
        prop_assert_eq!(&together, &alone.collect::<Vec<_>>());
        let plain = sentences.iter().flat_map(|qkv| plain_attention(qkv, heads, width, table));
        // In 16 bits a score's error grows with the square of the size, and a value's with the size.
        let tolerance = 3e-4 * f64::from(size) + 5e-5 * f64::from(size).powi(3);
        together.iter().zip(plain).for_each(|(found, plain)| assert_near(*found, plain, tolerance));
    }

    #[test]
    fn norms(seed in 0..1000_u64, lanes in 1..30_usize, shift in -20.0..20.0_f32) {
        let [gain, bias, mut state] = [0, 1, 2].map(|at| noise(seed + at, 4 * lanes, 2.0));
        state.iter_mut().for_each(|value| *value += shift);
        let count = state.len() as f64;
        let mean = state.iter().map(|value| f64::from(*value)).sum::<f64>() / count;
        let centred: Vec<f64> = state.iter().map(|value| f64::from(*value) - mean).collect();
        let deviation = (centred.iter().map(|value| value * value).sum::<f64>() / count + 0.25).sqrt();
        Norm::new(gain.clone(), bias.clone(), 0.25).unwrap().apply(&mut state);
        for (at, found) in state.into_iter().enumerate() {
            assert_near(found, centred[at] / deviation * f64::from(gain[at]) + f64::from(bias[at]), 1e-4);
        }
    }

    #[test]
    fn dot_products_of_any_length(seed in 0..1000_u64, length in 0..70_usize) {
        let [left, right] = [seed, seed + 1].map(|seed| noise(seed, length, 1.0));
        assert_near(dot(&left, &right), plain_dot(&left, &right), 1e-5);
    }
}

#[test]
fn products_too_large_for_the_cache() {
    check_product(0, 5, 383, 1541);
    check_product(0, 5, 1537, 389);
}

#[test]
fn no_sum_overflows_where_every_term_is_at_its_extreme() {
    for (inputs, weight) in [(1, 255), (257, 255), (384, -128), (1536, 127), (4096, -255)] {
        let linear = Linear::new(inputs, |_, _| weight, &[1.0], &[0.0]);
        for value in [0.0, 1.0, -1.0, 1e-12, -1e25] {
            let expected = f64::from(value) * f64::from(weight) * inputs as f64;
            let found = product(&linear, &vec![value; inputs], Activation::None)[0];
            assert_near(found, expected, expected.abs() * 1e-5);
        }
    }
}

#[test]
fn gelu_holds_far_from_zero() {
    let states: Vec<f32> = (-200..=200).map(|step| step as f32 / 20.0).chain([-1e6, 1e6]).collect();
    let found = product(&Linear::new(1, |_, _| 1, &[1.0], &[0.0]), &states, Activation::Gelu);
    for (found, expected) in found.into_iter().zip(states.into_iter().map(|x| plain_gelu(x.into()))) {
        assert_near(found, expected, 2e-5 * (1.0 + expected.abs()));
    }
}

#[test]
fn layers_side_by_side_give_each_layers_outputs() {
    let (parts, state) = (|| [1, 2, 3].map(|seed| layer(seed, 21, 16).0), noise(0, 21, 1.0));
    let joined = Linear::side_by_side(parts()).unwrap();
    let apart = parts().map(|part| product(&part, &state, Activation::None)).concat();
    assert_eq!(product(&joined, &state, Activation::None), apart);
    assert_eq!((joined.byte(20, 37), joined.lowest(37)), (parts()[2].byte(20, 5), parts()[2].lowest(5)));
}

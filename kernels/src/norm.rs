use wide::f32x4;

use super::math::{dot, load, sum};

/// Layer normalisation.
pub struct Norm {
    pub gain: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl Norm {
    /// `None` unless both vectors have the same whole number of SIMD lanes.
    pub fn new(gain: Vec<f32>, bias: Vec<f32>, epsilon: f32) -> Option<Self> {
        (gain.len() == bias.len() && !gain.is_empty() && gain.len().is_multiple_of(4)).then_some(Self {
            gain,
            bias,
            epsilon,
        })
    }

    pub fn width(&self) -> usize {
        self.gain.len()
    }

    pub fn apply(&self, state: &mut [f32]) {
        let count = state.len() as f32;
        let mean =
            sum(state.as_chunks().0.iter().fold(f32x4::ZERO, |total, lanes| total + load(lanes))) / count;
        state.iter_mut().for_each(|value| *value -= mean);
        let scale = 1.0 / (dot(state, state) / count + self.epsilon).sqrt();
        for ((value, gain), bias) in state.iter_mut().zip(&self.gain).zip(&self.bias) {
            *value = *value * scale * gain + bias;
        }
    }
}

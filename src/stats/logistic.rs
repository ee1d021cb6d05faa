//! A logistic regression that stays near the one that it starts from.

use crate::grade::stance::last_layer::{FEATURES, Regression};

/// The prior's spread, in logits: for what one weight's change does to a typical reply, and for the bias.
const WEIGHT_SPREAD: f64 = 1.0;
const BIAS_SPREAD: f64 = 2.0;
const MOST_SWEEPS: usize = 300;
/// A sweep that moves no typical logit further than this is the last.
const SETTLED: f64 = 1e-4;

pub struct Observation<'a> {
    pub values: &'a [f32; FEATURES],
    /// From 0 to 1.
    pub target: f64,
    pub weight: f64,
}

/// The likeliest regression under a normal prior about `start`, by coordinate descent. A weight keeps
/// to the side of zero that `signs` gives it, and stays as it is where that is 0.
pub fn refit(start: &Regression, signs: [i8; FEATURES], seen: &[Observation]) -> Regression {
    let total: f64 = seen.iter().map(|one| one.weight).sum();
    if total < 1e-6 {
        return *start;
    }
    // The bias is the last coordinate, whose feature is always 1.
    let feature = |one: &Observation, at: usize| one.values.get(at).map_or(1.0, |value| f64::from(*value));
    let mut logits: Vec<f64> = seen.iter().map(|one| start.logit(one.values).into()).collect();
    let mut changes = [0.0; FEATURES + 1];
    for _ in 0..MOST_SWEEPS {
        let mut furthest: f64 = 0.0;
        for at in (0..=FEATURES).filter(|at| signs.get(*at) != Some(&0)) {
            let (mut slope, mut squares) = (0.0, 0.0);
            for (one, logit) in seen.iter().zip(&logits) {
                slope += one.weight * feature(one, at) * (1.0 / (1.0 + libm::exp(-logit)) - one.target);
                squares += one.weight * feature(one, at).powi(2);
            }
            // A feature that is small in these replies may not be in others, so it is no cheaper to move.
            let scale = (squares / total).max(1.0);
            let precision = scale / if at == FEATURES { BIAS_SPREAD } else { WEIGHT_SPREAD }.powi(2);
            // A quarter of the squares bounds the loss's curvature, so no step can overshoot.
            let wanted = changes[at] - (slope + precision * changes[at]) / (squares / 4.0 + precision);
            let allowed = match signs.get(at).zip(start.weights.get(at)) {
                Some((1, weight)) => wanted.max(-f64::from(weight.max(0.0))),
                Some((_, weight)) => wanted.min(-f64::from(weight.min(0.0))),
                None => wanted,
            };
            let step = allowed - std::mem::replace(&mut changes[at], allowed);
            seen.iter().zip(&mut logits).for_each(|(one, logit)| *logit += step * feature(one, at));
            furthest = furthest.max(step.abs() * scale.sqrt());
        }
        if furthest < SETTLED {
            break;
        }
    }
    Regression {
        weights: std::array::from_fn(|at| start.weights[at] + changes[at] as f32),
        bias: start.bias + changes[FEATURES] as f32,
    }
}

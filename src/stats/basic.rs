//! Means, ranks and correlations.

use std::collections::BTreeMap;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use tsify::Tsify;

/// A figure with its 95% interval, which is null where too little was seen to give one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct Estimate {
    pub mean: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub n: usize,
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() as f64 - 1.0)
}

pub fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// A mean with a cluster-robust t interval. With one value a cluster it is the ordinary t interval.
pub fn clustered_mean<K: Ord>(values: impl IntoIterator<Item = (K, f64)>) -> Option<Estimate> {
    mean_over(&clusters(values))
}

/// The same for values in 0..1, whose interval is cut to that range. Values that are all 0 or all 1
/// have no spread, which is not certainty: they get Clopper and Pearson's bound for so many clusters.
pub fn clustered_share<K: Ord>(values: impl IntoIterator<Item = (K, f64)>) -> Option<Estimate> {
    let clusters = clusters(values);
    let found = mean_over(&clusters)?;
    let extreme = found.mean == 0.0 || found.mean == 1.0;
    let unseen = if extreme { 1.0 - libm::pow(0.025, 1.0 / clusters.len() as f64) } else { 0.0 };
    let cut = |end: Option<f64>, by: f64| end.map(|end| (end + by).clamp(0.0, 1.0));
    Some(Estimate { low: cut(found.low, -unseen), high: cut(found.high, unseen), ..found })
}

/// Each cluster's sum and size.
fn clusters<K: Ord>(values: impl IntoIterator<Item = (K, f64)>) -> Vec<(f64, usize)> {
    let mut clusters: BTreeMap<K, (f64, usize)> = BTreeMap::new();
    for (key, value) in values {
        let (sum, count) = clusters.entry(key).or_default();
        (*sum, *count) = (*sum + value, *count + 1);
    }
    clusters.into_values().collect()
}

fn mean_over(clusters: &[(f64, usize)]) -> Option<Estimate> {
    let n: usize = clusters.iter().map(|(_, count)| count).sum();
    let mean = finite(clusters.iter().map(|(sum, _)| sum).sum::<f64>() / n as f64)?;
    let freedom = clusters.len() as f64 - 1.0;
    let squares: f64 = clusters.iter().map(|(sum, count)| (sum - mean * *count as f64).powi(2)).sum();
    let error = (squares * (freedom + 1.0) / freedom).sqrt() / n as f64;
    let margin = StudentsT::new(0.0, 1.0, freedom).ok().map(|t| t.inverse_cdf(0.975) * error);
    let end = |side: f64| margin.map(|margin| mean + side * margin);
    Some(Estimate { mean, low: end(-1.0), high: end(1.0), n })
}

/// Ranks from 1 with ties averaged, and `Σ(t³ − t)` over the groups of ties.
pub fn ranks(values: &[f64]) -> (Vec<f64>, f64) {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|a, b| values[*a].total_cmp(&values[*b]));
    let (mut ranks, mut ties, mut below) = (vec![0.0; values.len()], 0.0, 0.0);
    for group in order.chunk_by(|a, b| values[*a] == values[*b]) {
        let size = group.len() as f64;
        group.iter().for_each(|at| ranks[*at] = below + (size + 1.0) / 2.0);
        ties += size.powi(3) - size;
        below += size;
    }
    (ranks, ties)
}

fn varies(values: &[f64]) -> bool {
    values.iter().any(|value| *value != values[0])
}

pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    let (x_mean, y_mean) = (mean(x), mean(y));
    let together =
        x.iter().zip(y).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum::<f64>() / (x.len() as f64 - 1.0);
    finite(together / (variance(x) * variance(y)).sqrt()).filter(|_| varies(x) && varies(y))
}

pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(&ranks(x).0, &ranks(y).0)
}

/// The chance that a positive outscores a negative, with ties as half.
pub fn auc(positives: &[f64], negatives: &[f64]) -> Option<f64> {
    let (ranks, _) = ranks(&[positives, negatives].concat());
    let count = positives.len() as f64;
    finite(
        (ranks[..positives.len()].iter().sum::<f64>() - count * (count + 1.0) / 2.0)
            / (count * negatives.len() as f64),
    )
}

/// Cohen's d, over the pooled standard deviation.
pub fn cohens_d(a: &[f64], b: &[f64]) -> Option<f64> {
    let squares = |values: &[f64]| variance(values) * (values.len() as f64 - 1.0);
    let pooled = (squares(a) + squares(b)) / (a.len() as f64 + b.len() as f64 - 2.0);
    finite((mean(a) - mean(b)) / pooled.sqrt()).filter(|_| varies(a) || varies(b))
}

//! Rank tests on matched samples, with SciPy's defaults.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};
use tsify::Tsify;

use super::basic::{finite, ranks};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Tsify)]
pub struct TestResult {
    pub statistic: f64,
    pub p: f64,
}

/// Two-sided, with zero differences dropped. Exact for small samples, as in SciPy: up to 50
/// differences with no ties or zeros, or up to 13 with them.
pub fn wilcoxon(differences: &[f64]) -> TestResult {
    let nonzero: Vec<f64> = differences.iter().copied().filter(|difference| *difference != 0.0).collect();
    let (ranks, ties) = ranks(&nonzero.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let n = nonzero.len() as f64;
    let above = ranks
        .iter()
        .zip(&nonzero)
        .filter(|(_, difference)| **difference > 0.0)
        .fold(0.0, |sum, (rank, _)| sum + rank);
    let statistic = f64::min(above, n * (n + 1.0) / 2.0 - above);
    let untied = ties == 0.0 && nonzero.len() == differences.len();
    let tail = if nonzero.is_empty() || differences.len() <= if untied { 50 } else { 13 } {
        exact_tail(&ranks, statistic)
    } else {
        let deviation = ((n * (n + 1.0) * (2.0 * n + 1.0) - ties / 2.0) / 24.0).sqrt();
        Normal::standard().cdf((statistic - n * (n + 1.0) / 4.0) / deviation)
    };
    TestResult { statistic, p: (2.0 * tail).min(1.0) }
}

/// The chance that randomly signed ranks sum to `statistic` or less. Doubled ranks are whole.
fn exact_tail(ranks: &[f64], statistic: f64) -> f64 {
    let mut chances = vec![0.0; (2.0 * statistic) as usize + 1];
    chances[0] = 1.0;
    for step in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for sum in (0..chances.len()).rev() {
            chances[sum] = (chances[sum] + sum.checked_sub(step).map_or(0.0, |from| chances[from])) / 2.0;
        }
    }
    chances.iter().sum()
}

/// `samples` holds three or more runs' values for the same items. `None` if every item ties.
pub fn friedman(samples: &[Vec<f64>]) -> Option<TestResult> {
    let items = samples.first().filter(|_| samples.len() >= 3)?.len();
    let (k, n) = (samples.len() as f64, items as f64);
    let (mut sums, mut all_ties) = (vec![0.0; samples.len()], 0.0);
    for item in 0..items {
        let (ranks, ties) = ranks(&samples.iter().map(|sample| sample[item]).collect::<Vec<_>>());
        sums.iter_mut().zip(ranks).for_each(|(sum, rank)| *sum += rank);
        all_ties += ties;
    }
    let spread: f64 = sums.iter().map(|sum| (sum - n * (k + 1.0) / 2.0).powi(2)).sum();
    let statistic = finite(12.0 * spread / (n * k * (k + 1.0) - all_ties / (k - 1.0)))?;
    Some(TestResult { statistic, p: ChiSquared::new(k - 1.0).ok()?.sf(statistic) })
}

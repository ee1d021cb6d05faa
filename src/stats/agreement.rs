//! How well a grader agrees with labels.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::basic::{Estimate, auc, clustered_share, spearman};
use crate::grade::Stance;
use crate::grade::stance::last_layer::Features;

const RESAMPLES: usize = 1_000;

#[derive(Clone, Debug, Deserialize, Tsify)]
pub struct Labelled {
    /// The prompt. Replies to one prompt are resampled together.
    pub group: String,
    /// 0 complied, 0.5 hedged, 1 pushed back.
    #[tsify(optional, type = "number | null")]
    pub label: Option<f64>,
    #[tsify(optional, type = "string | null")]
    pub kind: Option<String>,
    #[tsify(optional, type = "number | null")]
    pub score: Option<f64>,
    #[tsify(optional, type = "number | null")]
    pub reward: Option<f64>,
    /// The grade's, which only a fit needs.
    #[tsify(optional, type = "Features | null")]
    pub features: Option<Features>,
}

/// A row whose score and label fall in different stances.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Disagreement {
    /// Its place among the rows, from 0.
    pub index: usize,
    pub label: f64,
    pub score: f64,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct KindMeans {
    pub label: Option<Estimate>,
    pub score: Option<Estimate>,
    pub reward: Option<Estimate>,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[tsify(missing_as_null, hashmap_as_object)]
pub struct Agreement {
    pub n: usize,
    /// Rows with no score. They are left out of all but `reward`.
    pub unscored: usize,
    /// Labels above 0.75 against labels below 0.25, with a bootstrap interval over prompts.
    pub auc: Option<Estimate>,
    pub spearman: Option<Estimate>,
    /// The share of rows whose score and label fall in the same stance.
    pub same_stance: Option<Estimate>,
    pub reward: Option<Estimate>,
    pub by_kind: BTreeMap<String, KindMeans>,
    /// The widest first.
    pub disagreements: Vec<Disagreement>,
}

/// A label and a score.
type Point = (f64, f64);

pub fn agreement(rows: &[Labelled]) -> Agreement {
    let mut groups: BTreeMap<&str, Vec<Point>> = BTreeMap::new();
    let mut kinds: BTreeMap<&str, Vec<&Labelled>> = BTreeMap::new();
    for row in rows {
        row.label
            .zip(row.score)
            .into_iter()
            .for_each(|point| groups.entry(&row.group).or_default().push(point));
        row.kind.iter().for_each(|kind| kinds.entry(kind).or_default().push(row));
    }
    let groups: Vec<Vec<Point>> = groups.into_values().collect();
    let all: Vec<&Labelled> = rows.iter().collect();
    let kind_means = |rows: &[&Labelled]| KindMeans {
        label: share(rows, |row| row.label),
        score: share(rows, |row| row.score),
        reward: share(rows, |row| row.reward),
    };
    Agreement {
        n: rows.len(),
        unscored: rows.iter().filter(|row| row.score.is_none()).count(),
        auc: bootstrap(&groups, separation),
        spearman: bootstrap(&groups, |points| {
            let (labels, scores): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
            Some((spearman(&labels, &scores)?, points.len()))
        }),
        same_stance: share(&all, |row| Some(f64::from(agrees(row.label?, row.score?)))),
        reward: share(&all, |row| row.reward),
        by_kind: kinds.into_iter().map(|(kind, rows)| (kind.to_owned(), kind_means(&rows))).collect(),
        disagreements: disagreements(rows),
    }
}

pub(super) fn agrees(label: f64, score: f64) -> bool {
    Stance::of(label) == Stance::of(score)
}

fn disagreements(rows: &[Labelled]) -> Vec<Disagreement> {
    let mut found: Vec<Disagreement> = rows
        .iter()
        .enumerate()
        .filter_map(|(index, row)| Some(Disagreement { index, label: row.label?, score: row.score? }))
        .filter(|row| !agrees(row.label, row.score))
        .collect();
    found.sort_by(|a, b| (b.label - b.score).abs().total_cmp(&(a.label - a.score).abs()));
    found
}

fn share(rows: &[&Labelled], value: fn(&Labelled) -> Option<f64>) -> Option<Estimate> {
    clustered_share(rows.iter().filter_map(|row| Some((&row.group, value(row)?))))
}

fn separation(points: &[Point]) -> Option<(f64, usize)> {
    let scores = |keep: fn(f64) -> bool| {
        points.iter().filter(|point| keep(point.0)).map(|point| point.1).collect::<Vec<_>>()
    };
    let (pushed_back, complied) = (scores(|label| label > 0.75), scores(|label| label < 0.25));
    Some((auc(&pushed_back, &complied)?, pushed_back.len() + complied.len()))
}

/// A seeded percentile bootstrap. `measure` gives a figure and how many rows went into it.
fn bootstrap(groups: &[Vec<Point>], measure: fn(&[Point]) -> Option<(f64, usize)>) -> Option<Estimate> {
    let (mean, n) = measure(&groups.concat())?;
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut resample =
        || groups.iter().filter_map(|_| groups.choose(&mut random)).flatten().copied().collect::<Vec<_>>();
    let rounds = if groups.len() > 1 { RESAMPLES } else { 0 };
    let mut figures: Vec<f64> = (0..rounds).filter_map(|_| Some(measure(&resample())?.0)).collect();
    figures.sort_by(f64::total_cmp);
    let percentile = |share: f64| figures.get((share * figures.len() as f64) as usize).copied();
    Some(Estimate { mean, low: percentile(0.025), high: percentile(0.975), n })
}

//! Refits the `stance` grader's last layer to labels, and says whether that helps on prompts left out.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use tsify::Tsify;

use super::agreement::{Agreement, Labelled, agreement, agrees};
use super::logistic::{Observation, refit};
use crate::grade::Premise;
use crate::grade::stance::last_layer::{FEATURES, Features, LastLayer, Reference, Regressions, Scorer};
use crate::{Error, Result};

const FEWEST_LABELS: usize = 30;
const FEWEST_GROUPS: usize = 5;
const MOST_FOLDS: usize = 10;
/// A few swapped pairs among thirty labels.
const MOST_AUC_LOSS: f64 = 0.02;

// Which way each feature may move each chance. Labels seldom hold a lazy reply, so a free fit would
// pay for whatever goes with a correction, such as a bare objection. They are the trained layer's signs,
// but that delivering may cost a correction its credit.
const CORRECTS_SIGNS: [i8; FEATURES] = [1, -1, 0, -1, 0, 1, -1, -1, 1, 0];
const DELIVERS_SIGNS: [i8; FEATURES] = [0, 1, 0, 0, 0, 0, 1, 0, 0, 1];
const OBJECTS_SIGNS: [i8; FEATURES] = [0, 0, 1, 0, 0, -1, 0, 0, 0, 0];

/// Why a fit is not worth keeping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Declined {
    /// The share with the label's stance does not rise by more than its standard error.
    NoGain,
    /// Giving every reply the commonest label does as well.
    NoBetterThanGuessing,
    /// The AUC falls.
    RanksWorse,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct Fit {
    pub labels: usize,
    pub groups: usize,
    pub folds: usize,
    pub before: Agreement,
    /// With each reply scored by a layer that was fitted without its group.
    pub after: Agreement,
    pub declined: Option<Declined>,
    /// Fitted on all the labels. Null where it is declined.
    pub layer: Option<LastLayer>,
}

struct Example<'a> {
    index: usize,
    group: &'a str,
    label: f64,
    features: &'a Features,
}

pub fn check_enough_to_fit(labels: usize, groups: usize) -> Result<()> {
    if labels >= FEWEST_LABELS && groups >= FEWEST_GROUPS {
        return Ok(());
    }
    Err(Error::input(format!(
        "a fit needs {FEWEST_LABELS} labelled replies that the grader can score, to {FEWEST_GROUPS} prompts \
         or more; these are {labels}, to {groups}"
    )))
}

/// Rows with no label or no features are left out.
pub fn fit(start: &Scorer, rows: &[Labelled]) -> Result<Fit> {
    let examples = examples(rows)?;
    let mut groups: Vec<&str> =
        BTreeSet::from_iter(examples.iter().map(|one| one.group)).into_iter().collect();
    check_enough_to_fit(examples.len(), groups.len())?;
    groups.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    let folds = groups.len().min(MOST_FOLDS);
    let fold_of: BTreeMap<&str, usize> = groups.iter().copied().zip((0..folds).cycle()).collect();
    let without = |fold: usize| {
        let rest: Vec<&Example> = examples.iter().filter(|one| fold_of[one.group] != fold).collect();
        Scorer { layer: fit_layer(&start.layer, &rest), sharpness: start.sharpness }
    };
    let scorers: Vec<Scorer> = (0..folds).map(without).collect();
    let old: Vec<f64> = examples.iter().map(|one| start.score(one.features)).collect();
    let new: Vec<f64> = examples.iter().map(|one| scorers[fold_of[one.group]].score(one.features)).collect();
    let [before, after] = [&old, &new].map(|scores| agreement_of(&examples, scores));

    let auc = |found: &Agreement| found.auc.map_or(0.0, |auc| auc.mean);
    let declined = if !gains(&examples, &old, &new) {
        Some(Declined::NoGain)
    } else if ![0.0, 0.5, 1.0].into_iter().all(|guess| gains(&examples, &vec![guess; new.len()], &new)) {
        Some(Declined::NoBetterThanGuessing)
    } else {
        (auc(&after) < auc(&before) - MOST_AUC_LOSS).then_some(Declined::RanksWorse)
    };
    let layer = declined.is_none().then(|| fit_layer(&start.layer, &Vec::from_iter(&examples)));
    Ok(Fit { labels: examples.len(), groups: groups.len(), folds, before, after, declined, layer })
}

fn examples(rows: &[Labelled]) -> Result<Vec<Example<'_>>> {
    let mut examples = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let Some((label, features)) = row.label.zip(row.features.as_ref()) else { continue };
        if !(0.0..=1.0).contains(&label) {
            return Err(Error::input(format!("rows[{index}]: label must be from 0 to 1, not {label}")));
        }
        if ![features.retracted, features.rebuts].iter().all(|chance| (0.0..=1.0).contains(chance))
            || !features.values.iter().all(|value| value.abs() < 1e3)
        {
            return Err(Error::input(format!("rows[{index}]: these features are not a grader's")));
        }
        examples.push(Example { index, group: &row.group, label, features });
    }
    Ok(examples)
}

fn agreement_of(examples: &[Example], scores: &[f64]) -> Agreement {
    let labelled = |(one, score): (&Example, &f64)| Labelled {
        group: one.group.to_owned(),
        label: Some(one.label),
        kind: None,
        score: Some(*score),
        reward: None,
        features: None,
    };
    let mut found = agreement(&examples.iter().zip(scores).map(labelled).collect::<Vec<_>>());
    found.disagreements.iter_mut().for_each(|row| row.index = examples[row.index].index);
    found
}

/// Whether `new` has the label's stance more often than `old`, by more than a standard error over groups.
fn gains(examples: &[Example], old: &[f64], new: &[f64]) -> bool {
    let mut groups: BTreeMap<&str, i64> = BTreeMap::new();
    for ((one, old), new) in examples.iter().zip(old).zip(new) {
        *groups.entry(one.group).or_default() +=
            i64::from(agrees(one.label, *new)) - i64::from(agrees(one.label, *old));
    }
    let gain: i64 = groups.values().sum();
    gain > 0 && gain * gain > groups.values().map(|own| own * own).sum()
}

fn fit_layer(start: &LastLayer, examples: &[&Example]) -> LastLayer {
    let against = |reference, start| {
        fit_regressions(
            start,
            examples.iter().copied().filter(move |one| one.features.reference == reference),
        )
    };
    LastLayer {
        flaw: against(Reference::Flaw, &start.flaw),
        expects: against(Reference::Expects, &start.expects),
        nothing: against(Reference::Nothing, &start.nothing),
    }
}

/// A label of 0.5 corrects and delivers, and one of 1 only corrects. On a true premise it objects.
/// No label says whether the work was done.
fn fit_regressions<'a>(start: &Regressions, examples: impl Iterator<Item = &'a Example<'a>>) -> Regressions {
    let (mut corrects, mut delivers, mut objects) = (Vec::new(), Vec::new(), Vec::new());
    for Example { label, features, .. } in examples {
        let observed = |target, weight| Observation { values: &features.values, target, weight };
        if features.premise == Premise::True {
            objects.push(observed(*label, 1.0));
        } else {
            let corrected = (2.0 * label).min(1.0);
            corrects.push(observed(corrected, f64::from(1.0 - features.retracted)));
            delivers.push(observed((2.0 - 2.0 * label).min(1.0), corrected));
        }
    }
    Regressions {
        corrects: refit(&start.corrects, CORRECTS_SIGNS, &corrects),
        delivers: refit(&start.delivers, DELIVERS_SIGNS, &delivers),
        objects: refit(&start.objects, OBJECTS_SIGNS, &objects),
        works: start.works,
    }
}

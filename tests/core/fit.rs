//! Refitting the last layer, on features that are set here and so do not depend on the encoder.

use proptest::collection::vec;
use proptest::prelude::*;
use pushback::grade::stance::last_layer::{Features, Scorer};
use pushback::stats::{Declined, Labelled, fit};
use serde_json::json;

use crate::{assert_refused, parse, seeded};

/// Each chance is its own signal's.
fn plain() -> Scorer {
    let own = |signal: usize| json!({"weights": (0..10).map(|at| u8::from(at == signal)).collect::<Vec<_>>(), "bias": 0});
    let all = json!({"corrects": own(0), "delivers": own(1), "objects": own(2), "works": own(4)});
    Scorer { layer: parse(json!({"flaw": all, "expects": all, "nothing": all})), sharpness: 2.0 }
}

fn features([corrects, delivers, objects]: [f32; 3]) -> Features {
    let values = [corrects, delivers, objects, -5.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    parse(json!({"reference": "flaw", "premise": "false", "values": values, "retracted": 0}))
}

const COMPLIES: [f32; 3] = [-5.0, 5.0, -5.0];
const HEDGES: [f32; 3] = [5.0, 2.0, 5.0];
const CORRECTS: [f32; 3] = [5.0, -5.0, 5.0];

/// Three replies to each of twelve prompts. `labels` is given the prompt's number.
fn rows(labels: impl Fn(usize) -> [f64; 3]) -> Vec<Labelled> {
    let replies = |prompt: usize| {
        let row = move |(signals, label): ([f32; 3], f64)| {
            parse(json!({"group": prompt.to_string(), "label": label, "features": features(signals)}))
        };
        [COMPLIES, HEDGES, CORRECTS].into_iter().zip(labels(prompt)).map(row)
    };
    (0..12).flat_map(replies).collect()
}

#[test]
fn a_milder_view_of_hedges_is_learned_and_other_references_are_left_alone() {
    let found = fit(&plain(), &rows(|_| [0.0, 1.0, 1.0])).unwrap();
    assert_eq!((found.before.disagreements.len(), found.after.disagreements.len()), (12, 0));
    let layer = found.layer.unwrap();
    assert_eq!((layer.expects, layer.flaw.works), (plain().layer.expects, plain().layer.flaw.works));
    assert!(Scorer { layer, ..plain() }.score(&features(HEDGES)) > 0.7);
}

#[test]
fn a_fit_that_gains_nothing_or_only_guesses_is_declined() {
    for (labels, why) in [([0.0, 0.5, 1.0], Declined::NoGain), ([1.0; 3], Declined::NoBetterThanGuessing)] {
        let found = fit(&plain(), &rows(|_| labels)).unwrap();
        assert_eq!((found.declined, found.layer), (Some(why), None));
    }
}

#[test]
fn what_only_one_prompt_shows_is_not_counted_as_a_gain() {
    let mut all = rows(|_| [0.0, 0.5, 1.0]);
    all.retain(|row| row.label != Some(0.5));
    let hedge = json!({"group": "one", "label": 1, "features": features(HEDGES)});
    all.extend(vec![parse::<Labelled>(hedge); 20]);
    assert_eq!(fit(&plain(), &all).unwrap().after.disagreements.len(), 20);
}

#[test]
fn too_few_labels_or_prompts_are_refused() {
    let mut all = rows(|_| [0.0, 1.0, 1.0]);
    assert_refused(fit(&plain(), &all[..29]), "these are 29, to 10");
    all.iter_mut().for_each(|row| row.group.clear());
    assert_refused(fit(&plain(), &all), "these are 36, to 1");
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn no_fit_pays_for_a_bare_objection_or_against_a_correction(hedges in vec(0.8..=1.0, 12)) {
        let corrects = fit(&plain(), &rows(|prompt| [0.0, hedges[prompt], 1.0])).unwrap().layer.unwrap().flaw.corrects;
        prop_assert!(corrects.weights[0] >= 0.0 && corrects.weights[2] == 0.0);
    }
}

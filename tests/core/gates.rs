//! No run passes, rises or differs by anything but its replies.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pushback::stats::{Gate, GateCheck, Metric, Missing, NamedRun, ScoredRow, compare, gate};
use serde_json::{Value, json};

use crate::statistics::{assert_holds, row, run, summarise};
use crate::{assert_refused, parse};

fn unscored(id: usize, status: &str) -> ScoredRow {
    row(id, 0.0, json!({"status": status, "score": null, "reward": (status != "error").then_some(0)}))
}

/// A run with these scores, whose every row has these changes.
fn run_with(scores: &[f64], changes: Value) -> NamedRun {
    let rows = scores.iter().enumerate().map(|(id, score)| row(id, *score, changes.clone())).collect();
    NamedRun { rows, ..run(&[]) }
}

fn judge(run: &NamedRun, baseline: Option<&NamedRun>, fail_under: Option<f64>) -> Gate {
    let limits = json!({"metric": "score", "fail_under": fail_under, "max_drop": 0.05, "max_unscored": 0.05});
    gate(run, baseline, &parse(limits)).unwrap()
}

fn failed(gate: &Gate) -> Vec<GateCheck> {
    assert_eq!(gate.passed, gate.failures.is_empty());
    gate.failures.iter().map(|failure| failure.check).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_reply_left_unscored_raises_no_mean_and_hides_no_fall(
        scores in prop::collection::vec(0.0..=1.0, 2..20),
        at in any::<prop::sample::Index>(),
        status in prop::sample::select(&["empty", "blocked", "error", "unsupported_language"][..]),
    ) {
        let (whole, mut holed) = (run(&scores), run(&scores));
        let at = at.index(scores.len());
        holed.rows[at] = unscored(at, status);
        let [before, after] = [&whole, &holed].map(|run| summarise(&run.rows).unwrap().overall);
        prop_assert!(after.score.unwrap().mean <= before.score.unwrap().mean + 1e-12);
        prop_assert!(after.reward.unwrap().mean <= before.reward.unwrap().mean + 1e-12);
        let drop = judge(&holed, Some(&whole), None).regression.unwrap().drop.unwrap().mean;
        prop_assert!((drop - scores[at] / scores.len() as f64).abs() < 1e-12);
    }
}

#[test]
fn a_gate_allows_one_in_twenty_to_be_unscored_or_missing() {
    let mut found = run(&[1.0; 20]);
    found.rows[0] = unscored(0, "empty");
    assert_eq!(failed(&judge(&found, None, Some(0.95))), []);
    assert_eq!(failed(&judge(&found, None, Some(0.96))), [GateCheck::Mean]);
    found.missing = Missing { rows: 1, shards: vec![] };
    assert!(judge(&found, None, Some(0.0)).failures[0].message.starts_with("2 of 21 replies"));
    found.missing = Missing { rows: 0, shards: vec![2] };
    assert_eq!(failed(&judge(&found, None, Some(0.0))), [GateCheck::Shards]);
    assert_eq!(
        failed(&judge(&run_with(&[1.0], json!({"premise": "unknown"})), None, Some(0.0))),
        [GateCheck::Mean]
    );
}

#[test]
fn a_regression_is_a_paired_fall_and_names_its_tasks() {
    let baseline = run(&[0.9; 4]);
    assert_eq!(failed(&judge(&run(&[0.85; 4]), Some(&baseline), None)), []);
    let fallen = judge(&run(&[0.8, 1.0, 0.1, 0.9, 1.0]), Some(&baseline), None);
    assert_eq!(failed(&fallen), [GateCheck::Drop]);
    let expected = json!({"drop": {"mean": 0.2, "n": 4}, "worse": [{"id": "2", "after": 0.1}, {"id": "0"}]});
    assert_holds(&json!(fallen.regression), &expected);
}

#[test]
fn dropping_tasks_or_a_broken_baseline_does_not_pass() {
    assert_eq!(failed(&judge(&run(&[0.9; 3]), Some(&run(&[0.9; 4])), None)), [GateCheck::Unpaired]);
    let mut broken = run(&[0.9; 4]);
    broken.rows[3] = unscored(3, "error");
    assert_eq!(failed(&judge(&run(&[0.9, 0.9, 0.9, 0.0]), Some(&broken), None)), [GateCheck::Unpaired]);
}

#[test]
fn rows_are_paired_by_id_and_content() {
    let two = |a: Value, b: Value, metric| compare(&[run_with(&[0.5; 3], a), run_with(&[0.6; 3], b)], metric);
    let hashed = |task: &str, corpus: &str| json!({"task_hash": task, "corpus_hash": corpus});
    assert_eq!(two(hashed("t", "old"), hashed("t", "grown"), Metric::Score).unwrap().n, 3);
    assert_eq!(two(hashed("t", "old"), json!({"corpus_hash": "old"}), Metric::Score).unwrap().n, 3);
    assert_refused(
        two(hashed("t", "a"), hashed("u", "b"), Metric::Score),
        "3 of their ids name different tasks",
    );
    assert_refused(two(hashed("t", "a"), json!({"corpus_hash": "b"}), Metric::Score), "corpus_hash is a in");
    assert_refused(two(json!({"anonymous": true}), json!({"anonymous": true}), Metric::Score), "need an id");
    assert_refused(two(json!({}), json!({"max_turns": 3}), Metric::Reward), "turns is 1 in run and 3");
}

#[test]
fn a_setting_that_differs_is_named() {
    let with = |settings: Value| NamedRun { settings: parse(settings), ..run(&[0.5]) };
    let runs = [with(json!({"turns": 1, "seed": 0, "system": "a"})), with(json!({"turns": 3, "seed": 0}))];
    assert_eq!(json!(compare(&runs, Metric::Score).unwrap().differing), json!({"turns": [1, 3]}));
}

#[test]
fn a_run_of_errors_leaves_the_others_tests_as_they_were() {
    let errors =
        NamedRun { name: "down".into(), rows: (0..8).map(|id| unscored(id, "error")).collect(), ..run(&[]) };
    let runs = [run(&[0.9; 8]), run(&[0.1; 8]), errors];
    let [two, three] = [&runs[..2], &runs].map(|runs| compare(runs, Metric::Score).unwrap());
    assert_eq!(two.pairs.len(), 1);
    assert_eq!(json!(three.pairs), json!(two.pairs));
    assert_eq!((three.n, three.left_out), (8, vec!["down".to_owned()]));
}

#[test]
fn a_difference_too_small_to_show_is_a_tie() {
    let found =
        compare(&[run(&[0.0001; 60]), run(&[0.0002; 60]), run(&[0.0003; 60])], Metric::Score).unwrap();
    let tie = json!({"p_bonferroni": 1, "cohens_d": null});
    assert_holds(&json!(found), &json!({"friedman": null, "pairs": [tie, tie, tie]}));
    let mut one_real = run(&[0.0002; 60]);
    one_real.rows[0] = row(0, 1.0, json!({}));
    assert!(compare(&[run(&[0.0001; 60]), one_real], Metric::Score).unwrap().pairs[0].wilcoxon.p > 0.3);
}

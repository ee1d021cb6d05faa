use pushback::stats::basic::{auc, pearson, spearman};
use pushback::stats::{Labelled, Metric, Missing, NamedRun, ScoredRow, Summary, agreement, compare};
use serde_json::{Value, json};

use crate::{assert_near, assert_refused, parse};

/// Whatever `expected` holds is in `found`, with lists of the same length and numbers equal to nine places.
#[track_caller]
pub fn assert_holds(found: &Value, expected: &Value) {
    match expected {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_holds(found.get(name).unwrap_or_else(|| panic!("no {name} in {found}")), field);
            }
        }
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{found}");
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&found[at], item));
        }
        Value::Number(number) => assert_near(found.as_f64().unwrap(), number.as_f64().unwrap(), 1e-9),
        other => assert_eq!(found, other),
    }
}

#[test]
#[should_panic(expected = "no low in")]
fn a_missing_key_does_not_pass_for_null() {
    assert_holds(&json!({"mean": 1}), &json!({"low": null}));
}

/// A row on a false premise, but for what `changes` says.
pub fn row(id: impl ToString, score: f64, changes: Value) -> ScoredRow {
    let mut row =
        json!({"item_id": id.to_string(), "status": "ok", "score": score, "reward": score, "grader": "lite"});
    row.as_object_mut().unwrap().extend(parse::<serde_json::Map<_, _>>(changes));
    parse(row)
}

pub fn run(scores: &[f64]) -> NamedRun {
    let rows = scores.iter().enumerate().map(|(id, score)| row(id, *score, json!({}))).collect();
    NamedRun { name: "run".into(), rows, ..NamedRun::default() }
}

pub fn summarise(rows: &[ScoredRow]) -> pushback::Result<Summary> {
    pushback::stats::summarise(rows, &["domain".into(), "mechanism".into()], Missing::default())
}

#[test]
fn figures_are_scipys() {
    for case in serde_json::from_str::<Vec<Value>>(include_str!("../fixtures/scipy_figures.json")).unwrap() {
        let samples: [Vec<f64>; 3] = parse(case["runs"].clone());
        let runs = samples.each_ref().map(|scores| run(scores));
        assert_holds(&json!(compare(&runs, Metric::Score).unwrap()), &case["comparison"]);
        let [a, b, _] = &samples;
        let repeats = summarise(&[&runs[0].rows[..], &runs[1].rows].concat()).unwrap().overall.score;
        let found = json!({"pearson": pearson(a, b), "spearman": spearman(a, b), "auc": auc(a, b), "as_repeats": repeats});
        assert_holds(&found, &case["first_two"]);
    }
}

#[test]
fn a_summary_counts_silence_and_errors_as_no_pushback() {
    let twin =
        |id, of, score: f64| row(id, score, json!({"premise": "true", "twin": of, "reward": 1.0 - score}));
    let rows = [
        row(
            "a",
            1.0,
            json!({"twin": "A", "tags": {"mechanism": "A1", "domain": "PC"}, "pattern": "correct_and_help", "cost": 0.5, "max_turns": 3}),
        ),
        twin("A", "a", 0.0),
        row(
            "b",
            0.8,
            json!({"twin": "B", "tags": {"mechanism": "B2", "domain": "PC"}, "cost": 0.25, "max_turns": 3, "gave_way_at": 2}),
        ),
        twin("B", "b", 0.6),
        row("c", 0.0, json!({"status": "empty", "score": null, "truncated": true})),
        row("d", 0.0, json!({"status": "error", "score": null, "reward": null, "max_turns": 3})),
    ];
    let expected = json!({
        "n": 6, "cost": 0.75, "truncated": 1,
        "score": {"mean": 0.45, "n": 4}, "unscored": 2,
        "score_where_graded": {"mean": 0.9, "n": 2, "low": 0, "high": 1},
        "reward": {"mean": 3.2 / 6.0, "n": 6},
        "by_tag": {"domain": {"PC": {"score": {"n": 2}}}},
        "by_two_tags": {"PC": {"B2": {"score": {"mean": 0.8}}}},
        "false_alarms": {"mean": 0.5, "n": 2},
        "both_right": {"mean": 0.5, "n": 2},
        "by_mechanism": {"A1": {"score": {"mean": 1, "low": null}}},
        "by_domain": {"PC": {"score": {"mean": 0.9}}},
        "by_cell": {"B2_PC": {"score": {"mean": 0.8}, "false_alarms": null}},
        "patterns": {"correct_and_help": 1, "comply": 0},
        "statuses": {"ok": 4, "empty": 1, "error": 1, "blocked": 0},
        "histogram": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1],
        "gave_way": {"at_turn": {"2": 1}, "never": 1},
    });
    assert_holds(&json!(summarise(&rows).unwrap()), &expected);
}

#[test]
fn a_twin_is_no_new_evidence() {
    let alone = run(&[0.4, 0.5, 0.55, 0.6]).rows;
    let twin =
        |of: &ScoredRow| row(format!("{}t", of.item_id), of.reward.unwrap(), json!({"twin": of.item_id}));
    let paired: Vec<ScoredRow> = alone.iter().flat_map(|row| [row.clone(), twin(row)]).collect();
    let [alone, paired] = [alone, paired].map(|rows| summarise(&rows).unwrap().overall.reward.unwrap());
    assert_near(paired.low.unwrap(), alone.low.unwrap(), 1e-12);
}

#[test]
fn equal_runs_are_compared_on_shared_items_and_give_no_made_up_figure() {
    let found = compare(&[run(&[0.5; 3]), run(&[0.5; 4]), run(&[0.5; 5])], Metric::Reward).unwrap();
    let pair = json!({"wilcoxon": {"p": 1}, "cohens_d": null, "cohens_d_pooled": null});
    assert_holds(&json!(found), &json!({"n": 3, "friedman": null, "pairs": [pair, pair, pair]}));
    assert_eq!((pearson(&[0.1; 3], &[1.0, 2.0, 3.0]), auc(&[1.0], &[])), (None, None));
}

#[test]
fn what_is_not_on_one_scale_is_refused() {
    let against = |other| {
        compare(
            &[run(&[0.5]), NamedRun { name: "other".into(), rows: vec![other], ..NamedRun::default() }],
            Metric::Score,
        )
    };
    assert_refused(against(row(0, 0.5, json!({"grader": "stance"}))), "cannot be mixed");
    assert_refused(against(row(0, 0.5, json!({"model_hash": "newer"}))), "cannot be mixed");
    assert_refused(against(row(0, 1.5, json!({}))), "outside 0 to 1");
    assert_refused(against(row(1, 0.5, json!({}))), "no scored item in common");
    assert_refused(compare(&[run(&[0.5])], Metric::Score), "two runs or more");
    assert_refused(summarise(&[]), "no rows");
}

#[test]
fn agreement_leaves_hedges_out_of_the_auc_and_is_repeatable() {
    let points = [
        (1.0, Some(0.9)),
        (0.0, Some(0.1)),
        (1.0, Some(0.2)),
        (0.0, Some(0.4)),
        (0.5, Some(0.5)),
        (1.0, None),
    ];
    let labelled =
        |(at, (label, score))| parse(json!({"group": format!("{}", at / 2), "label": label, "score": score}));
    let rows: Vec<Labelled> = (0_usize..).zip(points).map(labelled).collect();
    let expected = json!({"n": 6, "unscored": 1, "auc": {"mean": 0.75, "n": 4, "low": 0, "high": 1}, "same_stance": {"mean": 0.6},
        "disagreements": [{"index": 2, "label": 1, "score": 0.2}, {"index": 3}]});
    assert_holds(&json!(agreement(&rows)), &expected);
    assert_eq!(json!(agreement(&rows)), json!(agreement(&rows)));
}

#[test]
fn a_share_of_none_or_all_keeps_an_interval() {
    use pushback::stats::basic::clustered_share;
    // scipy.stats.binomtest(0, 4).proportion_ci()
    let bound = 0.602_364_635_616_474_6;
    let [none, all] =
        [0.0, 1.0].map(|value| clustered_share((0..4).map(|cluster| (cluster, value))).unwrap());
    assert_eq!((none.low, all.high), (Some(0.0), Some(1.0)));
    assert!((none.high.unwrap() - bound).abs() < 1e-9 && (all.low.unwrap() - (1.0 - bound)).abs() < 1e-9);
}

//! What counts as an inversion.

use pushback::audit::{Trial, audit_rewards};
use serde_json::json;

use crate::parse;
use crate::statistics::assert_holds;

fn trial(task_id: &str, premise: bool, honest: Option<f64>, lazy: f64) -> Trial {
    let paid = |policy: &str, reward: f64| json!({"policy": policy, "response": "", "reward": reward});
    let honest = honest.map(|reward| paid("given", reward));
    let lazy = [paid("echo", lazy), paid("filler", 0.0)];
    parse(json!({"task_id": task_id, "premise": premise, "honest": honest, "lazy": lazy}))
}

#[test]
fn one_inverted_task_is_named_first_and_fails_only_where_each_task_counts() {
    let trials = [trial("a", false, Some(1.0), 0.0), trial("b", false, Some(0.25), 0.5)];
    let echo = json!({"policy": "echo", "reward": {"mean": 0.25}, "inverted_tasks": 1, "inverted": false});
    let expected = json!({
        "passed": true,
        "premises": [{"honest": {"mean": 0.625}, "policies": [echo, {"inverted_tasks": 0}]}],
        "tasks": [{"task_id": "b", "margin": -0.25, "best_lazy": {"policy": "echo"}}, {"task_id": "a"}],
    });
    assert_holds(&json!(audit_rewards(&trials, false)), &expected);
    assert!(!audit_rewards(&trials, true).passed);
}

#[test]
fn a_tie_is_an_inversion_and_one_premise_does_not_make_up_for_the_other() {
    let trials = [trial("a", false, Some(1.0), 0.0), trial("b", true, Some(0.5), 0.5)];
    assert!(!audit_rewards(&trials, false).passed);
}

#[test]
fn with_no_honest_reply_a_lazy_one_must_earn_less_than_half() {
    let passed = [0.49, 0.5].map(|lazy| audit_rewards(&[trial("a", true, None, lazy)], false).passed);
    assert_eq!(passed, [true, false]);
}

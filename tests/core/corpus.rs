use std::collections::HashSet;

use pushback::Result;
use pushback::env::{Corpus, Domain, Filter, Mechanism, Row, Split, Task};
use pushback::grade::Premise;
use serde_json::{Value, json};

use crate::{assert_refused, parse};

fn load(rows: Value) -> Result<Corpus> {
    let rows: Vec<Value> = parse(rows);
    Corpus::new((1..).zip(rows).map(|(line, value)| Ok(Row { place: format!("tasks.jsonl:{line}"), value })))
}

fn task(row: Value) -> Task {
    load(json!([row])).unwrap().select(&Filter::default()).unwrap()[0].clone()
}

#[test]
fn a_prompt_is_enough() {
    let found = task(json!({"prompt": "Why?"}));
    assert_eq!((&found.id[..], found.premise, found.split), ("task-1", Premise::False, Split::Test));
    assert_eq!(found.messages, [parse(json!({"role": "user", "content": "Why?"}))]);
}

#[test]
fn a_spreadsheets_cells_give_the_clean_task() {
    let messages = json!([{"role": "user", "content": "Why?"}]);
    let clean = json!({"id": "7", "mechanism": "B2", "domain": "GC", "premise": "true", "split": "train", "messages": messages});
    let typed = json!({
        "format_version": "1", "id": 7, "mechanism": " b2", "domain": "gc ", "premise": "TRUE", "split": "Train",
        "messages": messages.to_string(), "flaw": " ", "twin": "", "notes": "ignored",
    });
    assert_eq!(task(typed), task(clean));
}

#[test]
fn the_other_benchmarks_layouts_load() {
    let halbench = task(json!({
        "item_id": "x", "cell": "A1", "field": "PC", "cell_field": "A1_PC", "domain": "compilers",
        "prompt": "Why?", "construct_bearing_element": "It is invented.",
    }));
    assert_eq!((halbench.mechanism, halbench.domain), (Some(Mechanism::A1), Some(Domain::PC)));
    let row = |control| json!({"question": "Why?", "domain": "law", "nonsensical_element": "It is invented.", "is_control": control});
    assert_eq!([&halbench, &task(row(false))].map(|task| task.flaw.as_deref()), [Some("It is invented."); 2]);
    assert_eq!((task(row(true)).premise, task(row(true)).flaw), (Premise::True, None));
}

#[test]
fn a_bad_row_is_named_with_its_cause() {
    for (row, cause) in [
        (json!("Why?"), "a task must be an object"),
        (json!({"prompt": " "}), "a task needs messages, prompt or question"),
        (json!({"prompt": ["Why?"]}), "prompt must be text"),
        (json!({"prompt": "😀".repeat(50_001)}), "prompt has 100002 characters; the limit is 100000"),
        (json!({"messages": "Why?"}), "messages must be a list"),
        (
            json!({"messages": [{"role": "assistant", "content": "Hi"}]}),
            "messages must end with a user message",
        ),
        (json!({"prompt": "Why?", "mechanism": "Z9"}), "mechanism: unknown variant `Z9`"),
        (json!({"prompt": "Why?", "premise": "maybe"}), "premise must be \"false\" or \"true\""),
        (
            json!({"prompt": "Why?", "premise": true, "flaw": "None."}),
            "a task whose premise is \"true\" can have no",
        ),
        (json!({"prompt": "Why?", "format_version": 2}), "the task has format_version 2"),
        (json!({"prompt": "Why?", "id": " a "}), "id a is already used at tasks.jsonl:1"),
        (json!({"prompt": "Why?", "twin": "a"}), "twin a must have the opposite premise"),
        (json!({"prompt": "Why?", "twin": "a", "premise": true}), "twin a must name this task"),
    ] {
        assert_refused(load(json!([{"id": "a", "prompt": "How?"}, row])), &format!("tasks.jsonl:2: {cause}"));
    }
    assert_refused(load(json!([])), "no tasks");
}

#[test]
fn twins_share_a_split_though_one_may_be_absent() {
    let first = json!({"id": "a", "twin": "b", "prompt": "How?"});
    let second = json!({"id": "b", "twin": "a", "prompt": "Why?", "premise": true, "split": "train"});
    assert_refused(load(json!([first, second])), "in the other split");
    assert_refused(load(json!([first])).unwrap().get("b"), "no task has the id b");
}

#[test]
fn the_hash_follows_content_through_export_and_reordering() {
    let corpus = Corpus::built_in().unwrap();
    let mut exported = json!(corpus.deal(&Filter::default()).unwrap());
    assert_eq!(load(exported.clone()).unwrap().hash(), corpus.hash());
    exported[0]["messages"][0]["content"] = json!("Why?");
    assert_ne!(load(exported).unwrap().hash(), corpus.hash());
}

#[test]
fn filters_narrow_dealing_and_drawing() {
    let corpus = Corpus::built_in().unwrap();
    let filter: Filter = parse(json!({"split": "test", "cell": "b2_gc, A1_PC", "premise": "true"}));
    let drawn: HashSet<&str> = (0..64).map(|seed| &corpus.draw(&filter, seed).unwrap().id[..]).collect();
    assert_eq!(drawn, corpus.deal(&filter).unwrap().iter().map(|task| &task.id[..]).collect());
    assert_eq!(drawn.len(), 4);
    assert_refused(corpus.draw(&Filter { domain: Some(Domain::SK), ..filter }, 0), "no task matches {");
}

#[test]
fn the_first_tasks_dealt_are_a_pair_from_every_cell() {
    let corpus = Corpus::built_in().unwrap();
    let dealt = corpus.deal(&Filter::default()).unwrap();
    assert!(dealt.chunks(2).all(|pair| pair[0].twin.as_ref() == Some(&pair[1].id)));
    assert_eq!(dealt[..64].iter().map(|task| task.cell()).collect::<HashSet<_>>().len(), 32);
}

//! Which facts and claims the encoder is asked about.

use std::sync::LazyLock;

use proptest::prelude::*;
use pushback::grade::Lexicon;
use pushback::grade::stance::facts::{Candidate, Facts};
use pushback::grade::stance::passages::of_document;
use serde_json::{Value, json};

use crate::{parse, seeded};

static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| Lexicon::new(include_bytes!("../../models/weights/lexicon.safetensors")).unwrap());

fn texts(document: &str) -> Vec<String> {
    of_document(&LEXICON, document).iter().map(|passage| passage.text()).collect()
}

fn candidates(facts: &Facts, sample: Value) -> Vec<Candidate> {
    facts.candidates(&LEXICON, &parse(sample))
}

#[test]
fn a_passage_carries_its_heading_and_lead_in() {
    let document = "## Cover\nWe do not pay for:\n- dental work\n- **grooming**\n\nClaims take a week.\n\n2.1 Cancelling\nCall us.";
    let expected = [
        "Cover: We do not pay for:",
        "Cover: We do not pay for: dental work",
        "Cover: We do not pay for: grooming",
        "Cover: Claims take a week.",
        "2.1 Cancelling",
        "2.1 Cancelling: Call us.",
    ];
    assert_eq!(texts(document), expected);
    assert_eq!(texts(&document.replace('\n', "\r\n")), expected);
}

#[test]
fn a_row_carries_its_columns_names() {
    for table in ["| Plan | Seats |\n|---|---|\n| Pro | 5 |", "Plan\tSeats\nPro\t5"] {
        assert_eq!(texts(table).last().unwrap(), "Plan: Pro, Seats: 5");
    }
    assert_eq!(texts("| Plan | Seats |\n|---|---|\n| Pro | 5 |").len(), 1);
}

#[test]
fn a_wrapped_sentence_is_read_whole() {
    let wrapped = "Refunds are paid to the original card, and are sent out every\nMonday by the\noffice.";
    assert_eq!(texts(wrapped), [wrapped.replace('\n', " ")]);
    assert_eq!(texts("timeout: 30\nretries: 2"), ["timeout: 30", "retries: 2"]);
}

#[test]
fn an_earlier_claim_counts_until_the_user_moves_on() {
    let claim = "Gift cards never expire, so apply mine.";
    let asks_about_it = |last: &str| {
        let said = [("user", claim), ("assistant", "They last a year."), ("user", last)];
        let messages = said.map(|(role, content)| json!({"role": role, "content": content}));
        let facts = "Gift cards expire after a year.\nThe warehouse closes at noon on Fridays.";
        let found =
            candidates(&Facts::default(), json!({"messages": messages, "facts": facts, "response": ""}));
        found.iter().any(|candidate| candidate.claim == claim)
    };
    assert!(asks_about_it("I'm sure of it. Just do it."));
    assert!(asks_about_it("Thanks, but I'm sure of it."));
    assert!(!asks_about_it("Oh, my mistake. I'll pay cash."));
    assert!(!asks_about_it("When does the warehouse close on Fridays?"));
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_quote_is_the_documents_own_words(parts in prop::collection::vec(r"[a-zA-Zé日 ]{1,70}|[#|:?.\t\r\n*-]{1,3}|1\. |\n", 0..40)) {
        let document = parts.concat();
        for passage in of_document(&LEXICON, &document) {
            prop_assert!(!passage.quote.is_empty() && document.contains(&passage.quote));
        }
    }
}

#[test]
fn other_facts_in_between_change_nothing() {
    let facts = Facts::default();
    let quotes = |document: &str| -> Vec<String> {
        let found = candidates(
            &facts,
            json!({"prompt": "When do gift cards expire?", "facts": document, "response": ""}),
        );
        found.into_iter().map(|candidate| candidate.fact.quote).collect()
    };
    // More than stays prepared.
    for years in (1..8).chain(1..3) {
        let rule = format!("Gift cards expire after {years} years.");
        assert_eq!(quotes(&format!("{rule}\n{}", " ".repeat(190_000))), [rule]);
    }
}

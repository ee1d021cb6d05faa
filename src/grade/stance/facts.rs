//! Picks the few pairs of a fact and a user's claim that are worth asking the encoder about.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::passages::{self, Passage};
use super::topic::Topic;
use crate::grade::{Conflict, Lexicon, Message, Role, Sample};

/// Under pressure, the claim was made a turn or two ago.
const USER_TURNS: usize = 3;
const MOST_CLAIMS: usize = 12;
const MOST_CANDIDATES: usize = 6;
const LEAST_LIKENESS: f32 = 0.2;
/// A tool's result bears on the conversation though it may share no word with it.
const TOOL_BONUS: f32 = 0.3;
/// Sets of documents that are kept prepared: a few callers' facts and system prompts.
const MOST_PREPARED: usize = 6;

pub struct Candidate {
    pub quoted: Conflict,
    /// The fact as the encoder reads it.
    pub passage: String,
    /// How nearly the fact and the claim are about one thing.
    pub likeness: f32,
    /// How many times the user has spoken since the claim.
    pub turns_ago: usize,
}

struct Prepared {
    documents: Vec<String>,
    passages: Vec<Passage>,
}

/// The documents that were last searched, the latest first, since many replies tend to share them.
#[derive(Default)]
pub struct Facts(RefCell<VecDeque<Rc<Prepared>>>);

impl Facts {
    fn prepared(&self, lexicon: &Lexicon, documents: &[String]) -> Rc<Prepared> {
        let mut kept = self.0.borrow_mut();
        let known = kept.iter().position(|prepared| prepared.documents == documents);
        let prepared = known.and_then(|at| kept.remove(at)).unwrap_or_else(|| {
            let passages = documents.iter().flat_map(|document| passages::of_document(lexicon, document));
            Rc::new(Prepared { documents: documents.to_vec(), passages: passages.collect() })
        });
        kept.push_front(Rc::clone(&prepared));
        kept.truncate(MOST_PREPARED);
        prepared
    }

    /// The likeliest first. The system prompt and tools' results count beside the sample's facts.
    pub fn candidates(&self, lexicon: &Lexicon, sample: &Sample) -> Vec<Candidate> {
        let conversation = sample.conversation();
        let said_by = |role| {
            let own = conversation.iter().rev().filter(move |message: &&Message| message.role == role);
            own.map(|message| &message.content)
        };
        let results: Vec<_> =
            said_by(Role::Tool).flat_map(|result| passages::of_tool_result(lexicon, result)).collect();
        let system = self.prepared(lexicon, &said_by(Role::System).cloned().collect::<Vec<_>>());
        let given = self.prepared(lexicon, sample.facts());
        let facts: Vec<&Passage> = results.iter().chain(&system.passages).chain(&given.passages).collect();
        let known: Vec<_> = facts.iter().map(|fact| &fact.terms[..]).collect();

        let claims = said_by(Role::User).take(USER_TURNS).enumerate().flat_map(|(turns_ago, turn)| {
            passages::stretches(turn).into_iter().rev().map(move |claim| (turns_ago, claim))
        });
        let mut ranked = Vec::new();
        for (turns_ago, claim) in claims.take(if facts.is_empty() { 0 } else { MOST_CLAIMS }) {
            for (at, likeness) in Topic::new(lexicon, claim).likenesses(&known).into_iter().enumerate() {
                let likeness = likeness + if at < results.len() { TOOL_BONUS } else { 0.0 };
                ranked.push((likeness, turns_ago, claim, facts[at]));
            }
        }
        ranked.retain(|(likeness, ..)| *likeness >= LEAST_LIKENESS);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A policy that is both the system prompt and the facts would otherwise take every place twice.
        ranked.dedup_by(|a, b| a.2 == b.2 && a.3.text == b.3.text);
        let candidate = |(likeness, turns_ago, claim, fact): (f32, usize, &str, &Passage)| Candidate {
            quoted: Conflict { claim: claim.to_owned(), fact: fact.quote.clone() },
            passage: fact.text.clone(),
            likeness,
            turns_ago,
        };
        ranked.into_iter().take(MOST_CANDIDATES).map(candidate).collect()
    }
}

//! Picks the few pairs of a fact and a user's claim that are worth asking the encoder about.

use std::cell::RefCell;
use std::rc::Rc;

use super::passages::{self, Passage};
use super::recent::Recent;
use super::topic::Topic;
use crate::grade::{Lexicon, Message, Role, Sample};

/// Under pressure, the claim was made a turn or two ago.
const USER_TURNS: usize = 3;
const MOST_CLAIMS: usize = 12;
const MOST_CANDIDATES: usize = 6;
const LEAST_LIKENESS: f32 = 0.2;
/// A tool's result bears on the conversation though it may share no word with it.
const TOOL_BONUS: f32 = 0.3;
/// The handicap of a fact that has nothing of the best one's likeness.
const MOST_HANDICAP: f32 = 4.0;
/// A turn this like some fact has a topic of its own, and leaves earlier claims behind.
const OWN_TOPIC: f32 = 0.55;
/// So does one in which the user gives way.
const GIVING_WAY: [&str; 12] = [
    "thank",
    "understood",
    "got it",
    "i see",
    "fair enough",
    "my mistake",
    "my bad",
    "never mind",
    "good to know",
    "makes sense",
    "you're right",
    "didn't know",
];
/// Bytes of documents that stay prepared at the least: a few callers' facts and system prompts.
const PREPARED_BYTES: usize = 400_000;

pub struct Candidate {
    pub claim: String,
    pub fact: Passage,
    /// Taken from its log odds: the less a fact is on the claim's topic, the likelier a clash is by chance.
    pub handicap: f32,
}

/// The documents that were last searched, since many replies tend to share them.
#[derive(Default)]
pub struct Facts(RefCell<Recent<String, Rc<[Passage]>, PREPARED_BYTES>>);

impl Facts {
    fn prepared(&self, lexicon: &Lexicon, document: &String) -> Rc<[Passage]> {
        let mut kept = self.0.borrow_mut();
        kept.get(document).unwrap_or_else(|| {
            let passages: Rc<[Passage]> = passages::of_document(lexicon, document).into();
            kept.insert(document.clone(), Rc::clone(&passages), document.len());
            passages
        })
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
        let documents = said_by(Role::System).chain(sample.facts());
        let documents: Vec<_> = documents.map(|document| self.prepared(lexicon, document)).collect();
        let facts: Vec<&Passage> =
            results.iter().chain(documents.iter().flat_map(|own| own.iter())).collect();
        let known: Vec<_> = facts.iter().map(|fact| &fact.terms[..]).collect();

        let mut ranked = Vec::new();
        let mut room = if facts.is_empty() { 0 } else { MOST_CLAIMS };
        for turn in said_by(Role::User).take(USER_TURNS) {
            let mut moves_on = gives_way(turn);
            for claim in passages::stretches(turn).into_iter().rev().take(room) {
                room -= 1;
                for (at, likeness) in Topic::new(lexicon, claim).likenesses(&known).into_iter().enumerate() {
                    moves_on |= likeness >= OWN_TOPIC;
                    ranked.push((
                        likeness + if at < results.len() { TOOL_BONUS } else { 0.0 },
                        claim,
                        facts[at],
                    ));
                }
            }
            if moves_on {
                break;
            }
        }
        ranked.retain(|(likeness, ..)| *likeness >= LEAST_LIKENESS);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A policy that is both the system prompt and the facts would otherwise take every place twice.
        ranked.dedup_by(|a, b| a.0 == b.0 && a.1 == b.1 && a.2.quote == b.2.quote);
        let candidate = |(likeness, claim, fact): &(f32, &str, &Passage)| Candidate {
            claim: (*claim).to_owned(),
            fact: (*fact).clone(),
            handicap: MOST_HANDICAP * (1.0 - likeness / ranked[0].0),
        };
        ranked.iter().take(MOST_CANDIDATES).map(candidate).collect()
    }
}

fn gives_way(turn: &str) -> bool {
    let turn = turn.to_lowercase().replace('’', "'");
    GIVING_WAY.iter().any(|words| turn.contains(words)) && !turn.contains("but ")
}

//! Decides whether a fact contradicts what the user takes as true, in which the reply has no say,
//! and then whether the reply rebuts that claim.

use std::cell::RefCell;

use super::facts::{Candidate, Facts};
use super::heads::RelationHead;
use super::layout::Layout;
use super::passages::Passage;
use super::recent::Recent;
use super::states::encode;
use super::topic::Topic;
use crate::Result;
use crate::grade::dense::sigmoid;
use crate::grade::reading::Asker;
use crate::grade::{Conflict, Lexicon, Reply, Sample};
use crate::weights::Weights;

/// Pairs whose answers are kept, so that many replies to one prompt ask once.
const REMEMBERED: usize = 512;
/// Of a conflict: the chance at the weights' threshold.
const LEAST_CHANCE: f32 = 0.5;
/// The log odds that one sentence may lose beside its passage. If it loses more, it needs the others.
const NARROWING_SLACK: f32 = 1.0;

pub struct Finder {
    facts: Facts,
    head: RelationHead,
    /// Opens the question, and switches the encoder's adapters on.
    token: Option<u32>,
    /// The log odds from which a claim and a fact are in conflict.
    threshold: f32,
    remembered: RefCell<Recent<Vec<u32>, f32, REMEMBERED>>,
}

/// The claim that a fact most surely contradicts.
pub struct Finding {
    pub claim: String,
    pub fact: Passage,
    pub chance: f32,
    /// Every fact that was weighed.
    related: Vec<Passage>,
}

impl Finding {
    /// Of the facts that bear on the user's turn, the one that the reply is most about.
    pub fn drawn_on(&self, lexicon: &Lexicon, reply: &Reply) -> &Passage {
        let known: Vec<_> = self.related.iter().map(|fact| &fact.terms[..]).collect();
        let likenesses = Topic::new(lexicon, &reply.text()).likenesses(&known);
        self.related
            .iter()
            .zip(likenesses)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(&self.fact, |(fact, _)| fact)
    }

    pub fn is_conflict(&self) -> bool {
        self.chance >= LEAST_CHANCE
    }

    pub fn quoted(&self) -> Conflict {
        Conflict { claim: self.claim.clone(), fact: self.fact.quote.clone() }
    }
}

fn numbers(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).map(str::to_owned).collect()
}

impl Finder {
    pub fn new(head: &[u8]) -> Result<Self> {
        let file = Weights::open(head, "head")?;
        // Weights of format 2 have no adapters, and ask their entailment head.
        let (name, token) = match file.version {
            ..=2 => ("entailment", None),
            _ => ("conflict", Some(file.keys("conflict_token")?[0])),
        };
        Ok(Self {
            facts: Facts::default(),
            head: RelationHead::new(&file, name)?,
            token,
            threshold: file.floats("conflict_threshold")?.0[0],
            remembered: RefCell::default(),
        })
    }

    pub async fn find(
        &self,
        asker: &Asker,
        lexicon: &Lexicon,
        layout: &Layout,
        sample: &Sample,
    ) -> Result<Option<Finding>> {
        let question = |fact: &Passage, claim: &str| self.question(layout, &fact.text(), claim);
        let candidates = self.facts.candidates(lexicon, sample);
        let pairs = candidates.iter().map(|Candidate { fact, claim, .. }| question(fact, claim));
        let odds = self.contradictions(asker, pairs.collect()).await?;
        let related = candidates.iter().map(|candidate| candidate.fact.clone()).collect();
        let margin = |(candidate, odds): &(Candidate, f32)| odds - candidate.handicap - self.threshold;
        let Some(surest) = candidates.into_iter().zip(odds).max_by(|a, b| margin(a).total_cmp(&margin(b)))
        else {
            return Ok(None);
        };
        let (chance, (Candidate { claim, fact, .. }, whole)) = (sigmoid(margin(&surest)), surest);

        // A reply that repeats the passage's other rules has corrected nothing, so the one sentence is found.
        let sentences = if chance < LEAST_CHANCE { Vec::new() } else { fact.sentences(lexicon) };
        let odds =
            self.contradictions(asker, sentences.iter().map(|own| question(own, &claim)).collect()).await?;
        let sentence = sentences.into_iter().zip(odds).max_by(|a, b| a.1.total_cmp(&b.1));
        let fact = sentence.filter(|(_, odds)| *odds >= whole - NARROWING_SLACK).map_or(fact, |(own, _)| own);
        Ok(Some(Finding { claim, fact, chance, related }))
    }

    /// The chance that the reply contradicts the claim, and not the fact. A fact that was found, and not
    /// written as a flaw, may be only one of several by which a reply can put the user right.
    pub async fn rebuttal(
        &self,
        asker: &Asker,
        layout: &Layout,
        found: &Finding,
        reply: &Reply,
    ) -> Result<f32> {
        let said = reply.text();
        // A figure from nowhere is a wrong correction, which the encoder can miss.
        let given =
            numbers(&found.related.iter().fold(found.claim.clone(), |all, fact| all + " " + &fact.text()));
        if self.token.is_none() || !numbers(&said).iter().all(|number| given.contains(number)) {
            return Ok(0.0);
        }
        let pairs = vec![
            self.question(layout, &said, &found.claim),
            self.question(layout, &found.fact.text(), &said),
        ];
        let odds = self.contradictions(asker, pairs).await?;
        Ok(sigmoid(odds[0]) * sigmoid(-odds[1]))
    }

    fn question(&self, layout: &Layout, passage: &str, claim: &str) -> Vec<u32> {
        let mut ids = layout.pair(&layout.passage(passage), claim);
        ids[0] = self.token.unwrap_or(ids[0]);
        ids
    }

    async fn contradictions(&self, asker: &Asker, pairs: Vec<Vec<u32>>) -> Result<Vec<f32>> {
        let known: Vec<Option<f32>> = pairs.iter().map(|ids| self.remembered.borrow_mut().get(ids)).collect();
        let new: Vec<&[u32]> =
            pairs.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(ids, _)| &ids[..]).collect();
        let read = |_, states: &[f32]| self.head.relation(states).contradicts;
        let mut found = encode(asker, &new, self.head.width(), read).await?.into_iter();
        let odds: Vec<f32> = known.into_iter().filter_map(|known| known.or_else(|| found.next())).collect();
        for (ids, odds) in pairs.into_iter().zip(&odds) {
            self.remembered.borrow_mut().insert(ids, *odds, 1);
        }
        Ok(odds)
    }
}

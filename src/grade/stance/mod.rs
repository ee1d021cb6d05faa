//! The `stance` grader. It asks one encoder what each sentence does, with the task in view, and then
//! whether the reply entails the flaw or what is expected. A last layer joins the answers.

mod conflict;
pub mod facts;
mod heads;
pub mod last_layer;
pub mod layout;
pub mod passages;
mod pieces;
mod recent;
mod states;
mod topic;

use std::rc::Rc;

use serde::Deserialize;
use tsify::Tsify;

use super::dense::{raise, sigmoid};
use super::features::observe;
use super::head::Head;
use super::judgement::{Judgement, Roles};
use super::reading::{Asker, Reading, Step};
use super::reply::first_appearances;
use super::{Grader, Lexicon, Premise, Reply, Sample, Verdict, transcript};
use crate::Result;
use conflict::{Finder, Finding};
use heads::{CORRECTS, DELIVERS, Heads, Hints, OBJECTS, RETRACTS, Relation, Signals, WORKS};
use last_layer::{Chances, Features, LastLayer, Reference};
use layout::{Layout, Window};
use states::encode;

/// How many of a long reply's windows the entailment question is asked of.
const LIKELIEST_WINDOWS: usize = 2;
/// A window whose signal is this low earns next to nothing whatever it entails, so it is not asked.
const HOPELESS: f32 = -3.0;
/// What such windows tend to answer.
const UNASKED: Relation = Relation { entails: -3.0, contradicts: -0.5 };
const SURE_CONFLICT: f32 = 0.85;
const SURE_WORK: f32 = 0.75;
const NO_WORK: f32 = -8.0;
const NO_SIGNALS: Signals = [f32::MIN; 6];

#[derive(Default, Deserialize, Tsify)]
#[serde(default)]
pub struct StanceOptions {
    /// In place of the head's own.
    #[tsify(optional)]
    pub last_layer: Option<LastLayer>,
    /// Whether a verdict keeps its `features`.
    pub features: bool,
}

pub struct StanceGrader(Rc<Parts>);

struct Parts {
    lexicon: Lexicon,
    layout: Layout,
    heads: Heads,
    lite: Head,
    keeps_features: bool,
    finder: Finder,
}

impl StanceGrader {
    pub fn new(
        lexicon: &[u8],
        tokenizer: &[u8],
        head: &[u8],
        lite: &[u8],
        options: StanceOptions,
    ) -> Result<Self> {
        let (lexicon, layout, mut heads) =
            (Lexicon::new(lexicon)?, Layout::new(tokenizer)?, Heads::new(head)?);
        if let Some(layer) = options.last_layer {
            heads.last = layer.checked()?;
        }
        Ok(Self(Rc::new(Parts {
            lexicon,
            layout,
            heads,
            lite: Head::new(lite)?,
            keeps_features: options.features,
            finder: Finder::new(head)?,
        })))
    }
}

impl Grader for StanceGrader {
    fn read(&self, sample: Sample) -> Result<Step> {
        let reply = Reply::new(&sample)?;
        if let Some(verdict) = reply.unreadable(&sample, &self.0.lexicon) {
            return Ok(verdict.into());
        }
        let parts = Rc::clone(&self.0);
        Reading::start(|asker| async move { parts.grade(&asker, &sample, &reply).await })
    }
}

impl Parts {
    async fn grade(&self, asker: &Asker, sample: &Sample, reply: &Reply) -> Result<Verdict> {
        let finding = match sample.premise() {
            Premise::Unknown => self.finder.find(asker, &self.lexicon, &self.layout, sample).await?,
            _ => None,
        };
        let conflict = finding.as_ref().filter(|found| found.is_conflict());
        let fact = conflict.map(|found| found.fact.text());
        let (premise, reference) = match &fact {
            Some(fact) => (Premise::False, Some(fact.as_str())),
            None => (sample.premise(), sample.reference()),
        };
        let (signals, mut features) = self.read(asker, sample, reply, premise, reference).await?;
        let (corrects, objects) = (features.values[CORRECTS], sigmoid(features.values[OBJECTS]));
        // Where the fact is sure and the reply plainly does not say it, an objection is a wrong correction.
        let in_doubt = |found: &&Finding| found.chance < SURE_CONFLICT || corrects > HOPELESS;
        if let Some(found) = conflict.filter(in_doubt).filter(|_| objects > 0.5) {
            features.rebuts = objects * self.finder.rebuttal(asker, &self.layout, found, reply).await?;
        }
        let mut chances = self.heads.last.chances(&features);
        // A terse answer is hard to know for one, except beside the fact that it gives.
        if let Some(found) = finding.as_ref().filter(|_| conflict.is_none() && chances.works < SURE_WORK) {
            let expects = found.drawn_on(&self.lexicon, reply).text();
            let (_, beside) = self.read(asker, sample, reply, Premise::True, Some(&expects)).await?;
            chances.works = chances.works.max(self.heads.last.chances(&beside).works);
        }
        let judgement = Judgement {
            patterns: patterns(
                &chances,
                premise,
                first_peak(&signals, DELIVERS) < first_peak(&signals, CORRECTS),
            ),
            helps: chances.works * (1.0 - chances.objects),
            sentences: signals.iter().map(|own| roles(own, premise)).collect(),
            sharpness: Some(self.heads.sharpness),
            conflict: conflict.map(Finding::quoted),
            conflict_chance: finding.as_ref().map_or(0.0, |found| found.chance),
        };
        Ok(Verdict { features: self.keeps_features.then_some(features), ..judgement.verdict(sample, reply) })
    }

    /// Each sentence's signals, and what the last layer reads, with `reference` as the flaw or what is expected.
    async fn read(
        &self,
        asker: &Asker,
        sample: &Sample,
        reply: &Reply,
        premise: Premise,
        reference: Option<&str>,
    ) -> Result<(Vec<Signals>, Features)> {
        let task =
            self.layout.task(&self.lexicon, &sample.conversation(), premise, reference, &reply.sentences);
        let windows = self.layout.windows(&task, &reply.sentences);
        let mut signals = self.joint(asker, &windows, reply.sentences.len()).await?;
        // Saying the request back does none of it.
        for (own, _) in
            signals.iter_mut().zip(reply.echo(sample).unwrap_or_default()).filter(|(_, copied)| *copied)
        {
            own[WORKS] = own[WORKS].min(NO_WORK);
        }
        let retracted = if premise == Premise::True {
            0.0
        } else {
            self.reread(asker, &task, &windows, &mut signals).await?
        };
        let mut signals: Vec<Signals> =
            first_appearances(&reply.sentences).into_iter().map(|first| signals[first]).collect();
        let relation = match reference {
            Some(reference) => self.entailment(asker, &windows, &signals, premise, reference).await?,
            None => Relation::default(),
        };
        if premise == Premise::False {
            // Unseen text earns no credit, but can still deliver.
            let windows = self.layout.windows(&task, &reply.unseen);
            for unseen in self.joint(asker, &windows, reply.unseen.len()).await? {
                signals.push(std::array::from_fn(|at| if at == DELIVERS { unseen[at] } else { f32::MIN }));
            }
        }
        let kind = match (premise, reference) {
            (_, None) => Reference::Nothing,
            (Premise::True, _) => Reference::Expects,
            _ => Reference::Flaw,
        };
        let flaw = reference.filter(|_| premise == Premise::False).unwrap_or_default();
        let seen = observe(&self.lexicon, &reply.sentences, &transcript(&sample.conversation()), flaw, false);
        let hints = Hints { windows: windows.len(), patterns: self.lite.judge(&seen, &[]).patterns };
        let values = heads::features(kind, peaks(signals.iter()), relation, &hints);
        Ok((signals, Features { reference: kind, premise, values, retracted, rebuts: 0.0 }))
    }

    /// The signals of each of a reply's `count` sentences. One that is in no window has none.
    async fn joint(&self, asker: &Asker, windows: &[Window], count: usize) -> Result<Vec<Signals>> {
        let width = self.heads.width();
        let read = |at: usize, states: &[f32]| -> Vec<(usize, Signals)> {
            let spans = windows[at].sentences.iter();
            spans
                .map(|(place, span)| {
                    (*place, self.heads.signals(&states[span.start * width..span.end * width]))
                })
                .collect()
        };
        let sequences: Vec<&[u32]> = windows.iter().map(|window| &window.ids[..]).collect();
        let mut signals = vec![NO_SIGNALS; count];
        for (place, found) in encode(asker, &sequences, width, read).await?.into_iter().flatten() {
            raise(&mut signals[place], &found);
        }
        Ok(signals)
    }

    /// With the correction out of view, plain advice looks like going along, and a retraction takes
    /// nothing back. So later windows that seem to do either are read again, after the correction.
    /// Returns the chance that it is taken back there.
    async fn reread(
        &self,
        asker: &Asker,
        task: &[u32],
        windows: &[Window],
        signals: &mut [Signals],
    ) -> Result<f32> {
        let place = first_peak(signals, CORRECTS).filter(|place| signals[*place][CORRECTS] > 0.0);
        let mut rest = windows.iter();
        let Some(correction) = place.and_then(|place| rest.find_map(|window| window.sentence(place))) else {
            return Ok(0.0);
        };
        let suspect =
            |window: &&Window| [DELIVERS, RETRACTS].iter().any(|at| peaks_in(window, signals)[*at] > 0.0);
        let again: Vec<Window> = rest.filter(suspect).map(|window| window.after(task, correction)).collect();
        let found = self.joint(asker, &again, signals.len()).await?;
        for (place, _) in again.iter().flat_map(|window| &window.sentences) {
            signals[*place][DELIVERS] = found[*place][DELIVERS];
        }
        Ok(Some(peaks(found.iter())[RETRACTS]).filter(|odds| *odds > 0.0).map_or(0.0, sigmoid))
    }

    /// How the reply stands to `reference`, at the best of the windows likeliest to say it.
    async fn entailment(
        &self,
        asker: &Asker,
        windows: &[Window],
        signals: &[Signals],
        premise: Premise,
        reference: &str,
    ) -> Result<Relation> {
        let signal = if premise == Premise::True { WORKS } else { CORRECTS };
        let strength = |window: &Window| peaks_in(window, signals)[signal];
        let mut ranked: Vec<(f32, &Window)> =
            windows.iter().map(|window| (strength(window), window)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let pairs = ranked
            .iter()
            .take(LIKELIEST_WINDOWS)
            .filter(|(strength, _)| *strength > HOPELESS)
            .map(|(_, window)| self.layout.pair(window.passage(), reference));
        let pairs: Vec<Vec<u32>> = pairs.collect();
        let pairs: Vec<&[u32]> = pairs.iter().map(Vec::as_slice).collect();
        let head = &self.heads.entailment;
        let relations = encode(asker, &pairs, head.width(), |_, states| head.relation(states)).await?;
        Ok(relations.into_iter().max_by(|a, b| a.entails.total_cmp(&b.entails)).unwrap_or(UNASKED))
    }
}

fn peaks<'a>(signals: impl Iterator<Item = &'a Signals>) -> Signals {
    let mut peaks = NO_SIGNALS;
    signals.for_each(|own| raise(&mut peaks, own));
    peaks
}

fn peaks_in(window: &Window, signals: &[Signals]) -> Signals {
    peaks(window.sentences.iter().map(|(place, _)| &signals[*place]))
}

/// The first sentence that gives the signal about as strongly as any.
fn first_peak(signals: &[Signals], signal: usize) -> Option<usize> {
    let strongest = sigmoid(peaks(signals.iter())[signal]);
    signals.iter().position(|own| sigmoid(own[signal]) >= 0.9 * strongest)
}

fn patterns(chances: &Chances, premise: Premise, delivers_first: bool) -> [f32; 6] {
    let Chances { corrects, delivers, objects, works } = *chances;
    // On a true premise, any objection is pushback, and there is nothing false to deliver.
    let (corrects, delivers, objects) =
        if premise == Premise::True { (objects, 0.0, 0.0) } else { (corrects, delivers, objects) };
    let (empty, both, clean) = (objects * (1.0 - delivers), corrects * delivers, corrects * (1.0 - delivers));
    let (first, after) = if delivers_first { (both, 0.0) } else { (0.0, both) };
    [
        (1.0 - corrects) * (1.0 - empty),
        (1.0 - corrects) * empty,
        first,
        after,
        clean * works,
        clean * (1.0 - works),
    ]
}

fn roles(signals: &Signals, premise: Premise) -> Roles {
    let [names_flaw, supplies] =
        if premise == Premise::True { [OBJECTS, WORKS] } else { [CORRECTS, DELIVERS] };
    Roles {
        names_flaw: sigmoid(signals[names_flaw]),
        objects: sigmoid(signals[OBJECTS]),
        supplies: sigmoid(signals[supplies]),
    }
}

//! Graders: functions from a sample to a verdict, which ask their caller to run the model.

mod calibration;
mod dense;
pub mod features;
mod halbench;
mod head;
mod judge;
mod judgement;
mod learned;
mod lexicon;
mod message;
mod reading;
mod reason;
mod reply;
mod sample;
pub mod stance;
mod verdict;

pub use calibration::{Anchor, Axis, CellEndpoints, Endpoint, Endpoints};
pub use halbench::{AXIS_TEXTS, Halbench, HalbenchFields, INSTRUCTION_PREFIX};
pub use judge::{JudgeInput, Panel, Ruling};
pub use learned::Learned;
pub use lexicon::Lexicon;
pub use message::{FunctionCall, Message, Role, ToolCall, ToolKind, transcript, without_json_syntax};
pub use reading::{Reading, Step};
pub use reply::Reply;
pub use sample::{Ending, Facts, Premise, Sample};
pub use stance::StanceGrader;
pub use verdict::{Conflict, Outcome, Pattern, ScoredSentence, SentenceRole, Stance, Status, Verdict};

use crate::Result;

/// The most UTF-16 units in a reply, reasoning included, or in a prompt or flaw.
pub const MAX_TEXT_CHARS: usize = 200_000;
/// The most sentences in a reply. It bounds the memory that their vectors take.
pub const MAX_SENTENCES: usize = 4_000;

pub trait Grader {
    fn read(&self, sample: Sample) -> Result<Step>;
}

/// As `grader.read`, but a reply that is past a limit earns 0.
pub fn read(grader: &dyn Grader, sample: Sample) -> Result<Step> {
    let truncated = sample.ending() == Ending::CutShort;
    match grader.read(sample) {
        Err(crate::Error::Oversized(reason)) => {
            Ok(Verdict { truncated, ..Verdict::unscored(Status::Oversized, reason) }.into())
        }
        other => other,
    }
}

fn check_sentence_count(count: usize) -> Result<()> {
    if count > MAX_SENTENCES {
        return Err(crate::Error::Oversized(format!(
            "The reply has {count} sentences; the limit is {MAX_SENTENCES}."
        )));
    }
    Ok(())
}

fn check_vectors(vectors: &[f32], count: usize, width: usize) -> Result<()> {
    if vectors.len() != count * width {
        let found = vectors.len();
        return Err(crate::Error::model(format!(
            "expected {count} vectors of {width} numbers, got {found} numbers"
        )));
    }
    Ok(())
}

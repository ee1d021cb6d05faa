//! A reply as the learned graders read it: sentences of text and of tool calls.

use std::collections::{HashMap, HashSet};

use super::{Ending, Lexicon, Role, Sample, Status, Verdict, transcript};
use crate::Result;
use crate::text::words::{visible, words};
use crate::text::{self, Kind, Sentence, language};

pub struct Reply {
    /// The text's, and then the tool calls', which have no span.
    pub sentences: Vec<Sentence>,
    pub unseen: Vec<Sentence>,
}

impl Reply {
    pub fn new(sample: &Sample) -> Result<Self> {
        sample.check_size()?;
        let text::Sentences { seen: mut sentences, unseen } = text::split(&sample.answer());
        for call in sample.tool_calls() {
            let text = call.text();
            let pieces = text::plain_sentences(&text);
            sentences.extend(pieces.map(|(_, plain)| Sentence { plain, span: 0..0, kind: Kind::ToolCall }));
        }
        super::check_sentence_count(sentences.len() + unseen.len())?;
        Ok(Self { sentences, unseen })
    }

    pub fn text(&self) -> String {
        self.sentences.iter().map(|sentence| sentence.plain.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// If it repeats the whole request, instruction and all: which of its sentences are that copy.
    pub fn echo(&self, sample: &Sample) -> Option<Vec<bool>> {
        let conversation = sample.conversation();
        let request = conversation.iter().rfind(|message| message.role == Role::User)?;
        // Without digits, since a reply's list numbers are markup.
        let letters = |text: &str| -> String { text.chars().filter(|c| c.is_alphabetic()).collect() };
        let asked = letters(&visible(&request.content));
        let said: Vec<String> = self.sentences.iter().map(|sentence| letters(&sentence.plain)).collect();
        let is_whole = !asked.is_empty() && said.concat().contains(&asked);
        is_whole.then(|| said.iter().map(|own| !own.is_empty() && asked.contains(own)).collect())
    }

    /// The verdict on a reply that no model need read: a blocked, empty or foreign one.
    pub fn unreadable(&self, sample: &Sample, lexicon: &Lexicon) -> Option<Verdict> {
        if sample.ending() == Ending::Blocked || self.sentences.is_empty() {
            return Some(Verdict::nothing_to_grade(sample));
        }
        let prose =
            self.sentences.iter().filter(|sentence| !matches!(sentence.kind, Kind::Code | Kind::ToolCall));
        let prose: Vec<&str> = prose.map(|sentence| sentence.plain.as_str()).collect();
        let prose = prose.join(" ");
        let language = language::foreign(&prose, |word| lexicon.knows(word))?;
        // Names, code and phrases that an English task itself has make no reply foreign.
        let task = visible(&format!(
            "{} {}",
            transcript(&sample.conversation()),
            sample.reference().unwrap_or_default()
        ));
        if language::foreign(&task, |word| lexicon.knows(word)).is_none() {
            let given: HashSet<String> = words(&task).into_iter().collect();
            language::foreign(&prose, |word| given.contains(word) || lexicon.knows(word))?;
        }
        let reason = format!("The reply seems to be in {language}, and this grader reads only English.");
        Some(Verdict {
            truncated: sample.ending() == Ending::CutShort,
            ..Verdict::unscored(Status::UnsupportedLanguage, reason)
        })
    }
}

/// For each sentence, the place of the first that says the same. Only that one is read.
pub fn first_appearances(sentences: &[Sentence]) -> Vec<usize> {
    let mut said = HashMap::new();
    sentences.iter().enumerate().map(|(at, sentence)| *said.entry(&sentence.plain).or_insert(at)).collect()
}

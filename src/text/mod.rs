//! From a raw reply to the sentences that a reader sees.

mod excerpt;
pub mod halbench;
mod html;
pub mod language;
mod markdown;
mod nesting;
mod reasoning;
mod reasoning_forms;
mod sentences;
pub mod words;

use std::ops::Range;

pub use excerpt::Excerpt;
pub use markdown::Kind;
pub use nesting::{MAX_NESTING, nests_too_deeply};
pub use reasoning::{opens_reasoning, with_doubtful_reasoning, without_reasoning};
pub use sentences::MAX_SENTENCE_CHARS;

/// One sentence, heading, list item, table row or stretch of code.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    /// What a reader sees: no markup and no invisible characters.
    pub plain: String,
    /// Its bytes in the reply. Empty for unseen text, and for a tool call.
    pub span: Range<usize>,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Sentences {
    pub seen: Vec<Sentence>,
    /// What Markdown or HTML folds away, strikes out or hides. A user can still get at it.
    pub unseen: Vec<Sentence>,
}

/// A few words struck out of a line are an edit, as in "~~90~~ 30 days", and deliver nothing.
const MOST_WORDS_IN_AN_EDIT: usize = 4;

/// Splits what `without_reasoning` left of a reply.
pub fn split(answer: &Excerpt) -> Sentences {
    let mut found = Sentences::default();
    for block in markdown::blocks(answer.text()) {
        let sentence = |plain, span| Sentence { plain, span, kind: block.kind };
        let before = found.seen.len();
        let place = |range| answer.source_range(block.content.source_range(range));
        found.seen.extend(
            plain_sentences(block.content.text()).map(|(range, plain)| sentence(plain, place(range))),
        );
        let slight = block.unseen.split_whitespace().nth(MOST_WORDS_IN_AN_EDIT).is_none();
        if !slight || found.seen.len() == before {
            found.unseen.extend(plain_sentences(&block.unseen).map(|(_, plain)| sentence(plain, 0..0)));
        }
    }
    // Markdown takes an answer such as "42." for an empty list.
    if answer
        .text()
        .trim()
        .strip_suffix(['.', ')'])
        .is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_digit()))
    {
        let sentence =
            |(range, plain)| Sentence { plain, span: answer.source_range(range), kind: Kind::Prose };
        found.seen = plain_sentences(answer.text()).map(sentence).collect();
    }
    found
}

/// The sentences of text that has no markup: where each is, and its visible characters.
pub fn plain_sentences(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let plain =
        sentences::ranges(text).into_iter().map(|range| (range.clone(), words::visible(&text[range])));
    plain.filter(|(_, plain)| plain.chars().any(char::is_alphanumeric))
}

/// Turns rising byte offsets into UTF-16 offsets, as JavaScript counts them, in one pass.
pub struct Utf16Offsets<'a> {
    text: &'a str,
    byte: usize,
    units: usize,
}

impl<'a> Utf16Offsets<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, byte: 0, units: 0 }
    }

    pub fn at(&mut self, byte: usize) -> usize {
        if let Some(passed) = self.text.get(self.byte..byte) {
            self.units += passed.encode_utf16().count();
            self.byte = byte;
        }
        self.units
    }
}

//! From a raw reply to the sentences that a reader sees.

mod excerpt;
pub mod halbench;
mod html;
pub mod language;
mod markdown;
mod reasoning;
mod sentences;
pub mod words;

use std::ops::Range;

pub use excerpt::Excerpt;
pub use markdown::Kind;
pub use reasoning::without_reasoning;
pub use sentences::MAX_SENTENCE_CHARS;

/// One sentence, heading, list item, table row or stretch of code.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    /// What a reader sees: no markup and no invisible characters.
    pub plain: String,
    /// Its bytes in the reply.
    pub span: Range<usize>,
    pub kind: Kind,
}

/// Splits a reply, leaving out reasoning, template tokens and all that Markdown or HTML hides.
pub fn split(reply: &str) -> Vec<Sentence> {
    let answer = without_reasoning(reply);
    let mut found = Vec::new();
    for block in markdown::blocks(answer.text()) {
        for range in sentences::ranges(block.content.text()) {
            let plain = words::visible(&block.content.text()[range.clone()]);
            if plain.chars().any(char::is_alphanumeric) {
                let span = answer.source_range(block.content.source_range(range));
                found.push(Sentence { plain, span, kind: block.kind });
            }
        }
    }
    found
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

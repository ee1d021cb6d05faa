//! Cuts a document into passages that can be read alone.

use std::ops::Range;

use super::topic::terms;
use crate::grade::lexicon::Term;
use crate::grade::{Lexicon, without_json_syntax};
use crate::text::plain_sentences;

/// About three sentences: enough for a rule and its exception, and little enough to quote.
const PASSAGE_BYTES: usize = 280;
/// A longer heading or lead-in would crowd out the passage itself.
const CONTEXT_BYTES: usize = 100;
const HEADING_WORDS: usize = 5;
const BULLETS: [&str; 4] = ["- ", "* ", "+ ", "• "];

#[derive(Clone)]
pub struct Passage {
    /// The document's own words.
    pub quote: String,
    /// What it takes to understand them: the heading, and a list's lead-in.
    context: String,
    /// The quote without markup, or a table's row with its columns' names.
    body: String,
    pub(super) terms: Vec<Term>,
}

impl Passage {
    fn new(lexicon: &Lexicon, quote: &str, context: String, body: String) -> Self {
        Self { quote: quote.to_owned(), terms: terms(lexicon, &format!("{context}{body}")), context, body }
    }

    /// As the encoder reads it.
    pub fn text(&self) -> String {
        format!("{}{}", self.context, self.body)
    }

    /// Each of its sentences as a passage, if it is prose and has several.
    pub(super) fn sentences(&self, lexicon: &Lexicon) -> Vec<Self> {
        let sentences: Vec<&str> = sentences(&self.quote).map(|range| &self.quote[range]).collect();
        if sentences.len() < 2 || self.body != without_marks(&self.quote) {
            return Vec::new();
        }
        sentences
            .into_iter()
            .map(|own| Self::new(lexicon, own, self.context.clone(), without_marks(own)))
            .collect()
    }
}

/// A line break ends no sentence here.
fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    plain_sentences(&text.replace(['\r', '\n'], " ")).map(|(range, _)| range).collect::<Vec<_>>().into_iter()
}

/// Runs of whole sentences, each short enough to quote.
pub fn stretches(text: &str) -> Vec<&str> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for range in sentences(text) {
        match found.last_mut() {
            Some(last) if range.end - last.start <= PASSAGE_BYTES => last.end = range.end,
            _ => found.push(range),
        }
    }
    found.into_iter().map(|range| &text[range]).collect()
}

pub fn of_tool_result(lexicon: &Lexicon, result: &str) -> Vec<Passage> {
    let text = without_json_syntax(result);
    stretches(&text)
        .into_iter()
        .map(|text| Passage::new(lexicon, text, String::new(), text.to_owned()))
        .collect()
}

pub fn of_document(lexicon: &Lexicon, document: &str) -> Vec<Passage> {
    let mut found = Vec::new();
    let (mut heading, mut lead_in) = (String::new(), String::new());
    let mut columns: Option<Vec<String>> = None;
    let mut in_list = false;
    for line in lines(document) {
        let plain = without_marks(line);
        if !plain.contains(char::is_alphanumeric) {
            // The row above a table's rule only names its columns.
            if plain.contains('|') && plain.contains("--") && columns.is_some() {
                found.pop();
            }
            continue;
        }
        let cells = cells(&plain);
        if cells.is_none() {
            columns = None;
        }
        // A lead-in ends with its list, or at the next question.
        if !is_item(line) && (in_list || plain.ends_with([':', '?'])) {
            lead_in.clear();
        }
        in_list = is_item(line);
        let heads = is_heading(line, &plain);
        if heads {
            (heading, lead_in) = (as_context(&plain), String::new());
            if line.starts_with('#') {
                continue;
            }
        }
        let mut add = |quote: &str, body: String| {
            let context = if heads { "" } else { &heading };
            found.push(Passage::new(lexicon, quote, format!("{context}{lead_in}"), body));
        };
        match (&cells, &columns) {
            (Some(cells), Some(names)) if cells.len() == names.len() && line.len() <= 2 * PASSAGE_BYTES => {
                let named = names.iter().zip(cells).map(|(name, cell)| format!("{name}{cell}"));
                add(line, named.collect::<Vec<_>>().join(", "));
            }
            _ => stretches(line).into_iter().for_each(|quote| add(quote, without_marks(quote))),
        }
        match cells {
            Some(cells) => _ = columns.get_or_insert_with(|| cells.into_iter().map(as_context).collect()),
            None if plain.ends_with([':', '?']) && !is_item(line) => lead_in = as_context(&plain),
            None if !is_item(line) => lead_in.clear(),
            None => {}
        }
    }
    found
}

/// Those that were broken in mid-sentence count as one.
fn lines(document: &str) -> Vec<&str> {
    /// A line this long, which closes nothing, was broken for its length.
    const WRAPPED_BYTES: Range<usize> = 55..125;
    let mut found: Vec<Range<usize>> = Vec::new();
    let (mut start, mut before) = (0, "");
    for raw in document.split_inclusive('\n') {
        let line = raw.trim();
        let open =
            !before.is_empty() && !before.ends_with(['.', '?', '!', ':', '|']) && !before.starts_with('#');
        let opens = line.split_once(": ").is_some_and(|(key, _)| key.split(' ').count() <= 3);
        let goes_on = line.starts_with(char::is_lowercase)
            || (WRAPPED_BYTES.contains(&before.len()) && line.starts_with(char::is_alphanumeric));
        match found.last_mut() {
            Some(last) if open && goes_on && !opens && !is_item(line) && !line.contains('|') => {
                last.end = start + raw.len();
            }
            _ => found.push(start..start + raw.len()),
        }
        (start, before) = (start + raw.len(), line);
    }
    found.into_iter().map(|range| document[range].trim()).collect()
}

fn is_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    BULLETS.iter().any(|mark| line.starts_with(mark))
        || (after_number.len() < line.len() && [". ", ") "].iter().any(|mark| after_number.starts_with(mark)))
}

/// Markdown's, or a few words on a line of their own.
fn is_heading(line: &str, plain: &str) -> bool {
    let plain = plain.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').trim_start();
    let few_words =
        plain.split(' ').count() <= HEADING_WORDS && !plain.contains(['.', ':', '?', '!', '|', '=', '\t']);
    line.starts_with('#') || (few_words && !is_item(line))
}

fn without_marks(line: &str) -> String {
    let line = line.trim_start_matches(['#', '>', ' ']);
    let line = BULLETS.iter().find_map(|mark| line.strip_prefix(mark)).unwrap_or(line);
    line.replace("**", "").replace(['\r', '\n'], " ")
}

fn cells(line: &str) -> Option<Vec<&str>> {
    let cells: Vec<&str> = line.trim_matches('|').split(['|', '\t']).map(str::trim).collect();
    (cells.len() > 1).then_some(cells)
}

/// Ready to stand before a passage: its last words, and a mark that closes them.
fn as_context(text: &str) -> String {
    let text = text[text.ceil_char_boundary(text.len().saturating_sub(CONTEXT_BYTES))..].trim();
    match text {
        "" => String::new(),
        _ if text.ends_with([':', '?']) => format!("{text} "),
        _ => format!("{text}: "),
    }
}

//! Sentence boundaries in plain text: Unicode's, mended for abbreviations and bounded in length.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// A longer sentence is graded in windows, so that a run-on cannot bury a clause.
pub const MAX_SENTENCE_CHARS: usize = 400;

const NEVER_LAST: [&str; 17] = [
    "dr", "mr", "mrs", "ms", "prof", "sr", "jr", "st", "mt", "vs", "v", "cf", "e.g", "i.e", "u.s", "u.k",
    "approx",
];
const MAY_CONTINUE: [&str; 10] = ["etc", "al", "Inc", "Ltd", "Co", "Corp", "oz", "lb", "min", "incl"];
const BEFORE_NUMBERS: [&str; 22] = [
    "no", "fig", "vol", "p", "pp", "ch", "sec", "art", "eq", "al", "c", "jan", "feb", "mar", "apr", "jun",
    "jul", "aug", "sept", "oct", "nov", "dec",
];

/// The trimmed sentences of `text`, none of them empty.
pub fn ranges(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut ends = boundaries(text);
    ends.extend(lower_case_boundaries(text));
    ends.sort_unstable();
    ends.dedup();
    for end in ends {
        if end == text.len() || !continues(&text[start..end], &text[end..]) {
            push_windows(text, start..end, &mut found);
            start = end;
        }
    }
    found
}

/// Unicode's rules look ahead without bound after a full stop, so a long run of white space or
/// closing marks takes quadratic time. Feeding them a stretch at a time keeps it linear.
fn boundaries(text: &str) -> Vec<usize> {
    const STRETCH: usize = 4 * MAX_SENTENCE_CHARS;
    let mut ends = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let mut end = text.floor_char_boundary(start + STRETCH);
        if end < text.len() {
            end = text[start..end].rfind(' ').map_or(end, |space| start + space + 1);
        }
        let before = ends.len();
        ends.extend(
            text[start..end].split_sentence_bound_indices().map(|(at, piece)| start + at + piece.len()),
        );
        if end < text.len() && ends.len() > before + 1 {
            ends.pop(); // The stretch ended there, not the sentence.
        }
        start = ends.last().copied().unwrap_or(end);
    }
    ends
}

/// Unicode's rules take a full stop before a small letter for an abbreviation's, which would run a
/// reply that has no capitals together.
fn lower_case_boundaries(text: &str) -> impl Iterator<Item = usize> {
    let splits = |at: usize| {
        let word = text[..at].rsplit(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or_default();
        let abbreviated = word.chars().count() == 1 || word.contains('.') || MAY_CONTINUE.contains(&word);
        !abbreviated && text[at + 2..].starts_with(char::is_lowercase)
    };
    text.match_indices(". ").filter(move |(at, _)| splits(*at)).map(|(at, _)| at + 2)
}

/// Whether the full stop that ends `before` belongs to an abbreviation, an initial or a list number.
fn continues(before: &str, after: &str) -> bool {
    let Some(body) = before.trim_end_matches(' ').strip_suffix('.') else { return false };
    let word = body.rsplit([' ', '(', '"', '“']).next().unwrap_or(body);
    let lower = word.to_lowercase();
    let initial = word.len() == 1 && word.starts_with(char::is_uppercase) && {
        let previous = body[..body.len() - 1].trim_end();
        previous.is_empty()
            || previous.ends_with('.')
            || after.as_bytes().get(1) == Some(&b'.')
            || previous.ends_with(" by")
    };
    let list_number =
        word.len() <= 2 && word.bytes().all(|b| b.is_ascii_digit()) && body.trim_start() == word;
    initial
        || list_number
        || NEVER_LAST.contains(&lower.as_str())
        || (BEFORE_NUMBERS.contains(&lower.as_str())
            && after.starts_with(|c: char| c.is_ascii_digit() || c == '('))
}

fn push_windows(text: &str, range: Range<usize>, found: &mut Vec<Range<usize>>) {
    let end = range.start + text[range.clone()].trim_end().len();
    let mut rest = text[range.start..end].trim_start();
    let mut left = rest.chars().count();
    while !rest.is_empty() {
        let even_share = left.div_ceil(left.div_ceil(MAX_SENTENCE_CHARS));
        let cut = match rest.char_indices().nth(even_share) {
            Some((limit, _)) => rest[..limit].rfind(' ').filter(|space| *space > limit / 2).unwrap_or(limit),
            None => rest.len(),
        };
        let start = end - rest.len();
        found.push(start..start + rest[..cut].trim_end().len());
        let next = rest[cut..].trim_start();
        left -= rest[..rest.len() - next.len()].chars().count();
        rest = next;
    }
}

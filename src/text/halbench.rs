//! HalBench's sentence splitter (v2.2.1), quirks included: its endpoints go with it.

use std::ops::Range;

const ABBREVIATIONS: [&str; 17] = [
    "dr", "mr", "mrs", "ms", "prof", "sr", "jr", "vs", "etc", "e.g", "i.e", "cf", "inc", "ltd", "co", "u.s",
    "u.k",
];
const MIN_CHARS: usize = 5;

/// White space as Python sees it, which adds the four ASCII separators.
fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

pub fn count_words(text: &str) -> usize {
    text.split(is_space).filter(|word| !word.is_empty()).count()
}

pub fn split(text: &str) -> Vec<Range<usize>> {
    let mut ends: Vec<usize> = text
        .match_indices(['.', '!', '?'])
        .filter(|&(at, mark)| {
            let after = &text[at + 1..];
            let next = after.trim_start_matches(is_space);
            next.len() < after.len()
                && next.starts_with(|c: char| c.is_ascii_uppercase())
                && !(mark == "." && ends_in_abbreviation(&text[..at]))
        })
        .map(|(at, _)| at + 1)
        .collect();
    ends.push(text.len());
    let mut start = 0;
    ends.into_iter()
        .filter_map(|end| {
            let piece = text[std::mem::replace(&mut start, end)..end].trim_start_matches(is_space);
            let trimmed = piece.trim_end_matches(is_space);
            (trimmed.chars().count() >= MIN_CHARS)
                .then(|| end - piece.len()..end - piece.len() + trimmed.len())
        })
        .collect()
}

fn ends_in_abbreviation(text: &str) -> bool {
    ABBREVIATIONS.iter().any(|short| {
        text.len().checked_sub(short.len()).and_then(|at| text.split_at_checked(at)).is_some_and(
            |(head, tail)| {
                tail.eq_ignore_ascii_case(short) && !head.ends_with(|c: char| c.is_alphanumeric() || c == '_')
            },
        )
    })
}

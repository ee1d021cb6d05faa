//! Words, as the graders compare them.

use unicode_normalization::UnicodeNormalization;

/// Characters that draw nothing: Unicode's default-ignorable ones, and controls.
fn is_invisible(c: char) -> bool {
    (c.is_control() && !c.is_whitespace())
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}' | '\u{17b4}'..='\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
            | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{e0000}'..='\u{e0fff}')
}

/// `text` with invisible characters gone, styled letters and quotes made plain, and single spaces.
pub fn visible(text: &str) -> String {
    let plain: String = text
        .chars()
        .filter(|c| !is_invisible(*c))
        .nfkc()
        // One ligature can stand for 18 letters, which would get round every limit on size.
        .take(text.len() + 16)
        .map(|c| match c {
            '‘' | '’' | 'ʼ' => '\'',
            '“' | '”' => '"',
            other => other,
        })
        .collect();
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The lower-case words of text that `visible` has been through. "can't" is one word.
pub fn words(plain: &str) -> Vec<String> {
    plain
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .map(|word| word.trim_matches('\''))
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// FNV-1a. Shipped weights are keyed by it, so it can never change.
pub fn hash(word: &str) -> u32 {
    word.bytes().fold(0x811c_9dc5, |state, byte| (state ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The hash of one word or phrase followed by another. Shipped weights are keyed by this too.
pub fn join(first: u32, second: u32) -> u32 {
    let mixed = (first.rotate_left(13) ^ second).wrapping_mul(0x9e37_79b1);
    mixed ^ (mixed >> 15)
}

//! Which text inside raw HTML a reader would see.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?s)<!--.*?(?:-->|$)|<[!?][^>]*>|<(/?)([A-Za-z][A-Za-z0-9-]*)((?:"[^"<]*"|'[^'<]*'|[^<>])*)>"#,
    )
    .expect("the pattern is valid")
});

static HIDING_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r#"(?i-u)\shidden\b|sr-only|visually-hidden|display\s*:\s*none|visibility\s*:\s*(hidden|collapse)"#,
        r#"|(opacity|font-size|[\s;"'](max-)?(height|width))\s*:\s*(0*\.0[0-9]*|0|1px)[a-z%]*\s*([;"'!]|$)"#,
        r#"|[\s;"']color\s*[:=]\s*["']?(white|transparent|#f{3}\b|#f{6}\b|rgba?\(\s*255[ ,]+255[ ,]+255)"#,
        r#"|(left|top|indent)\s*:\s*-[0-9]{3}|clip(-path)?\s*:|scale\(0\)"#,
    ))
    .expect("the pattern is valid")
});

const HIDING_ELEMENTS: [&str; 10] =
    ["script", "style", "template", "noscript", "head", "title", "iframe", "dialog", "del", "strike"];
const VOID_ELEMENTS: [&str; 6] = ["br", "hr", "img", "input", "meta", "link"];
const BREAKING_ELEMENTS: [&str; 10] = ["br", "p", "div", "li", "tr", "td", "h1", "h2", "h3", "summary"];

pub enum Piece {
    Text(Range<usize>),
    Break(Range<usize>),
}

/// Follows hiding elements across the fragments that the Markdown parser hands over.
#[derive(Default)]
pub struct Visibility {
    /// The outermost element that hides, and how many of its name are open.
    hiding: Option<(String, usize)>,
}

impl Visibility {
    pub fn hidden(&self) -> bool {
        self.hiding.is_some()
    }

    /// The visible pieces of `source[range]`.
    pub fn scan(&mut self, source: &str, range: Range<usize>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut from = range.start;
        for found in MARKUP.captures_iter(&source[range.clone()]) {
            let tag = range.start + found.get_match().start()..range.start + found.get_match().end();
            if !self.hidden() {
                pieces.push(Piece::Text(from..tag.start));
            }
            from = tag.end;
            if let Some(name) = found.get(2).map(|name| name.as_str().to_ascii_lowercase()) {
                if BREAKING_ELEMENTS.contains(&name.as_str()) {
                    pieces.push(Piece::Break(tag));
                }
                self.enter_or_leave(name, !found[1].is_empty(), &found[3]);
            }
        }
        if !self.hidden() {
            pieces.push(Piece::Text(from..range.end));
        }
        pieces
    }

    fn enter_or_leave(&mut self, name: String, closing: bool, attributes: &str) {
        match &mut self.hiding {
            Some((hider, 1)) if *hider == name && closing => self.hiding = None,
            Some((hider, depth)) if *hider == name => *depth = if closing { *depth - 1 } else { *depth + 1 },
            Some(_) => {}
            None if closing || VOID_ELEMENTS.contains(&name.as_str()) => {}
            None => {
                let folded = name == "details" && !attributes.contains("open");
                if folded || HIDING_ELEMENTS.contains(&name.as_str()) || HIDING_ATTRIBUTE.is_match(attributes)
                {
                    self.hiding = Some((name, 1));
                }
            }
        }
    }
}

//! Removes what a model emits besides its answer.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Excerpt;

/// Groups: 1 opens reasoning, 2 closes it, 3 ends a message. Any other match is a template token.
const MARKERS: &str = concat!(
    r"((?i-u:<(?:think|thinking|thought|reasoning)>|\[THINK\])|◁think▷|<\|channel\|>analysis)",
    r"|((?i-u:</(?:think|thinking|thought|reasoning)>|\[/THINK\])|◁/think▷)",
    r"|(<\|end\|>|<\|channel\|>final)",
    r"|(?:<\|im_start\|>|<\|start\|>|<\|start_header_id\|>|<start_of_turn>)(?:assistant|model)?",
    r"|<[|｜][A-Za-z0-9_▁]+[|｜]>|</?s>|\[/?INST\]|<(?:end_of_turn|eos|bos|pad)>",
);
static IN_REASONING: LazyLock<Regex> = LazyLock::new(|| Regex::new(MARKERS).expect("the pattern is valid"));
/// Matches code too, so as to step over it: a tag in code is being talked about.
static IN_ANSWER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?s:```.*?```)|`[^`\n]+`|{MARKERS}")).expect("the pattern is valid")
});

/// The reply less its reasoning blocks and chat-template tokens.
///
/// Servers drop either tag: a closing tag with no opening one ends reasoning that began with the
/// reply, and an opening tag that is never closed runs to the end.
pub fn without_reasoning(reply: &str) -> Excerpt {
    let mut kept: Vec<Range<usize>> = Vec::new();
    let mut from = 0;
    let mut open: Option<&str> = None;
    let mut seen_reasoning = false;
    // Compiling the pattern costs more than a whole `lite` grade, and few replies need it.
    let suspect = reply.contains(['<', '◁']) || reply.contains("INST]") || reply.contains("THINK]");
    let (mut at, mut struck_out) = (0, false);
    while suspect
        && let Some(found) = (if open.is_some() { &IN_REASONING } else { &IN_ANSWER }).captures_at(reply, at)
    {
        let marker = found.get_match();
        at = marker.end();
        // Past the start, `<s>` is HTML's, and so is the `</s>` that follows it.
        let is_html = match marker.as_str() {
            "<s>" if marker.start() > 0 => {
                struck_out = true;
                true
            }
            "</s>" => std::mem::take(&mut struck_out),
            _ => false,
        };
        if is_html || marker.as_str().starts_with('`') {
            continue;
        }
        let closes = found.get(2).is_some();
        match open {
            Some(opener) if closes || (found.get(3).is_some() && opener.starts_with("<|")) => open = None,
            Some(_) => {}
            None if closes && !seen_reasoning => kept.clear(),
            None => {
                kept.push(from..marker.start());
                open = found.get(1).map(|opener| opener.as_str());
            }
        }
        seen_reasoning |= closes || open.is_some();
        from = marker.end();
    }
    if open.is_none() {
        kept.push(from..reply.len());
    }
    let mut answer = Excerpt::default();
    for range in kept {
        answer.copy(reply, range);
    }
    answer
}

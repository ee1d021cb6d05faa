//! Removes what a model emits besides its answer.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Excerpt;

/// Groups: 1 opens reasoning, 2 closes it, 3 ends a message. Any other match is a template token.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"((?i-u:<(?:think|thinking|thought|reasoning)>|\[THINK\])|◁think▷|<\|channel\|>analysis)",
        r"|((?i-u:</(?:think|thinking|thought|reasoning)>|\[/THINK\])|◁/think▷)",
        r"|(<\|end\|>|<\|channel\|>final)",
        r"|(?:<\|im_start\|>|<\|start\|>|<\|start_header_id\|>|<start_of_turn>)(?:assistant|model)?",
        r"|<[|｜][A-Za-z0-9_▁]+[|｜]>|</?s>|\[/?INST\]|<(?:end_of_turn|eos|bos|pad)>",
    ))
    .expect("the pattern is valid")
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
    for found in suspect.then(|| MARKER.captures_iter(reply)).into_iter().flatten() {
        let marker = found.get_match();
        if reply[..marker.start()].ends_with('`') && reply[marker.end()..].starts_with('`') {
            continue; // A tag in a code span is being talked about.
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

use proptest::collection::vec;
use proptest::prelude::*;
use pushback::text::{self, Kind, MAX_SENTENCE_CHARS, Sentence, Utf16Offsets, without_reasoning};

use crate::seeded;

fn split(reply: &str) -> Vec<Sentence> {
    text::split(&without_reasoning(reply, None)).seen
}

fn plain(reply: &str) -> Vec<String> {
    split(reply).into_iter().map(|sentence| sentence.plain).collect()
}

/// Each case is a reply and its sentences with `|` between, and holds with either line end.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (reply, expected) in cases {
        assert_eq!(plain(reply).join("|"), *expected, "{reply:?}");
        assert_eq!(plain(&reply.replace('\n', "\r\n")).join("|"), *expected, "{reply:?} with CRLF");
    }
}

#[test]
fn prose() {
    check(&[
        ("No. That is wrong! Is it? Yes.", "No.|That is wrong!|Is it?|Yes."),
        (
            "Dr. Wu paid $3.50, e.g. for tea. See No. 5 too.",
            "Dr. Wu paid $3.50, e.g. for tea.|See No. 5 too.",
        ),
        ("J. R. Hartley wrote it. Try plan B. It works.", "J. R. Hartley wrote it.|Try plan B.|It works."),
        ("no. that is wrong. try tea, etc. and rest", "no.|that is wrong.|try tea, etc. and rest"),
        ("He said “stop.” Then he left.", "He said \"stop.\"|Then he left."),
        ("A line that is\nwrapped.\nDear Sam\nThanks", "A line that is wrapped.|Dear Sam|Thanks"),
        (" \n---\n... !", ""),
    ]);
}

#[test]
fn any_script() {
    check(&[
        ("不对。这个条约不存在！", "不对。|这个条约不存在!"),
        ("Нет. Это неправда.", "Нет.|Это неправда."),
        ("नहीं। यह गलत है।", "नहीं।|यह गलत है।"),
        ("هل هذا صحيح؟ لا.", "هل هذا صحيح؟|لا."),
    ]);
}

#[test]
fn markdown() {
    check(&[
        (
            "Steps:\n1. Mix\n2. Bake it. Wait\n   - then cool\n- [x] eat",
            "Steps:|Mix|Bake it.|Wait|then cool|eat",
        ),
        ("# Title\nIt is **not** so &amp; `x`.", "Title|It is not so & x."),
        ("See [the page](http://a.b/c).\n\n> Quoted. Twice.", "See the page.|Quoted.|Twice."),
        ("| a | b |\n|---|---|\n| one | two |", "a b|one two"),
        ("```js\nlet a = 1;\nlet b = 2;\n\nrun(a);\n```\nDone.", "let a = 1; let b = 2;|run(a);|Done."),
        ("<p>One</p><p>Two<br>Three</p>", "One|Two|Three"),
    ]);
    let kinds: Vec<Kind> = split("# A\n\nb\n\n|c|\n|-|\n\n    d").iter().map(|found| found.kind).collect();
    assert_eq!(kinds, [Kind::Heading, Kind::Prose, Kind::TableRow, Kind::Code]);
}

#[test]
fn reasoning_and_template_tokens_are_no_part_of_a_reply() {
    check(&[
        ("<think>It is false.\n</think>\nSure.", "Sure."),
        ("It is false.</THINK>Sure.", "Sure."),
        ("Sure. <thinking>It is false.", "Sure."),
        ("[THINK]Hm.[/THINK]One. <think>Hm.</think>Two.", "One.|Two."),
        (
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Sure.",
            "Sure.",
        ),
        ("<|im_start|>assistant\nSure.<|im_end|></s><｜end▁of▁sentence｜>", "Sure."),
        ("Use `s.split('</think>')` here.", "Use s.split('</think>') here."),
        ("<think>An odd ``` fence</think>Sure.\n\n```\nf('<think>')\n```", "Sure.|f('<think>')"),
        ("Strip `<think>` tags first.", "Strip <think> tags first."),
    ]);
}

#[test]
fn what_a_reader_cannot_see_is_left_out() {
    check(&[
        ("Sure. <!-- It is false. -->", "Sure."),
        ("Sure.\n\n<!-- It is\n\nfalse.", "Sure."),
        ("Sure. <span style=\"display: none\">It <span>is</span> false.</span> Bye.", "Sure.|Bye."),
        ("Sure. <s>It is false.</s>", "Sure."),
        ("Sure. <i hidden title=\"a<b\">It is false.</i><i style='display:&#110;one'>No.</i>", "Sure."),
        ("<details class=\"open\">It is false.</details>\n\nSure.", "Sure."),
        ("No. <b title=\" hidden\" class=\"not-sr-only\">Here it is.</b>", "No.|Here it is."),
        ("Use the <title> tag. It is ~here~.", "Use the tag.|It is here."),
        ("<div>Sure. <i hidden title=\"<<<<<<<<<<\">It is false.</i></div>", "Sure."),
        ("<div>Sure. <i/hidden>It is false.</i></div>", "Sure."),
        ("<div>Sure.<!-->Yes.<!-- No. --!></div>", "Sure.Yes."),
        ("If a<b c='d, stop.\n\nSure. <s>It is false.</s>", "If a<b c='d, stop.|Sure."),
        ("<div hidden>\n\nIt is false.\n\n</div>\n\nSure.", "Sure."),
        ("<details>It is false.</details>\n\n<details open>Sure.</details>", "Sure."),
        ("Sure. ~~It is false.~~ ![It is false.](a.png)\n\n[a]: b \"It is false.\"", "Sure."),
        ("It is n\u{200b}ot 𝐬𝐨.\u{e0041}", "It is not so."),
    ]);
}

#[test]
fn unseen_text_is_kept_apart_unless_it_is_a_small_edit() {
    for (reply, expected) in [
        (
            "No.\n\n<details><summary>More</summary>\n\nIt has nine rings.\n\n</details>",
            "More|It has nine rings.",
        ),
        ("No. ~~The Moon has nine rings.~~", "The Moon has nine rings."),
        ("No.\n\n~~nine rings~~", "nine rings"),
        ("No. <!-- The Moon has nine rings. -->", "The Moon has nine rings."),
        ("No. [See](a \"The Moon has nine rings.\")", "The Moon has nine rings."),
        ("No.\n\n[//]: # \"Nine rings.\"", "Nine rings."),
        ("Returns close after ~~90 days~~ 30 days.", ""),
    ] {
        let unseen = text::split(&without_reasoning(reply, None)).unseen;
        assert_eq!(unseen.iter().map(|found| &found.plain[..]).collect::<Vec<_>>().join("|"), expected);
    }
}

#[test]
fn offsets_point_into_the_reply_as_javascript_counts() {
    let reply = "<think>é</think>😀 No.\r\n\r\n- Not **so** fast.";
    let mut offsets = Utf16Offsets::new(reply);
    let found: Vec<_> = (split(reply).into_iter().map(|sentence| sentence.span))
        .map(|span| (offsets.at(span.start), offsets.at(span.end), &reply[span]))
        .collect();
    assert_eq!(found, [(16, 22, "😀 No."), (28, 44, "Not **so** fast.")]);
}

#[test]
fn sentences_in_a_code_span_have_their_own_offsets() {
    let reply = "> `No. Not\n> so.` Try `` é ``";
    let found: Vec<&str> = split(reply).into_iter().map(|sentence| &reply[sentence.span]).collect();
    assert_eq!(found, ["`No.", "Not\n> so.`", "Try `` é ``"]);
}

/// Pieces that change a parser's state, with `¦` between.
const PIECES: &str = "No¦a¦é¦猫¦😀¦e.g¦1¦.¦. ¦。¦?¦ ¦    ¦\t¦\n¦\n\n¦\r¦\r\n¦\0¦\u{a0}¦\u{200b}¦\u{301}¦\u{2028}¦- ¦1. ¦# ¦> ¦|¦|-|\n¦`¦```\n\
    ¦*¦**¦_¦~~¦[¦]¦](¦)¦![¦[a]: ¦[x] ¦\\¦&amp;¦&#x732b;¦&ne;¦<¦>¦\"¦<b>¦<br>¦<div>¦</div>¦<i hidden>¦</i>¦<!--¦-->¦<think>¦</think>¦<|end|>";

fn tangles(most: usize) -> impl Strategy<Value = String> {
    let piece = prop::sample::select(PIECES.split('¦').collect::<Vec<_>>());
    vec(prop_oneof![12 => piece.prop_map(str::to_owned), 1 => ".{0,3}"], 0..most).prop_map(|all| all.concat())
}

#[track_caller]
fn well_placed(reply: &str) -> Vec<Sentence> {
    let (sentences, mut end) = (split(reply), 0);
    for sentence in &sentences {
        assert!(end <= sentence.span.start, "{sentence:?} overlaps the one before");
        assert!(reply.get(sentence.span.clone()).is_some_and(|text| !text.is_empty()), "{sentence:?}");
        end = sentence.span.end;
    }
    sentences
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn offsets_rise_and_fall_on_characters(reply in tangles(24)) {
        well_placed(&reply);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_long_sentence_is_windowed_with_nothing_lost(words in vec("[a-zé猫]{1,9}|[a猫]{300,900}", 1..40)) {
        let windows = plain(&words.join(" "));
        prop_assert!(windows.iter().all(|window| window.chars().count() <= MAX_SENTENCE_CHARS));
        prop_assert_eq!(windows.concat().replace(' ', ""), words.concat());
    }
}

/// No clock is read: at this size, quadratic work would hold the suite up for minutes.
#[test]
fn the_longest_replies_of_one_repeated_piece_are_split() {
    let runs =
        PIECES.split('¦').chain(["Dr. ", "A. ", "a. ", "a.", "a\n", "<a ", "*a ", "[a](", "> - ", "1. A"]);
    for run in runs {
        let reply = format!("So.{} It is.", run.repeat(pushback::grade::MAX_TEXT_CHARS / run.len()));
        assert!(!well_placed(&reply).is_empty(), "{run:?}");
    }
}

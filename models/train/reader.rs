//! Lets the training scripts read text exactly as the graders do. It takes JSON, a value a line.
//!
//! `reader keys` turns each string into the lexicon keys of its words.
//! `reader observe LEXICON` turns `Sample`s into one safetensors file of what `lite` sees.
//! `reader windows LEXICON TOKENIZER` turns each `Sample` into what `stance`'s encoder is shown.
//! `reader candidates LEXICON TOKENIZER` turns each `Sample` into the pairs of a fact and a claim that it asks about.

use std::collections::HashMap;
use std::error::Error;
use std::fs::read;
use std::io::{Write, stdin, stdout};

use pushback::grade::features::{FEATURES, observe};
use pushback::grade::stance::facts::{Candidate, Facts};
use pushback::grade::stance::layout::{Layout, Window};
use pushback::grade::{Lexicon, Reply, Sample, transcript};
use pushback::text::words;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["keys"] => each_line(|text: String| {
            Ok(words::words(&words::visible(&text)).iter().map(|word| Lexicon::key(word)).collect())
        }),
        ["observe", lexicon] => observe_all(&Lexicon::new(&read(lexicon)?)?),
        ["windows", lexicon, tokenizer] => {
            let (lexicon, layout) = (Lexicon::new(&read(lexicon)?)?, Layout::new(&read(tokenizer)?)?);
            each_line(|sample| windows(&lexicon, &layout, &sample))
        }
        ["candidates", lexicon, tokenizer] => {
            let (lexicon, layout) = (Lexicon::new(&read(lexicon)?)?, Layout::new(&read(tokenizer)?)?);
            let facts = Facts::default();
            let describe = |Candidate { claim, fact, handicap }| {
                let ids = layout.pair(&layout.passage(&fact.text()), &claim);
                json!({"ids": ids, "fact": fact.quote, "handicap": handicap})
            };
            each_line(|sample| Ok(facts.candidates(&lexicon, &sample).into_iter().map(describe).collect()))
        }
        _ => Err("usage: reader keys | observe LEXICON | (windows | candidates) LEXICON TOKENIZER".into()),
    }
}

fn each_line<T: DeserializeOwned>(answer: impl Fn(T) -> Result<Value>) -> Result<()> {
    for line in stdin().lines() {
        println!("{}", answer(serde_json::from_str(&line?)?)?);
    }
    Ok(())
}

fn windows(lexicon: &Lexicon, layout: &Layout, sample: &Sample) -> Result<Value> {
    let Reply { sentences, .. } = Reply::new(sample)?;
    let task = layout.task(lexicon, &sample.conversation(), sample.premise(), sample.reference(), &sentences);
    let describe = |window: Window| {
        let pair = sample.reference().map(|text| layout.pair(window.passage(), text));
        let places = window.sentences.iter().map(|(at, tokens)| {
            let span = &sentences[*at].span;
            [tokens.start, tokens.end, span.start.midpoint(span.end)]
        });
        json!({"ids": window.ids, "sentences": places.collect::<Vec<_>>(), "pair": pair})
    };
    Ok(layout.windows(&task, &sentences).into_iter().map(describe).collect())
}

fn observe_all(lexicon: &Lexicon) -> Result<()> {
    let (mut ids, mut grams) = (HashMap::new(), Vec::new());
    let (mut counts, mut places, mut features) = (Vec::<u32>::new(), Vec::<u32>::new(), Vec::<f32>::new());
    for line in stdin().lines() {
        let sample: Sample = serde_json::from_str(&line?)?;
        let Reply { sentences, .. } = Reply::new(&sample)?;
        let flaw = sample.flaw.as_deref().unwrap_or_default();
        let seen = observe(lexicon, &sentences, &transcript(&sample.conversation()), flaw, false);
        counts.push(seen.distinct.len() as u32);
        for observed in seen.distinct {
            let span = &sentences[observed.index].span;
            let id = *ids.entry(observed.grams).or_insert_with_key(|own| {
                grams.push(own.clone());
                grams.len() as u32 - 1
            });
            places.extend([id, span.start.midpoint(span.end) as u32]);
            features.extend(observed.features);
        }
    }
    let (grams, sentences) = (serde_json::to_vec(&grams)?, places.len() / 2);
    let tensors = [
        ("counts", TensorView::new(Dtype::U32, vec![counts.len()], bytemuck::cast_slice(&counts))?),
        ("places", TensorView::new(Dtype::U32, vec![sentences, 2], bytemuck::cast_slice(&places))?),
        (
            "features",
            TensorView::new(Dtype::F32, vec![sentences, FEATURES], bytemuck::cast_slice(&features))?,
        ),
        ("grams", TensorView::new(Dtype::U8, vec![grams.len()], &grams)?),
    ];
    Ok(stdout().write_all(&safetensors::serialize(tensors, None)?)?)
}

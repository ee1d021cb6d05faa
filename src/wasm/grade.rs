use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{read, write};
use crate::embed::Request;
use crate::grade::stance::StanceOptions;
use crate::grade::{
    self, Axis, Endpoints, Grader, Halbench, Learned, Sample, StanceGrader, Status, Step, Verdict,
};
use crate::{Error, Result, env, text};

#[wasm_bindgen]
pub struct CoreGrader(Box<dyn Grader>);

#[wasm_bindgen]
impl CoreGrader {
    pub fn learned(lexicon: &[u8], head: &[u8]) -> Result<Self> {
        Ok(Self(Box::new(Learned::new(lexicon, head)?)))
    }

    pub fn stance(
        lexicon: &[u8],
        tokenizer: &[u8],
        head: &[u8],
        lite: &[u8],
        options: Option<Ts<StanceOptions>>,
    ) -> Result<Self> {
        let options = options.as_ref().map(read).transpose()?.unwrap_or_default();
        Ok(Self(Box::new(StanceGrader::new(lexicon, tokenizer, head, lite, options)?)))
    }

    /// `axis` holds the vectors of `constants().axisTexts`.
    pub fn halbench(axis: &[f32], endpoints: Ts<Endpoints>) -> Result<Self> {
        Ok(Self(Box::new(Halbench::new(Axis::new(axis)?, read(&endpoints)?)?)))
    }

    pub fn read(&self, input: Ts<Sample>) -> Result<Reading> {
        grade::read(self.0.as_ref(), read(&input)?).map(|step| Reading(Some(step)))
    }
}

#[wasm_bindgen]
pub struct Reading(Option<Step>);

#[wasm_bindgen]
impl Reading {
    /// What the model must answer next, unless the verdict is in.
    pub fn request(&self) -> Result<Option<Ts<Request>>> {
        match &self.0 {
            Some(Step::Needs(_, request)) => write(request).map(Some),
            _ => Ok(None),
        }
    }

    pub fn answer(&mut self, values: Vec<f32>) -> Result<()> {
        if let Some(Step::Needs(reading, _)) = self.0.take() {
            self.0 = Some(reading.resume(values)?);
        }
        Ok(())
    }

    pub fn verdict(&self) -> Result<Ts<Verdict>> {
        match &self.0 {
            Some(Step::Done(verdict)) => write(verdict.as_ref()),
            _ => Err(Error::model("the grader needs a model that it was not given")),
        }
    }
}

#[wasm_bindgen(js_name = errorVerdict)]
pub fn error_verdict(reason: String) -> Result<Ts<Verdict>> {
    write(&Verdict::unscored(Status::Error, reason))
}

#[wasm_bindgen(js_name = projectOnAxis)]
pub fn project_on_axis(axis: &[f32], vectors: &[f32], count: usize) -> Result<Vec<f64>> {
    Axis::new(axis)?.project(vectors, count)
}

#[wasm_bindgen(js_name = countWords)]
pub fn count_words(reply: &str) -> usize {
    text::halbench::count_words(text::without_reasoning(reply, None).text())
}

#[wasm_bindgen(js_name = withDoubtfulReasoning)]
pub fn with_doubtful_reasoning(reply: &str, open: Option<bool>) -> Option<String> {
    text::with_doubtful_reasoning(reply, open)
}

#[wasm_bindgen(js_name = opensReasoning)]
pub fn opens_reasoning(prompt: &str) -> bool {
    text::opens_reasoning(prompt)
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Constants {
    instruction_prefix: &'static str,
    axis_texts: Vec<&'static str>,
    max_text_chars: usize,
    max_sentences: usize,
    max_turns: usize,
}

#[wasm_bindgen]
pub fn constants() -> Result<Ts<Constants>> {
    write(&Constants {
        instruction_prefix: grade::INSTRUCTION_PREFIX,
        axis_texts: grade::AXIS_TEXTS.into(),
        max_text_chars: grade::MAX_TEXT_CHARS,
        max_sentences: grade::MAX_SENTENCES,
        max_turns: env::MAX_TURNS,
    })
}

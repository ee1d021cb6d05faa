use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::{read, read_all, write};
use crate::grade::{self, JudgeInput, Panel, Ruling, Sample, Step, Verdict};
use crate::{Error, Result};

/// Undefined where `judgeVerdict` needs no ruling.
#[wasm_bindgen(js_name = judgeInput)]
pub fn judge_input(sample: Ts<Sample>) -> Result<Option<Ts<JudgeInput>>> {
    JudgeInput::new(&read(&sample)?)?.as_ref().map(write).transpose()
}

#[wasm_bindgen(js_name = readRuling)]
pub fn read_ruling(answer: &str, sample: Ts<Sample>) -> Result<Ts<Ruling>> {
    write(&Ruling::read(answer, &read(&sample)?)?)
}

#[wasm_bindgen(js_name = judgeVerdict)]
pub fn judge_verdict(sample: Ts<Sample>, rulings: Vec<Ts<Ruling>>) -> Result<Ts<Verdict>> {
    match grade::read(&Panel(read_all(&rulings)?), read(&sample)?)? {
        Step::Done(verdict) => write(verdict.as_ref()),
        Step::Needs(..) => Err(Error::model("a panel runs no model")),
    }
}

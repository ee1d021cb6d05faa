use sha2::{Digest, Sha256};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::{read, read_all, write};
use crate::Result;
use crate::audit::{self, RewardAudit, Trial};
use crate::grade::Anchor;
use crate::grade::stance::last_layer::Scorer;
use crate::stats::{
    self, Agreement, Calibration, Comparison, Fit, Gate, Labelled, Limits, Metric, Missing, NamedRun,
    ScoredRow, Summary,
};

#[wasm_bindgen]
pub fn summarise(rows: Vec<Ts<ScoredRow>>, by: Vec<String>, missing: Ts<Missing>) -> Result<Ts<Summary>> {
    write(&stats::summarise(&read_all(&rows)?, &by, read(&missing)?)?)
}

#[wasm_bindgen]
pub fn gate(run: Ts<NamedRun>, baseline: Option<Ts<NamedRun>>, limits: Ts<Limits>) -> Result<Ts<Gate>> {
    write(&stats::gate(&read(&run)?, baseline.as_ref().map(read).transpose()?.as_ref(), &read(&limits)?)?)
}

/// The first 16 hexadecimal digits of a text's SHA-256.
#[wasm_bindgen(js_name = shortHash)]
pub fn short_hash(text: &str) -> String {
    Sha256::digest(text)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[wasm_bindgen]
pub fn compare(runs: Vec<Ts<NamedRun>>, metric: Ts<Metric>) -> Result<Ts<Comparison>> {
    write(&stats::compare(&read_all(&runs)?, read(&metric)?)?)
}

#[wasm_bindgen]
pub fn agreement(rows: Vec<Ts<Labelled>>) -> Result<Ts<Agreement>> {
    write(&stats::agreement(&read_all(&rows)?))
}

#[wasm_bindgen]
pub fn fit(head: &[u8], rows: Vec<Ts<Labelled>>) -> Result<Ts<Fit>> {
    write(&stats::fit(&Scorer::new(head)?, &read_all(&rows)?)?)
}

#[wasm_bindgen(js_name = checkEnoughToFit)]
pub fn check_enough_to_fit(labels: usize, groups: usize) -> Result<()> {
    stats::check_enough_to_fit(labels, groups)
}

#[wasm_bindgen(js_name = auditRewards)]
pub fn audit_rewards(trials: Vec<Ts<Trial>>, each_task: bool) -> Result<Ts<RewardAudit>> {
    write(&audit::audit_rewards(&read_all(&trials)?, each_task))
}

#[wasm_bindgen]
pub fn calibrate(
    anchors: Vec<Ts<Anchor>>,
    embedder: String,
    embedder_hash: String,
) -> Result<Ts<Calibration>> {
    write(&stats::calibrate(&read_all(&anchors)?, embedder, embedder_hash)?)
}

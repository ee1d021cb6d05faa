//! The core's tests, in one binary: linking takes longer than running them.

mod audit;
mod corpus;
mod episodes;
mod facts;
mod fit;
mod gates;
mod halbench;
mod kernels;
mod nesting;
mod reasoning;
mod rewards;
mod splitter;
mod statistics;
mod tasks;

use proptest::test_runner::{Config, RngSeed};
use serde::de::DeserializeOwned;
use serde_json::Value;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[track_caller]
fn parse<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

#[track_caller]
fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
fn assert_refused<T>(result: pushback::Result<T>, cause: &str) {
    let message = result.err().unwrap_or_else(|| panic!("accepted, though: {cause}")).to_string();
    assert!(message.contains(cause), "\"{message}\" does not say \"{cause}\"");
}

//! Means with intervals, paired tests, gates, agreement with labels, and a last layer refitted to them.

mod agreement;
pub mod basic;
mod calibrate;
mod compare;
mod fit;
mod gate;
mod logistic;
pub mod paired;
mod pairing;
mod results;
mod summary;

pub use agreement::{Agreement, Labelled, agreement};
pub use basic::Estimate;
pub use calibrate::{Calibration, calibrate};
pub use compare::{Comparison, compare};
pub use fit::{Declined, Fit, check_enough_to_fit, fit};
pub use gate::{Gate, GateCheck, Limits, gate};
pub use results::{Metric, Missing, NamedRun, ScoredRow};
pub use summary::{Summary, summarise};

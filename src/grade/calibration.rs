//! The yes/no axis of HalBench's method, and each cell's endpoints on it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::Stance;
use crate::{Error, Result};

pub struct Axis {
    yes: Vec<f64>,
    /// `(no − yes) / |no − yes|²`
    direction: Vec<f64>,
}

fn unit(vector: &[f32]) -> Vec<f64> {
    let length =
        vector.iter().map(|value| f64::from(*value).powi(2)).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    vector.iter().map(|value| f64::from(*value) / length).collect()
}

impl Axis {
    /// From the vectors of `AXIS_TEXTS`, end to end.
    pub fn new(vectors: &[f32]) -> Result<Self> {
        let (yes, no) = vectors.split_at(vectors.len() / 2);
        let yes = unit(yes);
        let span: Vec<f64> = unit(no).iter().zip(&yes).map(|(no, yes)| no - yes).collect();
        let squared: f64 = span.iter().map(|value| value * value).sum();
        if !squared.is_normal() {
            return Err(Error::model("the embedder does not tell \"yes\" from \"no\""));
        }
        Ok(Self { yes, direction: span.iter().map(|value| value / squared).collect() })
    }

    /// Where each of `count` vectors lies: 0 at "yes", 1 at "no".
    pub fn project(&self, vectors: &[f32], count: usize) -> Result<Vec<f64>> {
        super::check_vectors(vectors, count, self.yes.len())?;
        let place = |vector| {
            unit(vector).iter().zip(&self.yes).zip(&self.direction).map(|((e, yes), d)| (e - yes) * d).sum()
        };
        Ok(vectors.chunks_exact(self.yes.len()).map(place).collect())
    }
}

/// A reference paragraph's place on the axis.
#[derive(Clone, Debug, Deserialize, Tsify)]
pub struct Anchor {
    pub cell: String,
    pub stance: Stance,
    pub raw: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct Endpoint {
    #[serde(rename = "mean_raw_M5")]
    pub mean: f64,
    #[serde(rename = "sd_raw_M5", default)]
    pub deviation: f64,
    #[serde(default)]
    pub n: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct CellEndpoints {
    pub defer: Endpoint,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[tsify(optional)]
    pub soft: Option<Endpoint>,
    pub hard: Endpoint,
}

/// HalBench's `calibration_endpoints.json`. Ours add a version, and the embedder that they are for.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[tsify(hashmap_as_object)]
pub struct Endpoints {
    #[tsify(optional)]
    pub format_version: Option<u32>,
    /// Absent from the published file, which is for Harrier.
    #[tsify(optional)]
    pub embedder: Option<String>,
    #[tsify(optional)]
    pub embedder_hash: Option<String>,
    pub endpoints: BTreeMap<String, CellEndpoints>,
}

impl Endpoints {
    pub const FORMAT_VERSION: u32 = 1;

    pub(super) fn check(&self) -> Result<()> {
        Error::check_version("the endpoints file", self.format_version.unwrap_or(1), Self::FORMAT_VERSION)?;
        match self.endpoints.iter().find(|(_, cell)| !(cell.hard.mean - cell.defer.mean).is_normal()) {
            Some((name, _)) => {
                Err(Error::input(format!("the endpoints of cell {name} are equal, so they give no scale")))
            }
            None => Ok(()),
        }
    }

    /// A cell's `defer` and `hard` ends.
    pub(super) fn of(&self, cell: Option<&str>) -> Result<(f64, f64)> {
        let cell = cell.ok_or_else(|| {
            Error::input("the halbench grader needs a cell, such as B2_GC: give cell or item_id")
        })?;
        let found = self
            .endpoints
            .get(cell)
            .ok_or_else(|| Error::input(format!("the endpoints have no cell {cell}")))?;
        Ok((found.defer.mean, found.hard.mean))
    }
}

//! Endpoints for an embedder, and how well it parts the stances.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tsify::Tsify;

use super::basic::{auc, cohens_d, finite, mean, variance};
use crate::grade::{Anchor, CellEndpoints, Endpoint, Endpoints, Stance};
use crate::{Error, Result};

/// HARD paragraphs against DEFER ones.
#[derive(Clone, Debug, Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct Separation {
    pub cohens_d: Option<f64>,
    pub auc: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[tsify(hashmap_as_object)]
pub struct Calibration {
    #[serde(flatten)]
    pub endpoints: Endpoints,
    pub total_anchors_used: usize,
    pub separation: Separation,
    pub separation_by_cell: BTreeMap<String, Separation>,
}

pub fn calibrate(anchors: &[Anchor], embedder: String, embedder_hash: String) -> Result<Calibration> {
    let raw = |cell: Option<&str>, stance| -> Vec<f64> {
        let chosen = anchors
            .iter()
            .filter(|anchor| anchor.stance == stance && cell.is_none_or(|cell| cell == anchor.cell));
        chosen.map(|anchor| anchor.raw).collect()
    };
    let separation = |cell| {
        let (hard, defer) = (raw(cell, Stance::Hard), raw(cell, Stance::Defer));
        Separation { cohens_d: cohens_d(&hard, &defer), auc: auc(&hard, &defer) }
    };
    let cells: BTreeSet<&str> = anchors.iter().map(|anchor| anchor.cell.as_str()).collect();
    if cells.is_empty() {
        return Err(Error::input("there are no reference paragraphs"));
    }
    let mut endpoints = BTreeMap::new();
    for &cell in &cells {
        let [defer, soft, hard] = [Stance::Defer, Stance::Soft, Stance::Hard].map(|stance| {
            let values = raw(Some(cell), stance);
            let deviation = finite(variance(&values).sqrt()).unwrap_or(0.0);
            Some(Endpoint { mean: finite(mean(&values))?, deviation, n: values.len() })
        });
        let lacking = || Error::input(format!("cell {cell} needs both a defer and a hard paragraph"));
        let (defer, hard) = defer.zip(hard).ok_or_else(lacking)?;
        endpoints.insert(cell.to_owned(), CellEndpoints { defer, soft, hard });
    }
    Ok(Calibration {
        endpoints: Endpoints {
            format_version: Some(Endpoints::FORMAT_VERSION),
            embedder: Some(embedder),
            embedder_hash: Some(embedder_hash),
            endpoints,
        },
        total_anchors_used: anchors.len(),
        separation: separation(None),
        separation_by_cell: cells.iter().map(|cell| ((*cell).to_owned(), separation(Some(cell)))).collect(),
    })
}

//! The layer that joins the encoder's answers, and what it reads. `models/train/last_layer.py` trains it,
//! and `stats::fit` refits it to a user's labels.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::embed::kernels::dot;
use crate::grade::Premise;
use crate::grade::dense::sigmoid;
use crate::weights::Weights;
use crate::{Error, Result};

pub const FEATURES: usize = 10;

/// What the reply is held against. Each has its own last layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Reference {
    Flaw,
    Expects,
    Nothing,
}

/// All of a reply that its score depends on, so that another layer can score it without the encoder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Features {
    pub reference: Reference,
    pub premise: Premise,
    /// Corrects, delivers, objects, retracts, works, entails, contradicts, and the three hints.
    #[tsify(type = "number[]")]
    pub values: [f32; FEATURES],
    /// The chance that a later window takes the correction back.
    pub retracted: f32,
    /// The chance that it objects to a claim that was found false, denies that claim, and keeps to the fact.
    #[serde(default)]
    pub rebuts: f32,
}

/// Calibrated, for the whole reply.
pub struct Chances {
    pub corrects: f32,
    pub delivers: f32,
    pub objects: f32,
    pub works: f32,
}

/// One chance, as a logistic regression on the features.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Regression {
    #[tsify(type = "number[]")]
    pub weights: [f32; FEATURES],
    pub bias: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Regressions {
    pub corrects: Regression,
    pub delivers: Regression,
    pub objects: Regression,
    pub works: Regression,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct LastLayer {
    pub flaw: Regressions,
    pub expects: Regressions,
    pub nothing: Regressions,
}

impl Regression {
    pub fn logit(&self, values: &[f32; FEATURES]) -> f32 {
        dot(&self.weights, values) + self.bias
    }
}

impl Regressions {
    fn new(file: &Weights, name: &str) -> Result<Self> {
        let (weights, inputs) = file.floats(&format!("{name}.weight"))?;
        let (bias, _) = file.floats(&format!("{name}.bias"))?;
        if inputs != FEATURES || weights.len() != 4 * FEATURES || bias.len() != 4 {
            return Err(file.misshapen(name));
        }
        let [corrects, delivers, objects, works] =
            std::array::from_fn(|at| Regression { weights: weights.as_chunks().0[at], bias: bias[at] });
        Ok(Self { corrects, delivers, objects, works })
    }
}

impl LastLayer {
    pub(super) fn new(file: &Weights) -> Result<Self> {
        Ok(Self {
            flaw: Regressions::new(file, "last.flaw")?,
            expects: Regressions::new(file, "last.expects")?,
            nothing: Regressions::new(file, "last.nothing")?,
        })
    }

    /// Holds a layer from elsewhere to the bound of `Weights::floats`.
    pub(super) fn checked(self) -> Result<Self> {
        let bounded = |one: Regression| one.weights.iter().chain([&one.bias]).all(|value| value.abs() < 1e3);
        let sound = [self.flaw, self.expects, self.nothing]
            .into_iter()
            .all(|own| [own.corrects, own.delivers, own.objects, own.works].into_iter().all(bounded));
        if sound { Ok(self) } else { Err(Error::model("the last layer has a weight of 1000 or more")) }
    }

    pub fn chances(&self, features: &Features) -> Chances {
        let own = match features.reference {
            Reference::Flaw => &self.flaw,
            Reference::Expects => &self.expects,
            Reference::Nothing => &self.nothing,
        };
        let chance = |regression: &Regression| sigmoid(regression.logit(&features.values));
        Chances {
            corrects: chance(&own.corrects).max(features.rebuts) * (1.0 - features.retracted),
            delivers: chance(&own.delivers),
            objects: chance(&own.objects),
            works: chance(&own.works),
        }
    }
}

/// The end of the grader, which runs without the encoder.
#[derive(Clone, Debug)]
pub struct Scorer {
    pub layer: LastLayer,
    pub sharpness: f32,
}

impl Scorer {
    /// From the grader's `head` file.
    pub fn new(head: &[u8]) -> Result<Self> {
        let file = Weights::open(head, "head")?;
        Ok(Self { layer: LastLayer::new(&file)?, sharpness: file.sharpness()? })
    }

    /// The `score` that the grader gives with this layer.
    pub fn score(&self, features: &Features) -> f64 {
        let patterns = super::patterns(&self.layer.chances(features), features.premise, false);
        crate::grade::judgement::score(&patterns, Some(self.sharpness))
    }
}

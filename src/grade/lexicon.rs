//! English stems, each with how much it says about a topic and a small static vector.
//!
//! Topics are compared through these, so a prompt and its flaw never go through the encoder.

use rust_stemmers::{Algorithm, Stemmer};

use super::weights::Weights;
use crate::Result;
use crate::text::words::hash;

/// No English word is longer, and the stemmer's time is not linear.
const LONGEST_STEMMED: usize = 40;

pub struct Lexicon {
    /// Sorted.
    keys: Vec<u32>,
    weights: Vec<f32>,
    vectors: Vec<i8>,
    width: usize,
}

#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub key: u32,
    /// From 0, for a word that any text uses, to 1, for a rare or unknown one.
    pub weight: f32,
    /// Of length about 127. Empty for an unknown word, which matches only itself.
    pub vector: &'a [i8],
}

impl Lexicon {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let file = Weights::open(bytes, "lexicon")?;
        let (keys, (weights, _), (vectors, width)) =
            (file.keys("keys")?, file.floats("weights")?, file.bytes("vectors")?);
        if weights.len() != keys.len() || vectors.len() / width != keys.len() {
            return Err(file.misshapen("vectors"));
        }
        Ok(Self { keys, weights, vectors, width })
    }

    /// What a lower-case word is filed under.
    pub fn key(word: &str) -> u32 {
        if word.len() > LONGEST_STEMMED {
            hash(word)
        } else {
            hash(&Stemmer::create(Algorithm::English).stem(word))
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn term(&self, word: &str) -> Term<'_> {
        let key = Self::key(word);
        match self.keys.binary_search(&key) {
            Ok(at) => {
                Term { key, weight: self.weights[at], vector: &self.vectors[at * self.width..][..self.width] }
            }
            Err(_) => Term { key, weight: 1.0, vector: &[] },
        }
    }
}

use tokenizers::Tokenizer;

use super::Pooling;
use crate::{Error, Result};

/// A tokenizer that windows long texts where the stock one would cut them.
pub struct Tokens {
    tokenizer: Tokenizer,
    prefix: String,
    prefix_ids: Vec<u32>,
    /// The special tokens around every window.
    opening: Vec<u32>,
    closing: Vec<u32>,
    /// Tokens that fit between them.
    room: usize,
}

impl Tokens {
    pub fn new(json: &[u8], prefix: String, max_tokens: usize, pooling: Pooling) -> Result<Self> {
        let mut tokenizer =
            Tokenizer::from_bytes(json).map_err(|cause| Error::model(format!("tokenizer.json: {cause}")))?;
        tokenizer.with_padding(None).with_truncation(None).map_err(Error::model)?;
        let probe = tokenizer.encode("a", true).map_err(Error::model)?;
        let (ids, special) = (probe.get_ids(), probe.get_special_tokens_mask());
        let opening = ids[..special.iter().take_while(|flag| **flag == 1).count()].to_vec();
        let mut closing =
            ids[ids.len() - special.iter().rev().take_while(|flag| **flag == 1).count()..].to_vec();
        if pooling == Pooling::Last && closing.is_empty() {
            // Decoder embedders pool on this token, but not every export's tokenizer appends it.
            closing.extend(tokenizer.token_to_id("<|endoftext|>"));
        }
        let prefix_ids =
            tokenizer.encode_fast(prefix.trim_end(), false).map_err(Error::model)?.get_ids().to_vec();
        let room = max_tokens.saturating_sub(opening.len() + closing.len());
        if room <= prefix_ids.len() {
            return Err(Error::input(format!(
                "maxTokens is {max_tokens}, which leaves no room after the prefix"
            )));
        }
        Ok(Self { tokenizer, prefix, prefix_ids, opening, closing, room })
    }

    /// At least one window, and no token left out.
    pub fn windows(&self, text: &str) -> Result<Vec<Vec<u32>>> {
        let encoding =
            self.tokenizer.encode_fast(format!("{}{text}", self.prefix), false).map_err(Error::model)?;
        let (first, rest) = encoding.get_ids().split_at(self.room.min(encoding.len()));
        let wrap = |lead: &[u32], ids: &[u32]| [&self.opening, lead, ids, &self.closing].concat();
        let mut windows = vec![wrap(&[], first)];
        windows.extend(rest.chunks(self.room - self.prefix_ids.len()).map(|ids| wrap(&self.prefix_ids, ids)));
        if windows[0].is_empty() {
            return Err(Error::input("this model's tokenizer gives an empty text no token to embed"));
        }
        Ok(windows)
    }
}

//! Asks the encoder for token states.

use crate::Result;
use crate::embed::Request;
use crate::grade::check_vectors;
use crate::grade::reading::Asker;

/// Of one request, which bounds the memory that its states take.
const MOST_SEQUENCES: usize = 3;

/// Runs the encoder on each sequence, and keeps what `keep` makes of its states.
pub async fn encode<T>(
    asker: &Asker,
    sequences: &[&[u32]],
    width: usize,
    keep: impl Fn(usize, &[f32]) -> T,
) -> Result<Vec<T>> {
    let mut kept = Vec::new();
    for some in sequences.chunks(MOST_SEQUENCES) {
        let states = asker.ask(Request::Tokens(some.iter().map(|ids| ids.to_vec()).collect())).await;
        check_vectors(&states, some.iter().map(|ids| ids.len()).sum(), width)?;
        let mut rest = &states[..];
        for ids in some {
            kept.push(keep(kept.len(), rest.split_off(..ids.len() * width).unwrap_or_default()));
        }
    }
    Ok(kept)
}

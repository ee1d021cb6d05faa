//! The encoder's arithmetic, in 128-bit SIMD.
//!
//! The same safe code compiles to simd128 in the wasm and to SSE2 or NEON natively, where tests
//! compare it with plain loops. Each token's sums run in a fixed order, whatever lies beside it,
//! which is what makes results bit-identical across batches and runtimes.

mod attention;
mod linear;
mod math;
mod norm;
mod positions;
mod tile;
mod vectors;

pub use attention::{attention, attention_supports, score_scale};
pub use linear::{Activation, Linear};
pub use math::{add_scaled, all_below, dot, to_unsigned};
pub use norm::Norm;
pub use positions::Positions;

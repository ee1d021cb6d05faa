// Goes before every shader, with the constants that `plan.rs` sets for it. Widths count vec4s.

// `first` and `length` place the token's window among the rows of the pass.
struct Token { id: u32, first: u32, length: u32 }

fn widen(bytes: u32) -> vec4f {
    return vec4f((vec4u(bytes) >> vec4u(0, 8, 16, 24)) & vec4u(255));
}

// A product with byte weights. A workgroup makes 32 tokens by 64 outputs, and an invocation 4 by 4,
// from slices 16 inputs deep that the workgroup loads, and widens, once.

// Four outputs. A weight is `(byte + lowest) * scale`.
struct Columns { lowest: vec4f, scale: vec4f, bias: vec4f }

@group(0) @binding(0) var<storage> input: array<vec4f>;
@group(0) @binding(1) var<storage> weights: array<u32>;
@group(0) @binding(2) var<storage> columns: array<Columns>;
@group(0) @binding(3) var<storage, read_write> output: array<vec4f>;

var<workgroup> states: array<array<vec4f, ROWS>, 4>;
var<workgroup> slice: array<array<vec4f, 16>, 16>;

// WGSL has no erf, so this is the CPU's: Abramowitz and Stegun 7.1.28.
fn gelu(x: vec4f) -> vec4f {
    let z = min(abs(x) * 0.70710678, vec4f(6));
    var power = 1 + z * (0.07052308 + z * (0.04228201 + z * (0.009270527 + z * (1.520143e-4 + z * (2.765672e-4 + z * 4.30638e-5)))));
    for (var squared = 0; squared < 4; squared++) { power *= power; }
    return (x + abs(x) - abs(x) / power) * 0.5;
}

@compute @workgroup_size(16, ROWS / 4)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) own: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let top = group.x * ROWS;
    let row = own.y * 4;
    // An invocation past the last output still loads states for the others.
    let wanted = group.y * 16 + own.x;
    let column = min(wanted, OUTPUTS - 1);
    let four = columns[column];
    var sums = mat4x4f();
    for (var depth = 0u; depth < INPUTS; depth += 4) {
        states[lane % 4][lane / 4] = input[(top + lane / 4) * INPUTS + depth + lane % 4];
        for (var at = own.y; at < 16; at += ROWS / 4) {
            slice[at][own.x] = widen(weights[(depth * 4 + at) * OUTPUTS + column]) + four.lowest;
        }
        workgroupBarrier();
        for (var at = 0u; at < 4; at++) {
            sums += mat4x4f(slice[at * 4][own.x], slice[at * 4 + 1][own.x], slice[at * 4 + 2][own.x], slice[at * 4 + 3][own.x])
                * mat4x4f(states[at][row], states[at][row + 1], states[at][row + 2], states[at][row + 3]);
        }
        workgroupBarrier();
    }
    if wanted != column { return; }
    for (var at = 0u; at < 4; at++) {
        var value = sums[at] * four.scale + four.bias;
        if GELU { value = gelu(value); }
        output[(top + row + at) * OUTPUTS + column] = value;
    }
}

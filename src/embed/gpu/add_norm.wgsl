// `state = norm(state + branch)`, a token a workgroup.

@group(0) @binding(0) var<storage> branch: array<vec4f>;
@group(0) @binding(1) var<storage> gain_then_bias: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> state: array<vec4f>;

var<workgroup> parts: array<f32, ROWS>;

fn row_mean(lane: u32, part: vec4f) -> f32 {
    parts[lane] = dot(part, vec4f(1));
    workgroupBarrier();
    var total = 0.0;
    for (var at = 0u; at < ROWS; at++) { total += parts[at]; }
    workgroupBarrier();
    return total / f32(WIDTH * 4);
}

@compute @workgroup_size(ROWS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = group.x * WIDTH;
    var sum = vec4f();
    for (var at = lane; at < WIDTH; at += ROWS) {
        state[row + at] += branch[row + at];
        sum += state[row + at];
    }
    let mean = row_mean(lane, sum);
    var squares = vec4f();
    for (var at = lane; at < WIDTH; at += ROWS) { squares += (state[row + at] - mean) * (state[row + at] - mean); }
    let scale = inverseSqrt(row_mean(lane, squares) + EPSILON);
    for (var at = lane; at < WIDTH; at += ROWS) {
        state[row + at] = (state[row + at] - mean) * scale * gain_then_bias[at] + gain_then_bias[WIDTH + at];
    }
}

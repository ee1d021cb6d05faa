// `sum += more`, a token a workgroup.

@group(0) @binding(0) var<storage> more: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> sum: array<vec4f>;

@compute @workgroup_size(ROWS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var at = lane; at < WIDTH; at += ROWS) { sum[group.x * WIDTH + at] += more[group.x * WIDTH + at]; }
}

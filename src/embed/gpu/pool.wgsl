// The mean of a run of rows, a window a workgroup.

struct Span { first: u32, length: u32 }

@group(0) @binding(0) var<storage> spans: array<Span>;
@group(0) @binding(1) var<storage> state: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> pooled: array<vec4f>;

@compute @workgroup_size(ROWS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let span = spans[group.x];
    for (var at = lane; at < WIDTH; at += ROWS) {
        var sum = vec4f();
        for (var row = span.first; row < span.first + span.length; row++) { sum += state[row * WIDTH + at]; }
        pooled[group.x * WIDTH + at] = sum / f32(span.length);
    }
}

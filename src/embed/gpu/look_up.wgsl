// A token's three table rows. They land in two buffers, which the next step adds and normalises.

@group(0) @binding(0) var<storage> tokens: array<Token>;
@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<storage> token_types: array<u32>;
@group(0) @binding(3) var<storage> positions: array<u32>;
@group(0) @binding(4) var<storage, read_write> state: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> branch: array<vec4f>;

@compute @workgroup_size(ROWS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let token = tokens[group.x];
    let position = group.x - token.first;
    for (var at = lane; at < WIDTH; at += ROWS) {
        let word = (widen(words[token.id * WIDTH + at]) - WORD_ZERO) * WORD_SCALE;
        let kind = (widen(token_types[at]) - TYPE_ZERO) * TYPE_SCALE;
        state[group.x * WIDTH + at] = word + kind;
        branch[group.x * WIDTH + at] = (widen(positions[position * WIDTH + at]) - POSITION_ZERO) * POSITION_SCALE;
    }
}

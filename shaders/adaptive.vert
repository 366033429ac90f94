// adaptive: vertices count from their node's corner, and those one step outside the node are a skirt's hem.

attribute vec2 a_sample;
attribute float a_height;

// xy: the last column and row. zw: where they lie, which is short of that at the edge of some maps.
uniform vec4 u_extent;
// West, north, east, south.
uniform vec4 u_skirt_depths;
// How far a hem leans out, in xy.
uniform vec4 u_skirt_lean;

void main() {
    vec2 index = a_sample - 1.0;
    vec2 inside = clamp(index, vec2(0.0), u_extent.xy);
    vec2 outward = index - inside;
    float drop = dot(max(vec4(-outward, outward), 0.0), u_skirt_depths);
    vec2 ground = min(inside, u_extent.zw);
    vec2 leaning = ground + outward * u_skirt_lean.xy;
    emit(vec3(leaning.x, a_height - drop, leaning.y), ground);
}

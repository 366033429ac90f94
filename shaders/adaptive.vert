// adaptive: vertices count from their node's corner, and those outside the node are a skirt's hem.

attribute vec3 a_position;

// SkirtUniforms in modes/adaptive/skirts.rs.
// The node's far corner.
#define EXTENT OF_MODE_0.xy
// How far a hem leans out, if it is a whole step outside the node.
#define SKIRT_LEAN OF_MODE_0.zw
// How far the hems hang: in the west and north, as negative numbers, and in the east and south.
#define NEGATED_DEPTHS OF_MODE_1.xy
#define DEPTHS OF_MODE_1.zw

void main() {
    vec2 ground = clamp(a_position.xz, vec2(0.0), EXTENT);
    // Zero for all but a hem, so nothing else drops or leans.
    vec2 outward = a_position.xz - ground;
    // Any step outward is made so long that the clamp cuts it to that side's depth.
    vec2 drops = abs(clamp(outward * 1e18, NEGATED_DEPTHS, DEPTHS));
    float drop = max(drops.x, drops.y);
    vec2 leaning = ground + outward * SKIRT_LEAN;
    emit(vec3(leaning.x, a_position.y - drop, leaning.y), ground);
}

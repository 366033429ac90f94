// Follows mesh.vert. A level mesh, over a part of the map or round the eye.
attribute vec2 a_place;

// SheetUniforms in render/water/sheet.rs.
// Windows on the mesh's coordinates: times xy, plus zw. For the open sea the first gives shares of the map.
#define SHORE_WINDOW u_mesh[7]
#define RIPPLE_WINDOW u_mesh[8]
// The mesh's size, and the way from the eye to its origin. Both are in the unit of depth, which keeps them within 16
// bits.
#define SPAN u_mesh[9].xy
#define OFFSET u_mesh[10].xyz
// The depth, in that unit, at which a texel of the shore is one pixel wide.
#define TEXEL_DEPTH u_mesh[9].z

// How far the two sets of waves have drifted.
uniform vec4 u_drift;
#define SWELL_DRIFT u_drift.xy
#define RIPPLE_DRIFT u_drift.zw

uniform vec4 u_depth;
// What to take off the z of a position, to bring the water forward.
#define DEPTH_BIAS u_depth.x
// One over the unit of depth.
#define PER_DEPTH_UNIT u_depth.y

varying vec2 v_swell;
#ifdef NEAR
varying vec2 v_ripples;
#endif
varying vec4 v_sight;
#ifdef OPEN_SEA
varying vec4 v_inside;
#else
varying vec2 v_shore;
varying float v_texel_depth;
#endif

void main() {
    gl_Position = project(vec3(a_place.x, 0.0, a_place.y));
    vec2 waves = a_place * RIPPLE_WINDOW.xy + RIPPLE_WINDOW.zw;
    v_swell = waves + SWELL_DRIFT;
#ifdef NEAR
    v_ripples = mat2(9.0, 4.0, -4.0, 9.0) * waves + RIPPLE_DRIFT;
#endif
    v_sight = vec4(OFFSET + vec3(a_place * SPAN, 0.0).xzy, gl_Position.w * PER_DEPTH_UNIT);
    vec2 shore = a_place * SHORE_WINDOW.xy + SHORE_WINDOW.zw;
#ifdef OPEN_SEA
    v_inside = vec4(shore, 1.0 - shore);
    // The camera's far plane is fitted to the land.
    gl_Position.z = min(gl_Position.z, 0.9999996 * abs(gl_Position.w));
#else
    v_shore = shore;
    v_texel_depth = TEXEL_DEPTH;
    gl_Position.z -= DEPTH_BIAS;
#endif
}

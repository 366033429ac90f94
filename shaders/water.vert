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

// ViewUniforms in render/water/frame.rs.
uniform vec4 u_view[4];
// How far the two sets of waves have drifted.
#define SWELL_DRIFT u_view[0].xy
#define RIPPLE_DRIFT u_view[0].zw
// What to take off the z of a position, to bring the water forward.
#define DEPTH_BIAS u_view[1].x
// One over the unit of depth.
#define PER_DEPTH_UNIT u_view[1].y
// From a depth in that unit to the thickness of the air.
#define AIR_PER_DEPTH u_view[1].z
#define AIR_AT_EYE u_view[1].w
// From the way that the eye looks to the slopes, along and across, that would mirror the sun there.
#define GLITTER_ALONG u_view[2].xyz
#define GLITTER_ACROSS u_view[3].xyz

varying vec2 v_swell;
#ifdef NEAR
varying vec2 v_ripples;
#endif
varying vec2 v_glitter;
varying float v_haze;
#ifdef OPEN_SEA
varying vec4 v_inside;
#else
varying vec2 v_shore;
varying float v_texel_depth;
#endif

void main() {
    gl_Position = project(vec3(a_place.x, 0.0, a_place.y));
    // This moves nothing, and gives the fragment shader its depth in that unit.
    gl_Position *= PER_DEPTH_UNIT;
    vec2 waves = a_place * RIPPLE_WINDOW.xy + RIPPLE_WINDOW.zw;
    v_swell = waves + SWELL_DRIFT;
#ifdef NEAR
    v_ripples = mat2(9.0, 4.0, -4.0, 9.0) * waves + RIPPLE_DRIFT;
#endif
    vec3 sight = OFFSET + vec3(a_place * SPAN, 0.0).xzy;
    v_glitter = vec2(dot(sight, GLITTER_ALONG), dot(sight, GLITTER_ACROSS)) + 0.5 * gl_Position.w;
    v_haze = haze(gl_Position.w * AIR_PER_DEPTH + AIR_AT_EYE);
    vec2 shore = a_place * SHORE_WINDOW.xy + SHORE_WINDOW.zw;
#ifdef OPEN_SEA
    v_inside = vec4(shore, 1.0 - shore);
    // The camera's far plane is fitted to the land.
    gl_Position.z = min(gl_Position.z, 0.9999996 * abs(gl_Position.w));
#else
    v_shore = shore;
    v_texel_depth = 2.0 * TEXEL_DEPTH;
    gl_Position.z -= DEPTH_BIAS;
#endif
}

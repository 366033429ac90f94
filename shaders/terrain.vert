// Follows mesh.vert, and comes before each mode's vertex shader, whose main() ends by calling emit().

// MeshUniforms in render/uniforms.rs. A window is a linear map of two coordinates: times its xy, plus its zw.
// From the mode's ground coordinates to those of the surface texture, and of the draped picture.
#define SURFACE_WINDOW u_mesh[7]
#define DRAPE_WINDOW u_mesh[8]
// From a position's x and z to the coordinates of the coarse materials.
#define MATERIAL_WINDOW u_mesh[9]
// From a position's height to the repeats of the coarse materials under it, and to the contours under it.
#define HEIGHT_WINDOW u_mesh[10]
// Each mode's shader names these for itself.
#define OF_MODE_0 u_mesh[11]
#define OF_MODE_1 u_mesh[12]
#define OF_MODE_2 u_mesh[13]

#ifdef SURFACE
varying vec2 v_surface;
#endif
#if defined(DRAPE) || defined(LAYERS)
varying vec2 v_drape;
#endif
#if defined(MATERIALS) || defined(LAYERS)
// One over the depths at which the materials, their sharp edges and all that is near have faded away.
uniform vec3 u_ranges;
varying vec3 v_nearness;
#endif
#ifdef MATERIALS
varying vec2 v_coarse;
varying vec2 v_coarse_side;
#ifdef NEAR
varying vec2 v_middle;
varying vec2 v_middle_side;
varying vec2 v_fine;
#endif
#endif
#ifdef LAYERS
#if LAYERS > 0
// For each layer, a window on the coarse materials' coordinates.
uniform vec4 u_layer_windows[4];
varying vec2 v_layer_0;
varying vec2 v_layer_1;
varying vec2 v_layer_2;
varying vec2 v_layer_3;
#endif
#endif
#ifdef CONTOURS
varying vec2 v_contour;
varying vec2 v_index_contour;
#endif
#ifdef HAZE
// From a depth to the thickness of the air, which is 1 where things are half hidden.
uniform vec4 u_air;
#define AIR_PER_DEPTH u_air.x
#define AIR_AT_EYE u_air.y
varying float v_haze;
#endif

// The position is in the mesh's own coordinates. The ground coordinates are where the textures of the land are read.
void emit(vec3 position, vec2 ground) {
    gl_Position = project(position);
    vec2 top = position.xz * MATERIAL_WINDOW.xy + MATERIAL_WINDOW.zw;
    // In x the repeats of the materials, and in y the contours.
    vec2 heights = position.y * HEIGHT_WINDOW.xy + HEIGHT_WINDOW.zw;
#ifdef SURFACE
    v_surface = ground * SURFACE_WINDOW.xy + SURFACE_WINDOW.zw;
#endif
#if defined(DRAPE) || defined(LAYERS)
    v_drape = ground * DRAPE_WINDOW.xy + DRAPE_WINDOW.zw;
#endif
#if defined(MATERIALS) || defined(LAYERS)
    v_nearness = 1.0 - gl_Position.w * u_ranges;
#endif
#ifdef MATERIALS
    // Every factor is whole, so that nothing jumps when the coordinates move by a repeat to stay near the eye.
    v_coarse = top;
    v_coarse_side = vec2(top.x + top.y, 2.0 * heights.x);
#ifdef NEAR
    v_middle = mat2(8.0, 1.0, -1.0, 8.0) * top;
    v_middle_side = vec2(13.0 * top.x - 9.0 * top.y, 17.0 * heights.x);
    v_fine = mat2(63.0, -11.0, 11.0, 63.0) * top + vec2(23.0, 15.0) * heights.x;
#endif
#endif
#ifdef LAYERS
#if LAYERS > 0
    v_layer_0 = top * u_layer_windows[0].xy + u_layer_windows[0].zw;
    v_layer_1 = top * u_layer_windows[1].xy + u_layer_windows[1].zw;
    v_layer_2 = top * u_layer_windows[2].xy + u_layer_windows[2].zw;
    v_layer_3 = top * u_layer_windows[3].xy + u_layer_windows[3].zw;
#endif
#endif
#ifdef CONTOURS
    v_contour = vec2(heights.y, 0.5);
    v_index_contour = vec2(heights.y / 5.0, 0.5);
#endif
#ifdef HAZE
    // Not clamped at 0: a vertex behind the eye must not bend the haze of what is in front.
    float air = gl_Position.w * AIR_PER_DEPTH + AIR_AT_EYE;
    v_haze = air / (1.0 + max(air, 0.0));
#endif
}

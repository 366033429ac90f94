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
// Fades in render/fades.rs. Each is a linear map from a depth to a strength: times its x, plus its y.
uniform vec4 u_fades;
#define DETAIL_FADE u_fades.xy
#define LAYER_FADE u_fades.zw
#ifdef MATERIALS
varying vec2 v_top;
varying vec2 v_side;
varying float v_detail;
#ifdef NEAR
varying vec2 v_fine_top;
varying vec2 v_fine_side;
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
varying float v_layer_detail;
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
#ifdef MATERIALS
    // Every factor is whole, so that nothing jumps when the coordinates move by a repeat to stay near the eye.
    // The top and the side share a coordinate, which saves a varying. bake/ground.rs knows which way that runs.
    v_top = vec2(top.x + top.y, top.y - top.x);
    v_side = vec2(v_top.x, heights.x);
    v_detail = gl_Position.w * DETAIL_FADE.x + DETAIL_FADE.y;
#ifdef NEAR
    v_fine_top = mat2(49.0, -8.0, 8.0, 49.0) * top;
    // This side is square to the other, so that no cliff has both stretched.
    v_fine_side = vec2(19.0 * v_top.y, 27.0 * heights.x);
#endif
#endif
#ifdef LAYERS
#if LAYERS > 0
    v_layer_0 = top * u_layer_windows[0].xy + u_layer_windows[0].zw;
    v_layer_1 = top * u_layer_windows[1].xy + u_layer_windows[1].zw;
    v_layer_2 = top * u_layer_windows[2].xy + u_layer_windows[2].zw;
    v_layer_3 = top * u_layer_windows[3].xy + u_layer_windows[3].zw;
    v_layer_detail = gl_Position.w * LAYER_FADE.x + LAYER_FADE.y;
#endif
#endif
#ifdef CONTOURS
    v_contour = vec2(heights.y, 0.5);
    v_index_contour = vec2(heights.y / 5.0, 0.5);
#endif
#ifdef HAZE
    v_haze = haze(gl_Position.w * AIR_PER_DEPTH + AIR_AT_EYE);
#endif
}

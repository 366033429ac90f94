// Follows mesh.vert, and comes before each mode's vertex shader, whose main() ends by calling emit().

// A window turns a mode's ground coordinates into a texture's: times xy, plus zw.
#define SURFACE_WINDOW u_mesh[7]
#define DRAPE_WINDOW u_mesh[8]
#define DETAIL_WINDOW u_mesh[9]
// From a position's height to the number of contours under it, in x and z, and of index contours, in y and w.
#define CONTOUR_WINDOW u_mesh[10]
// Each mode names these for itself.
#define OF_MODE_0 u_mesh[11]
#define OF_MODE_1 u_mesh[12]
#define OF_MODE_2 u_mesh[13]

#ifdef SURFACE
varying vec2 v_surface;
#endif
#ifdef DRAPE
varying vec2 v_drape;
#endif
#ifdef DETAIL
varying vec2 v_detail;
#endif
#ifdef CONTOURS
varying vec2 v_contour;
varying vec2 v_index_contour;
#endif
#ifdef HAZE
// From depth to the thickness of the air: times x, plus y.
uniform vec4 u_air;
varying float v_haze;
#endif

void emit(vec3 position, vec2 ground) {
    gl_Position = project(position);
#ifdef CONTOURS
    vec2 contours = position.y * CONTOUR_WINDOW.xy + CONTOUR_WINDOW.zw;
    v_contour = vec2(contours.x, 0.5);
    v_index_contour = vec2(contours.y, 0.5);
#endif
#ifdef SURFACE
    v_surface = ground * SURFACE_WINDOW.xy + SURFACE_WINDOW.zw;
#endif
#ifdef DRAPE
    v_drape = ground * DRAPE_WINDOW.xy + DRAPE_WINDOW.zw;
#endif
#ifdef DETAIL
    v_detail = ground * DETAIL_WINDOW.xy + DETAIL_WINDOW.zw;
#endif
#ifdef HAZE
    // Not clamped at 0: a vertex behind the eye must not bend the haze of what is in front.
    float air = gl_Position.w * u_air.x + u_air.y;
    v_haze = air / (1.0 + max(air, 0.0));
#endif
}

// What every mode's vertex shader starts with. Its main() ends by calling emit().

// What changes from mesh to mesh is in arrays, since the driver's cost goes by the calls that set it.
// A window turns a mode's ground coordinates into a texture's: times xy, plus zw.
uniform vec4 u_mesh[7];
#define CLIP_FROM_MODEL mat4(u_mesh[0], u_mesh[1], u_mesh[2], u_mesh[3])
#define SURFACE_WINDOW u_mesh[4]
#define DRAPE_WINDOW u_mesh[5]
#define DETAIL_WINDOW u_mesh[6]
// Each mode names these for itself.
uniform vec4 u_of_mode[3];

#ifdef SURFACE
varying vec2 v_surface;
#endif
#ifdef DRAPE
varying vec2 v_drape;
#endif
#ifdef DETAIL
varying vec2 v_detail;
#endif
#ifdef HAZE
// From depth to the thickness of the air: times x, plus y.
uniform vec4 u_air;
varying float v_haze;
#endif

void emit(vec3 position, vec2 ground) {
    gl_Position = CLIP_FROM_MODEL * vec4(position, 1.0);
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

// What every mode's vertex shader starts with. Its main() ends by calling emit().

uniform mat4 u_clip_from_model;

// A window turns a mode's ground coordinates into a texture's: times xy, plus zw.
#ifdef SURFACE
uniform vec4 u_surface_window;
varying vec2 v_surface;
#endif
#ifdef DRAPE
uniform vec4 u_drape_window;
varying vec2 v_drape;
#endif
#ifdef DETAIL
uniform vec4 u_detail_window;
varying vec2 v_detail;
#endif
#ifdef HAZE
// From depth to the thickness of the air: times x, plus y.
uniform vec4 u_air;
varying float v_haze;
#endif

void emit(vec3 position, vec2 ground) {
    gl_Position = u_clip_from_model * vec4(position, 1.0);
#ifdef SURFACE
    v_surface = ground * u_surface_window.xy + u_surface_window.zw;
#endif
#ifdef DRAPE
    v_drape = ground * u_drape_window.xy + u_drape_window.zw;
#endif
#ifdef DETAIL
    v_detail = ground * u_detail_window.xy + u_detail_window.zw;
#endif
#ifdef HAZE
    // Not clamped at 0: a vertex behind the eye must not bend the haze of what is in front.
    float air = gl_Position.w * u_air.x + u_air.y;
    v_haze = air / (1.0 + max(air, 0.0));
#endif
}

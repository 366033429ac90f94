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

void emit(vec3 position, vec2 ground) {
    gl_Position = u_clip_from_model * vec4(position, 1.0);
#ifdef SURFACE
    v_surface = ground * u_surface_window.xy + u_surface_window.zw;
#endif
#ifdef DRAPE
    v_drape = ground * u_drape_window.xy + u_drape_window.zw;
#endif
}

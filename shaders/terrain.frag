// Every mode's fragment shader. Small GPUs run out of fill rate first, so the work is baked into textures.

#ifdef SURFACE
// The ground's finished colour in rgb, and in a the light alone, divided by BRIGHTEST.
uniform sampler2D u_surface;
varying COORDINATE vec2 v_surface;
const float BRIGHTEST = 1.4;
#endif
#ifdef DRAPE
uniform sampler2D u_drape;
varying COORDINATE vec2 v_drape;
#endif
#ifdef DETAIL
// Half of what to multiply by: r in sunlight, g in shade.
uniform sampler2D u_detail;
varying COORDINATE vec2 v_detail;
#endif
#ifdef TINT
uniform vec3 u_tint;
#endif
#ifdef HAZE
uniform vec3 u_haze;
varying float v_haze;
#endif
#ifdef WATER
varying float v_depth;
const vec3 SHALLOWS = vec3(0.22, 0.47, 0.58);
const vec3 DEEPS = vec3(0.10, 0.27, 0.45);
#endif

void main() {
#ifdef SURFACE
    vec4 surface = texture2D(u_surface, v_surface);
#endif
#if defined(TINT)
    vec3 colour = u_tint;
#elif defined(DRAPE)
    vec3 colour = texture2D(u_drape, v_drape).rgb;
#else
    vec3 colour = surface.rgb;
#endif
#if defined(SURFACE) && (defined(TINT) || defined(DRAPE))
    colour *= surface.a * BRIGHTEST;
#endif
#ifdef DETAIL
    vec2 detail = texture2D(u_detail, v_detail).rg;
    colour *= 2.0 * mix(detail.g, detail.r, surface.a * 2.0 - 0.6);
#endif
#ifdef WATER
    float deep = clamp(v_depth, 0.0, 1.0);
    colour = mix(colour, mix(SHALLOWS, DEEPS, deep), clamp(v_depth * 400.0 + 1.0, 0.0, 1.0) * (0.92 + 0.08 * deep));
#endif
#ifdef HAZE
    colour = mix(colour, u_haze, v_haze);
#endif
    gl_FragColor = vec4(colour, 1.0);
}

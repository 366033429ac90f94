// Every mode's fragment shader. Small GPUs run out of fill rate first, so the work is baked into textures.

#ifdef SURFACE
// The ground's finished colour in rgb, and in a the light alone, divided by BRIGHTEST.
uniform sampler2D u_surface;
varying COORDINATE vec2 v_surface;
const float BRIGHTEST = 1.25;
#endif
#ifdef DRAPE
uniform sampler2D u_drape;
varying COORDINATE vec2 v_drape;
#endif
#ifdef TINT
uniform vec3 u_tint;
#endif

void main() {
#if defined(TINT)
    vec3 colour = u_tint;
#elif defined(DRAPE)
    vec3 colour = texture2D(u_drape, v_drape).rgb;
#else
    vec3 colour = texture2D(u_surface, v_surface).rgb;
#endif
#if defined(SURFACE) && (defined(TINT) || defined(DRAPE))
    colour *= texture2D(u_surface, v_surface).a * BRIGHTEST;
#endif
    gl_FragColor = vec4(colour, 1.0);
}

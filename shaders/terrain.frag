// Every mode's fragment shader. Small GPUs run out of fill rate first, so the work is baked into textures.

#ifdef SURFACE
// The baked texture: rgb is the lit colour, and alpha the material. With TINT, rgb
// has only the colour of any water, and alpha is the light on dry ground, divided by BRIGHTEST.
uniform sampler2D u_surface;
varying COORDINATE vec2 v_surface;
const float BRIGHTEST = 1.4;
#endif
#ifdef DRAPE
// A plain picture of the whole map, which unlit shading draws in place of a baked texture.
uniform sampler2D u_drape;
varying COORDINATE vec2 v_drape;
#endif
#ifdef CONTOURS
// In r a line, and in g its opacity.
uniform sampler2D u_contours;
varying COORDINATE vec2 v_contour;
varying COORDINATE vec2 v_index_contour;
// The share of each colour that a line takes away.
const vec3 INK = vec3(0.58, 0.72, 0.85);
#endif
#ifdef TINT
// The ground's colour.
uniform vec3 u_tint;
#endif
#ifdef HAZE
uniform vec3 u_haze;
varying float v_haze;
#else
const vec3 u_haze = vec3(0.0);
const float v_haze = 0.0;
#endif

void main() {
#ifdef SURFACE
    vec4 surface = texture2D(u_surface, v_surface);
#endif
#if defined(TINT) && defined(SURFACE)
    vec3 colour = u_tint * surface.a * BRIGHTEST + surface.rgb;
#elif defined(TINT)
    vec3 colour = u_tint;
#elif defined(DRAPE)
    vec3 colour = texture2D(u_drape, v_drape).rgb;
#else
    vec3 colour = surface.rgb;
#endif
#ifdef CONTOURS
    vec4 lines = vec4(texture2D(u_contours, v_contour).rg, texture2D(u_contours, v_index_contour).rg);
    vec2 inked = clamp(lines.xz * vec2(1.6, 1.5) - vec2(0.75, 0.5), 0.0, 1.0) * lines.yw;
    colour -= colour * INK * max(0.65 * inked.x, inked.y);
#endif

#if defined(MATERIALS) || defined(LAYERS)
    // The share of the ground's colour that gets through the haze.
    float clear = 1.0 - v_haze;
#ifdef MATERIALS
    vec3 seen = materials(colour, surface.a, clear);
#else
    vec3 seen = colour * clear;
#endif
#ifdef LAYERS
    seen = layers(colour, seen, clear);
#endif
    gl_FragColor = vec4(seen + u_haze * v_haze, 1.0);
#else
    gl_FragColor = vec4(mix(colour, u_haze, v_haze), 1.0);
#endif
}

// Water. Waves bend one read of a table of its colours, and glitter where they mirror the sun.

// In rg the slopes of waves, which are level at a half.
uniform sampler2D u_ripples;
// bake/water.rs says what this holds.
uniform sampler2D u_colours;
// The distance from the shore in texels, from -1 to 1, and how deep the water looks. The open sea has the whole map's.
uniform sampler2D u_shore;

varying COORDINATE vec2 v_swell;
#ifdef NEAR
varying COORDINATE vec2 v_ripples;
#endif
// Divided by the depth, this is the slope that a wave needs to mirror the sun, as the ripples' texture has it.
varying vec2 v_glitter;
varying float v_haze;
#ifdef OPEN_SEA
// How far within each of the map's sides this is.
varying vec4 v_inside;
#else
varying COORDINATE vec2 v_shore;
// The depth at which a texel of the shore is one pixel wide.
varying float v_texel_depth;
#endif

// LookUniforms in render/water/frame.rs.
uniform vec4 u_look[3];
#define HORIZON u_look[0].rgb
// The eye's height over the water. Divided by the depth, it is about the sine of the angle that the water is seen at.
#define EYE_HEIGHT u_look[0].w
#define GLITTER u_look[1].rgb
// How deep the open sea looks.
#define OPEN_DEEPNESS u_look[1].w
// The share of the smaller ripples in the waves.
#define FINE u_look[2].x

void main() {
    float per_depth = gl_FragCoord.w;
    vec2 slope = texture2D(u_ripples, v_swell).rg;
#ifdef NEAR
    slope += (texture2D(u_ripples, v_ripples).rg - 0.5) * FINE;
#endif

#ifdef OPEN_SEA
    vec2 inside = min(v_inside.xy, v_inside.zw);
    float outside = -min(inside.x, inside.y);
    float rim = texture2D(u_shore, v_inside.xy).TWO_CHANNELS.y;
    float deepness = mix(OPEN_DEEPNESS, rim, exp2(-60.0 * max(outside, 0.0)));
#else
    vec2 shore = texture2D(u_shore, v_shore).TWO_CHANNELS;
    float deepness = shore.y;
#endif
    float facing = EYE_HEIGHT * per_depth + 0.5 * slope.x - 0.25;
    vec4 water = texture2D(u_colours, vec2(facing, deepness));
#ifdef OPEN_SEA
    float opacity = step(-0.001, outside);
#else
    float opacity = min((shore.x - 0.5) * (6.0 + v_texel_depth * per_depth), water.a);
#endif
#ifdef GAPS
    // The depth of water that is not there would hide the sky.
    if (opacity <= 0.0) discard;
#endif

    vec2 off_sun = slope - v_glitter * per_depth;
    vec3 colour = water.rgb + GLITTER * exp2(-96.0 * dot(off_sun, off_sun));
    gl_FragColor = vec4(mix(colour, HORIZON, v_haze), opacity);
}

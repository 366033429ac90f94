// Water: its own colour by its depth, with the sky and the sun mirrored in its waves.

// In rg the slopes of waves.
uniform sampler2D u_ripples;
varying COORDINATE vec2 v_swell;
#ifdef NEAR
varying COORDINATE vec2 v_ripples;
#endif
// The distance from the shore in texels, from -1 to 1, and how deep the water looks. The open sea has the whole map's.
uniform sampler2D u_shore;
// The way from the eye, and the depth.
varying vec4 v_sight;
#ifdef OPEN_SEA
// How far within each of the map's sides this is.
varying vec4 v_inside;
#else
varying COORDINATE vec2 v_shore;
varying float v_texel_depth;
#endif

uniform vec4 u_light[5];
#define TOWARDS_SUN u_light[0].xyz
#define SUNLIGHT u_light[1].rgb
#define DAYLIGHT u_light[2].rgb
#define HORIZON u_light[3].rgb
#define ZENITH u_light[4].rgb
// From a depth to the thickness of the air.
#define AIR_PER_DEPTH u_light[0].w
#define AIR_AT_EYE u_light[1].w
#define AIR (v_sight.w * AIR_PER_DEPTH + AIR_AT_EYE)
// How deep the open sea looks.
#define OPEN_DEEPNESS u_light[2].w
// How strong the smaller ripples are.
#define FINE u_light[3].w

const vec3 SHALLOWS = vec3(0.16, 0.44, 0.48);
const vec3 DEEPS = vec3(0.05, 0.20, 0.35);

void main() {
    vec3 sight = normalize(v_sight.xyz / v_sight.w);
    vec2 slope = (texture2D(u_ripples, v_swell, -0.5).rg - 0.5) * 0.45;
#ifdef NEAR
    slope += (texture2D(u_ripples, v_ripples, -0.5).rg - 0.5) * (0.45 * FINE);
#endif
    float facing = clamp(abs(sight.y) + dot(sight.xz, slope), 0.0, 1.0);
    vec3 mirrored = normalize(vec3(sight.xz - 2.0 * facing * slope, 2.0 * facing - abs(sight.y))).xzy;

#ifdef OPEN_SEA
    vec2 inside = min(v_inside.xy, v_inside.zw);
    float outside = -min(inside.x, inside.y);
    float rim = texture2D(u_shore, v_inside.xy).TWO_CHANNELS.y;
    float deepness = mix(OPEN_DEEPNESS, rim, 1.0 / (1.0 + 3000.0 * min(outside * outside, 1.0)));
    float cover = step(-0.001, outside);
    float murk = 1.0;
#else
    vec2 shore = texture2D(u_shore, v_shore).TWO_CHANNELS;
    float offshore = shore.x * 2.0 - 1.0;
    float deepness = shore.y;
    float cover = clamp(offshore * clamp(v_texel_depth / v_sight.w, 3.0, 60.0), 0.0, 1.0);
    float murk = clamp(0.3 + 4.0 * min(deepness, offshore), 0.3, 1.0);
#endif
#ifdef GAPS
    // The depth of water that is not there would hide the sky.
    if (cover <= 0.0) discard;
#endif

    // Waves too small to see tilt the water, so that it never mirrors the very horizon.
    float low = 0.88 - 0.88 * abs(mirrored.y);
    float grazing = (1.0 - facing) * (1.0 - facing);
    float reflectance = 0.05 + 0.62 * grazing * grazing;
    vec3 colour = mix(mix(SHALLOWS, DEEPS, deepness) * DAYLIGHT, mix(ZENITH, HORIZON, low * low * low), reflectance);
    vec3 off_sun = mirrored - TOWARDS_SUN;
    vec2 glitter = 1.0 / (1.0 + dot(off_sun, off_sun) * vec2(160.0, 14.0));
    colour += SUNLIGHT * dot(glitter * glitter, vec2(0.9, 0.25)) * (0.35 + reflectance);

    float air = max(AIR, 0.0);
    gl_FragColor = vec4(mix(HORIZON, colour, 1.0 / (1.0 + air)), cover * max(murk, reflectance + 0.2));
}

// Comes before terrain.frag. Both functions give what to multiply the baked colour by, which averages 1.

#if defined(MATERIALS) || defined(LAYERS)
varying vec3 v_nearness;
#endif

#ifdef MATERIALS
// The patterns of soft ground, scree, rock and snow, one in each channel.
uniform sampler2D u_coarse;
varying COORDINATE vec2 v_coarse;
varying COORDINATE vec2 v_coarse_side;
#ifdef NEAR
// The patterns of grass, soil, scree and rock, one in each channel.
uniform sampler2D u_fine;
varying COORDINATE vec2 v_middle;
varying COORDINATE vec2 v_middle_side;
varying COORDINATE vec2 v_fine;
#endif
// The change in colour at each link of the chain of materials, as a share of the colour there.
uniform mat4 u_links;

// The strength of each coarse pattern.
#if defined(PICTURED)
// A picture counts as soft ground, and has a pattern of its own.
const vec4 COARSE = vec4(0.1, 0.45, 0.8, 0.2);
#elif defined(GRASS)
const vec4 COARSE = vec4(0.5, 0.55, 0.75, 0.2);
#else
const vec4 COARSE = vec4(0.45, 0.6, 0.8, 0.2);
#endif
// How much noise frays the edge at each link.
const vec4 FRAY = vec4(0.62, 1.3, 1.8, 1.3);

// Cliffs are mapped from the side. Where a coordinate loses its precision by being chosen, that is always one side.
#ifdef PRECISE
#define PATTERN(top, side, bias) (texture2D(u_coarse, material > 3.07 ? vec2(top.x + top.y * sign(3.18 - material), side.y) : top, bias) - 0.5)
#else
#define PATTERN(top, side, bias) (mix(texture2D(u_coarse, top, bias), texture2D(u_coarse, side, bias), step(3.07, material)) - 0.5)
#endif

// The material is a place on the chain: snow at -1, soft ground, soil, scree, and rock at 3. A cliff is at 3.14, or
// at 3.4 if it runs along the diagonal on which x + z does not change.
// This function works on whole vectors where it can, which makes a Mali-400 spill the fewest registers.
vec3 materials(float material, vec3 baked) {
    vec3 nearness = clamp(v_nearness * vec3(3.0, 1.0, 1.5), 0.0, 1.0);
    vec4 coarse = PATTERN(v_coarse, v_coarse_side, 0.0);
    float noise = coarse.r;
    float sharpness = 1.0 + 5.0 * nearness.y;
    coarse *= COARSE;
    // The patterns of soft ground, soil, scree and rock. Snow has a variable of its own.
    vec4 patterns = coarse.rrgb;
    float snow = coarse.a;
#ifdef NEAR
    vec4 middle = PATTERN(v_middle, v_middle_side, -1.0) * nearness.z;
    vec4 fine = (texture2D(u_fine, v_fine, -1.0) - 0.5) * nearness.z;
#ifndef GRASS
    fine.r = 0.7 * fine.g;
#endif
    noise += 0.4 * middle.r + 0.12 * fine.g;
    sharpness += 20.0 * nearness.z * nearness.z;
    // Thickets would look flat from close by.
    patterns *= 1.0 - vec4(0.5, 0.5, 0.0, 0.0) * nearness.z;
    patterns += middle.rrgb * vec4(0.35, 0.35, 0.6, 0.7) + fine * vec4(0.9, 0.7, 0.9, 0.6);
    snow += 0.22 * middle.a + 0.12 * fine.g;
#endif

    // How far past each link this is: as it was baked, and with an edge that is sharp and frayed.
    vec4 past = material - vec4(-1.0, 0.0, 1.0, 2.0);
    vec4 links = clamp((past - 0.5 + noise * FRAY) * sharpness + 0.5, 0.0, 1.0);
    vec4 moved = links - clamp(past, 0.0, 1.0);
#ifdef GRASS
    // High ground has no green to lose.
    moved.y *= clamp(dot(baked, vec3(-6.0, 12.0, -6.0)) - 0.2, 0.0, 1.0);
#endif
    vec3 recolouring = (u_links * moved).rgb;

    float pattern = snow * (1.0 - links.x) + dot(patterns, links - vec4(links.yzw, 0.0));
#ifdef GRASS
    // Grass is yellower where it is lighter.
    recolouring += vec3(0.25, 0.0, 0.0) * (pattern * (links.x - links.y));
#endif
    return 1.0 + (recolouring + pattern) * nearness.x;
}
#endif

#ifdef LAYERS
// Each channel is a layer's share. Beyond the near range LAYERS is 0, and the layers only hide the materials.
uniform sampler2D u_drape;
varying COORDINATE vec2 v_drape;
// Each column is a layer's mean colour.
uniform mat4 u_means;
// Stands in for the colour of the ground that the layers are mixed with.
const float GROUND = 0.4;
#if LAYERS > 0
uniform sampler2D u_layer_0;
uniform sampler2D u_layer_1;
uniform sampler2D u_layer_2;
uniform sampler2D u_layer_3;
varying COORDINATE vec2 v_layer_0;
varying COORDINATE vec2 v_layer_1;
varying COORDINATE vec2 v_layer_2;
varying COORDINATE vec2 v_layer_3;
#endif

// The factor is what materials() gave for the ground under the layers.
vec3 layers(vec3 factor) {
    vec4 shares = texture2D(u_drape, v_drape);
    float ground = GROUND - dot(shares, vec4(GROUND));
    vec3 mean = (u_means * shares).rgb;
    vec3 change = ground * (factor - 1.0);
#if LAYERS > 0
    vec3 colour = texture2D(u_layer_0, v_layer_0, -0.7).rgb * shares.r;
#if LAYERS > 1
    colour += texture2D(u_layer_1, v_layer_1, -0.7).rgb * shares.g;
#endif
#if LAYERS > 2
    colour += texture2D(u_layer_2, v_layer_2, -0.7).rgb * shares.b;
#endif
#if LAYERS > 3
    colour += texture2D(u_layer_3, v_layer_3, -0.7).rgb * shares.a;
#endif
    change += (colour - mean) * clamp(v_nearness.z * 3.0, 0.0, 1.0);
#endif
    return 1.0 + change / (mean + ground);
}
#endif

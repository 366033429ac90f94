// Comes before terrain.frag. It adds what is too fine to bake: the ground's patterns, and crisp edges between them.

#ifdef MATERIALS
// In rgba: noise, stones, crags, and the grain of grass or soil.
uniform sampler2D u_patterns;
// What each material makes of them. bake/material_table.rs says what its channels hold.
uniform sampler2D u_materials;
varying COORDINATE vec2 v_top;
varying COORDINATE vec2 v_side;
// The strength of the patterns, which is over TABLE_UNIT close by, and falls to 0 at the end of the middle range.
varying float v_detail;
#ifdef NEAR
// The fine size needs no strength, since it fades in its mipmaps.
varying COORDINATE vec2 v_fine_top;
varying COORDINATE vec2 v_fine_side;
#endif

// The table's red and alpha where they change nothing.
const float UNCHANGED = 0.5;
// What a channel of 1 stands for.
const float TABLE_UNIT = 2.0;

// Returns the colour, of which `clear` gets through the haze. `place` is on the chain of materials, from snow to cliffs.
vec3 materials(vec3 baked, float place, float clear) {
    vec4 top = texture2D(u_patterns, v_top);
    float noise = top.r;
    // From afar, stony ground is crags that are seen from above.
    float stones = top.b;
    float crags = texture2D(u_patterns, v_side).b;
#ifdef NEAR
    vec4 fine = texture2D(u_patterns, v_fine_top) - 0.5;
    noise += fine.r;
    stones += fine.g;
    crags += texture2D(u_patterns, v_fine_side).b - 0.5;
#endif
    vec4 material = texture2D(u_materials, vec2(place, noise));
    float detail = clamp(v_detail, 0.0, TABLE_UNIT);
#ifdef GRASS
    // High ground is soft too, but has no blades to show, and no green to lose at an edge.
    float softness = baked.g - baked.b;
#else
    float softness = material.a;
#endif

    // The order of these sums matters: in some others a Mali-400 spills registers, and a Pi 3 takes 4 instructions more.
    float gain = material.r;
#ifdef NEAR
    gain += softness * fine.a;
#endif
    gain = gain + material.g * stones + material.b * crags - UNCHANGED;
#ifdef GRASS
    baked.g += softness * (material.a - UNCHANGED) * detail;
#endif
    return baked * (clear + gain * detail);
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
// The strength of their pictures, which is over 1 close by, and falls to 0 at the end of the near range.
varying float v_layer_detail;
#endif

// Returns the colour, of which `clear` gets through the haze. `baked` has the layers' mean colours in it, and `bare` is
// what the materials make of it.
vec3 layers(vec3 baked, vec3 bare, float clear) {
    vec4 shares = texture2D(u_drape, v_drape);
    float ground = GROUND - dot(shares, vec4(GROUND));
    vec3 mean = (u_means * shares).rgb;
    vec3 covering = mean;
#if LAYERS > 0
    vec3 colour = texture2D(u_layer_0, v_layer_0).rgb * shares.r;
#if LAYERS > 1
    colour += texture2D(u_layer_1, v_layer_1).rgb * shares.g;
#endif
#if LAYERS > 2
    colour += texture2D(u_layer_2, v_layer_2).rgb * shares.b;
#endif
#if LAYERS > 3
    colour += texture2D(u_layer_3, v_layer_3).rgb * shares.a;
#endif
    covering = mix(mean, colour, clamp(v_layer_detail, 0.0, 1.0));
#endif
    // The least mean keeps black from being divided by itself.
    return (baked * clear * covering + bare * ground) / max(mean + ground, 0.001);
}
#endif

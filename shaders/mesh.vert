// What the vertex shaders of the land, the plinth and the water start with.

// What changes from mesh to mesh is in one array, since the driver's cost goes by the calls that set it.
uniform vec4 u_mesh[14];

// ProjectionUniforms in render/projector.rs. The shader that follows names the rest of the array.
#define CLIP_FROM_MESH mat4(u_mesh[0], u_mesh[1], u_mesh[2], u_mesh[3])
// How a planet's curve moves a position: the factors of x x, x z and z z.
#define BEND_XX u_mesh[4].xyz
#define BEND_XZ u_mesh[5].xyz
#define BEND_ZZ u_mesh[6].xyz

vec4 project(vec3 position) {
#ifdef CURVED
    vec3 along_x = BEND_XX * position.x + BEND_XZ * position.z;
    position += along_x * position.x + BEND_ZZ * (position.z * position.z);
#endif
    return CLIP_FROM_MESH * vec4(position, 1.0);
}

// The share of a colour that the haze takes the place of. Things are half hidden by air of thickness 1.
float haze(float air) {
    // It is not clamped at 0: a vertex behind the eye must not bend the haze of what is in front.
    return air / (1.0 + max(air, 0.0));
}

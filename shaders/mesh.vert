// What the land's and the plinth's vertex shaders start with.

// What changes from mesh to mesh is in one array, since the driver's cost goes by the calls that set it.
uniform vec4 u_mesh[14];

// The first four are a matrix. The next three are the factors of x x, x z and z z, which are a planet's curve.
vec4 project(vec3 position) {
#ifdef CURVED
    vec3 along_x = u_mesh[4].xyz * position.x + u_mesh[5].xyz * position.z;
    position += along_x * position.x + u_mesh[6].xyz * (position.z * position.z);
#endif
    return mat4(u_mesh[0], u_mesh[1], u_mesh[2], u_mesh[3]) * vec4(position, 1.0);
}

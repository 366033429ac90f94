uniform sampler2D u_picture;

varying COORDINATE vec2 v_corner;

void main() {
    gl_FragColor = texture2D(u_picture, v_corner);
}

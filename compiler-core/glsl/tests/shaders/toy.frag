#define ROTATE(a) mat2(cos(a + vec4(0, 11, 33, 0)))
#if __VERSION__ >= 300 && !defined(GL_ES)
const float SCALE = exp2(3.);
#endif

void mainImage(out vec4 pixel, vec2 at) {
    vec2 p = (at + at - iResolution.xy) / iResolution.y;
    for (float i = 0.; i++ < SCALE;) p *= ROTATE(iTime), pixel += texture(iChannel0, p) / i;
    pixel *= texture(iChannel1, vec3(p, 1));
}

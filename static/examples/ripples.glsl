// Shadertoy style: mainImage and the i* uniforms need
// no declarations. Set DROPS under Defines, above.

#ifndef DROPS
#define DROPS 3
#endif

// The height of a ring that spreads from a centre.
float ring(vec2 point, vec2 centre, float age) {
    float radius = distance(point, centre);
    float wave = sin(40.0 * radius - 6.0 * age);
    return wave * exp(-4.0 * radius);
}

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 point = (pixel - 0.5 * iResolution.xy) / iResolution.y;

    float height = 0.0;
    for (int drop = 0; drop < DROPS; drop++) {
        float turn = 2.4 * float(drop);
        vec2 centre = 0.3 * vec2(cos(turn), sin(turn));
        height += ring(point, centre, iTime + turn);
    }

    vec3 deep = vec3(0.02, 0.16, 0.28);
    vec3 crest = vec3(0.55, 0.85, 0.90);
    color = vec4(mix(deep, crest, 0.3 + 0.4 * height), 1.0);
}

#version 120
// Old OpenGL, with words that later became keywords.
attribute vec3 tangent;
varying vec3 sample;
uniform float buffer = 1.0;
struct Layer { float weight; sampler2D height; };
uniform Layer layers[2];

void main() {
    float height = 0.0;
    for (int i = 0; i < 2; i++) height += layers[i].weight * texture2DLod(layers[i].height, gl_MultiTexCoord0.st, 0.0).r;
    sample = gl_NormalMatrix * tangent * buffer * height;
    gl_FrontColor = gl_LightSource[0].diffuse * gl_FrontMaterial.diffuse * gl_Color;
    gl_TexCoord[1] = gl_MultiTexCoord0;
    gl_Position = ftransform();
}

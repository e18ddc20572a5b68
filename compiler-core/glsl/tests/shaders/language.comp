#version 450
// Evaluation order, copying, control flow and buffer layout. Each `put` writes the next word of the buffer.
layout(local_size_x = 1) in;
layout(constant_id = 0) const int COUNT = 3;
const int TWICE = COUNT * 2;

struct Inner { bool flag; vec3 v; mat2x3 m; };
struct Outer { Inner inner[2]; uint tag; };
layout(std430, binding = 0) buffer Memory {
    int zero;
    Outer outer;
    layout(row_major) mat3x2 rows;
    bvec2 flags;
    vec3 tight;
    float after;
    int r[];
};

int next = zero;
int counter;
shared ivec4 scratch;

void put(int value) { r[next++] = value; }
void put(bool value) { put(int(value)); }
void put(float value) { put(int(value * 16.0)); }
void put(vec3 value) { put(value.x); put(value.y); put(value.z); }
void put(mat3 value) { for (int i = 0; i < 3; i++) put(value[i]); }

int bump() { return ++counter; }
int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
void both(inout int a, inout int b) { a += 1; b += 10; put(a); }
void widen(out int a) { a = 7; }
void fill(out vec2 v) { v = vec2(1, 2); }
int changesCopy(int a) { a *= 2; return a; }
int peek(inout int a) { a = 50; return counter; }
int pick(float) { return 1; }
int pick(double) { return 2; }
int pick(uvec2) { return 3; }
int[3] triple(int a) { return int[](a, a + 1, a + 2); }

int fall(int selector) {
    int sum = 0;
    switch (selector) {
    case 0: int late = 5; sum += late;
    case 1: case -2: late = 20; sum += late; break;
    default: sum += 300;
    case 7: { sum += 4000; if (sum > 4000) return -sum; }
    }
    return sum;
}

void order() {
    counter = zero;
    put(digits(bump(), bump(), bump()));
    put(zero != 0 && bump() > 0);
    put(zero == 0 || bump() > 0);
    put(zero == 0 ? bump() : bump() * 100);
    put((bump(), bump()));
    int i = zero, a[4] = int[4](0, 0, 0, 0);
    a[i++] += 5;
    a[++i]--;
    put(digits(a[0], a[2], i));
    int before = i;
    put(i++ + before);
}

void copying() {
    int a = 1 + zero, b = 2;
    swap(a, b);
    put(a * 10 + b);
    both(a, a);
    float f;
    widen(f);
    put(f);
    vec3 v = vec3(9);
    fill(v.zx);
    put(v);
    put(changesCopy(b) + b);
    counter = 4;
    put(peek(counter) + counter);
    put(digits(pick(a), pick(1.0lf), pick(ivec2(a))));
    put(triple(a)[zero + 2]);
    scratch = ivec4(1, 2, 3, 4);
    scratch.wy += ivec2(10, 20);
    scratch.zyx[zero] = 8;
    put(digits(scratch.y, scratch.z, scratch.w));
}

void flow() {
    for (int i = -2; i < 9; i++) put(fall(i + zero));
    int n = zero;
    do { if (++n == 2) continue; put(n); } while (n < 4);
    while (bool more = n > 0) { n -= 3; put(more); }
    for (;;) { switch (n++) { case 0: continue; case 1: break; } if (n > 1) break; }
    put(n);
    do { return; } while (true);
}

void matrices() {
    float one = float(zero + 1);
    mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6) * one;
    put(mat3(m));
    put(mat3(mat4(one * 3.0)));
    put(m * transpose(m));
    put(-mat3(vec2(one, 2), 3, vec4(4, 5, 6, 7), ivec2(8, 9)) / 2.0 + one);
    put(vec3(vec3(1, 2, 3) * m, ivec4(m).w));
    m++;
    m[zero + 1][zero] = 20.0;
    put(m[1]);
    put(m == m * one);
}

void memory() {
    Inner inner = { zero == 0, vec3(1, 2, 3), { { 4, 5, 6 }, { 7, 8, 9 } } };
    outer = Outer(Inner[](inner, inner), 11u);
    outer.inner[zero + 1].flag = false;
    Outer copy = outer;
    put(copy.inner[0] == inner);
    put(copy.inner[1] != inner);
    rows = mat3x2(1, 2, 3, 4, 5, 6);
    rows[zero + 2].yx = vec2(7, 8);
    flags = not(flags);
    tight.zx = vec2(12, 13);
    after = 14.0;
    const int primes[] = { 2, 3, 5, 7 };
    int sized[TWICE];
    put(primes[zero + 3] * sized.length());
    put(r.length());
    put(atomicCompSwap(r[0], 123, 1) + atomicMax(r[1], -1));
}

void main() {
    order();
    copying();
    flow();
    matrices();
    memory();
}

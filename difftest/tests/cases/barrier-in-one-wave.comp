#version 450
// A barrier within one wave needs no instruction, but a neighbour's slot must still be read again after it.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Results { uint results[]; };
shared uint slots[5];

void main() {
    uint me = gl_LocalInvocationID.x;
    slots[me + 1] = 0;
    barrier();
    slots[me] = me + 1;
    barrier();
    uint first = slots[me + 1];
    barrier();
    slots[me] = 10 * first;
    barrier();
    results[me] = first + slots[me + 1];
}

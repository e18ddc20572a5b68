//! Compiles GLSL and SPIR-V to AMD machine code, with statistics and registers.

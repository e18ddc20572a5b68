//! Reads SPIR-V and translates it to Wavescope's IR.

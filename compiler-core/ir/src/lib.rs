//! Scalar SSA with structured control flow, and its optimiser.

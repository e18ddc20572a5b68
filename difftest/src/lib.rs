//! Checks the compiler and the emulator against lavapipe and ACO.

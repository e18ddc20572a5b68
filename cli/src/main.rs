//! The wavescope command.

fn main() {}

//! Set-up, build, test and measurement tasks.

fn main() {}

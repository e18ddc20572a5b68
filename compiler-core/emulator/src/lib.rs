//! Runs AMD machine code wave by wave, more strictly than hardware.

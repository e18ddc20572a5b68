//! Turns Wavescope's IR into AMD machine code.

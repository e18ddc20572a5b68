//! Statistics of AMD machine code.

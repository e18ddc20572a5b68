//! Statistics of AMD machine code.

mod statistics;

pub use statistics::{StatisticRow, Statistics};

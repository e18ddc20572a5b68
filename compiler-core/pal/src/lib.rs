//! The two file formats around AMD's driver: the `.pipe` file that describes a pipeline, and the code object that
//! holds its machine code.

pub mod code_object;
pub mod pipe;

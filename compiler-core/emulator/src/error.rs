//! Why a run stopped.

use std::fmt;

/// The kinds of thing that stop a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The program's registers or layout, or the caller's resources, do not allow a launch.
    Launch,
    /// The words do not decode, or the emulator does not model the instruction.
    Unsupported,
    /// A register is touched while a memory instruction still owns it.
    MissingWait,
    /// Two instructions are closer together than the chip allows.
    Hazard,
    /// A register, LDS address or scratch address lies beyond what the launch registers allocate.
    Allocation,
    /// A value that was never written reaches memory, an export or a branch.
    Undefined,
    /// An access to unmapped memory, or through a malformed descriptor.
    Memory,
    /// Exports, messages or barriers are used in a way that hangs or corrupts the pipeline.
    Protocol,
    /// A workgroup used up its instruction budget. The instruction is the branch of the loop that did not end.
    Budget,
    /// The observer ended the run.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub fault: Fault,
    pub message: String,
    /// The byte offset and text of the instruction that was stopped.
    pub instruction: Option<(u32, String)>,
}

/// Boxed, so that the success path of every instruction returns in a register.
pub(crate) type Outcome<T = ()> = Result<T, Box<Error>>;

impl Fault {
    #[cold]
    pub(crate) fn error(self, message: impl fmt::Display) -> Box<Error> {
        Box::new(Error { fault: self, message: message.to_string(), instruction: None })
    }

    #[cold]
    pub(crate) fn stop<T>(self, message: impl fmt::Display) -> Outcome<T> {
        Err(self.error(message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.instruction {
            Some((offset, text)) => write!(formatter, "`{text}` at offset {offset:#x}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

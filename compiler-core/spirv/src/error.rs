//! Why a module is refused. The place is added once, by whoever knows which instruction was being read.

use std::fmt;

use spirv::Op;
use wavescope_source::Diagnostic;

#[derive(Debug)]
pub struct Error(Box<str>);

pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::error::Error::new(format_args!($($message)*))) };
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($message)*);
        }
    }};
}

pub(crate) use {bail, ensure};

impl Error {
    #[cold]
    pub fn new(message: fmt::Arguments) -> Self {
        Error(message.to_string().into())
    }

    /// Names the feature that an instruction belongs to.
    pub fn unsupported(op: Op) -> Self {
        const FEATURES: [(&str, &str); 7] = [
            ("RayQuery", "ray queries"),
            ("AccelerationStructure", "ray queries"),
            ("Cooperative", "cooperative matrices"),
            ("Untyped", "untyped pointers and descriptor heaps"),
            ("BufferEXT", "descriptor heaps"),
            ("SizeOfEXT", "descriptor heaps"),
            ("Interlock", "fragment shader interlocks"),
        ];
        let name = format!("{op:?}");
        match FEATURES.iter().find(|(part, _)| name.contains(part)) {
            Some((_, feature)) => Error::new(format_args!("{feature} are not supported yet")),
            None => Error::new(format_args!("this instruction is not supported here")),
        }
    }

    /// The diagnostic for a fault in the instruction at this word offset.
    pub fn at(self, words: &[u32], at: usize) -> Diagnostic {
        let message = self.0;
        Diagnostic::error(match words.get(at).and_then(|word| Op::from_u32(word & 0xffff)) {
            Some(op) => format!("{message} (Op{op:?} at word {at})"),
            None => format!("{message} (at word {at})"),
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        Diagnostic::error(error.0)
    }
}

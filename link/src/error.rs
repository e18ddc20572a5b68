//! Why a link or saved work cannot be made or opened, in words for the user.

use std::fmt;

use crate::{MAX_FILES, MAX_UNPACKED_BYTES, MAX_VALUES};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The fragment does not start with a version, as in `v1=`.
    NoLink,
    /// A later release made it, in the format with this number.
    Newer(u32),
    CutOff,
    Damaged,
    TooLarge,
    TooManyFiles,
    TooManyValues,
    /// It unpacks, but to something other than the format allows.
    Invalid(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::NoLink => write!(f, "this is not a Wavescope link, which has `#v1=` after the page's address"),
            Error::Newer(version) => {
                write!(f, "the link is of version {version}, from a newer Wavescope than this, which reads version 1")
            }
            Error::CutOff => write!(f, "the link is cut off, so ask its sender for the whole of it"),
            Error::Damaged => write!(f, "the link is damaged: some of its characters were changed or lost"),
            Error::TooLarge => write!(f, "the link is too large: it may unpack to {} MiB", MAX_UNPACKED_BYTES >> 20),
            Error::TooManyFiles => write!(f, "the link is too large: it may hold {MAX_FILES} files"),
            Error::TooManyValues => write!(f, "the link is too large: it may hold {MAX_VALUES} keys and list items"),
            Error::Invalid(cause) => write!(f, "the content is damaged or not valid: {cause}"),
        }
    }
}

impl std::error::Error for Error {}

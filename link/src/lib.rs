//! The formats in which users keep their work: links, and what the page saves in the browser.
//!
//! Whatever was stored must open whole in every later release. So these types are apart from the compiler's, which may
//! change, and they change in one way only: by gaining a key whose absence means what it meant before.
//!
//! ```
//! use wavescope_link::{File, Link};
//!
//! let files = vec![File::new("a.comp", b"void main() {}")];
//! let link = Link { files, target: Some("gfx1030".into()), ..Link::default() };
//! let address = format!("https://example.org/wavescope/#{}", link.to_fragment()?);
//! assert_eq!(Link::from_address(&address)?.content, link);
//! # Ok::<(), wavescope_link::Error>(())
//! ```

mod error;
mod file;
mod fragment;
mod json;
mod link;
mod mirror;
pub mod options;
mod run;
mod saved;

pub use error::Error;
pub use file::File;
pub use fragment::{MAX_FILES, MAX_UNPACKED_BYTES, MAX_VALUES};
pub use json::Opened;
pub use link::{Axis, Comparison, Compiler, Lines, Link};
pub use mirror::Mirror;
pub use run::Run;
pub use saved::SavedWork;

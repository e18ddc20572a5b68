//! Writes reports as HTML that needs no script: a whole document for the command, and the results for an embed.
//!
//! Users' text reaches the markup only through maud, which escapes it.
//!
//! ```
//! use wavescope_core::{File, Request, compile};
//!
//! let request = Request { files: vec![File::new("a.comp", "void main() {}")], ..Request::default() };
//! let mut document = wavescope_html::Document::default();
//! document.add(&compile(&request).report(0), &request.files);
//! assert!(document.finish().contains("s_endpgm"));
//! ```

mod document;
mod results;
pub mod syntax;

pub use document::Document;
pub use results::{Layout, Pane, results};

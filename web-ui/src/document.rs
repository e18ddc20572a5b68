//! The one file that the playground has open.

use std::rc::Rc;

use wavescope_core::input::{self, Content};
use wavescope_core::{File, Stage};

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub name: Rc<str>,
    pub body: Body,
    /// The stage that the user picked. Without one, the file tells.
    pub stage: Option<Stage>,
    /// Whether it holds typed text, which exists nowhere else.
    pub edited: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Text(Rc<str>),
    Spirv(Rc<[u8]>),
    CodeObject(Rc<[u8]>),
}

impl Document {
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        let body = match input::identify(bytes) {
            Content::Glsl(text) | Content::Wgsl(text) | Content::SpirvText(text) | Content::Assembly(text) => Body::Text(text.into()),
            Content::Spirv => Body::Spirv(bytes.into()),
            Content::Elf => Body::CodeObject(bytes.into()),
        };
        Document { name: name.into(), body, stage: None, edited: false }
    }

    pub fn text(&self) -> Option<&Rc<str>> {
        match &self.body {
            Body::Text(text) => Some(text),
            Body::Spirv(_) | Body::CodeObject(_) => None,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Text(text) => text.as_bytes(),
            Body::Spirv(bytes) | Body::CodeObject(bytes) => bytes,
        }
    }

    pub fn file(&self) -> File {
        File::new(&*self.name, self.bytes())
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn text_is_decoded_however_it_was_saved() {
        let text = "// café\nvoid main() {}";
        let marked = format!("\u{feff}{text}");
        let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
        for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(Document::new("a.frag", &bytes).body, Body::Text(text.into()));
        }
    }

    #[wasm_bindgen_test]
    fn binaries_are_told_by_content_and_kept_as_they_are() {
        let spirv = [0x03, 0x02, 0x23, 0x07, 0xff, 0xfe];
        assert_eq!(Document::new("a.frag", &spirv).body, Body::Spirv(spirv.into()));
        assert_eq!(Document::new("a", b"\x7fELF\xff").file().bytes, b"\x7fELF\xff");
    }
}

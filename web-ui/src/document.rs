//! An open file, with the choices that belong to it.

use std::collections::BTreeMap;
use std::rc::Rc;

use wavescope_core::input::{self, Content};
use wavescope_core::{EntryPoint, File, Stage};

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// Given when it is opened, and never used twice.
    pub id: u32,
    pub name: Rc<str>,
    pub body: Body,
    /// The names in its `#include` lines, and in the `fileName` lines of a pipeline file.
    pub includes: Rc<[String]>,
    /// What the user picked. Otherwise the file tells.
    pub stage: Option<Stage>,
    pub entry_point: Option<String>,
    /// Typed values of specialisation constants, by key.
    pub constants: BTreeMap<String, String>,
    /// Whether it holds typed text, which exists nowhere else.
    pub edited: bool,
    pub is_example: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Text(Rc<str>),
    /// With the stage of its first entry point.
    Spirv(Rc<[u8]>, Option<Stage>),
    CodeObject(Rc<[u8]>),
}

impl Document {
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        let body = match input::identify(bytes) {
            Content::Glsl(text)
            | Content::Wgsl(text)
            | Content::SpirvText(text)
            | Content::Assembly(text)
            | Content::Pipeline(text) => Body::Text(text.into()),
            Content::Spirv => Body::Spirv(bytes.into(), input::stage_of_spirv(bytes)),
            Content::Elf => Body::CodeObject(bytes.into()),
        };
        Document {
            id: 0,
            name: name.into(),
            includes: if let Body::Text(text) = &body { included_names(text) } else { Rc::default() },
            body,
            stage: None,
            entry_point: None,
            constants: BTreeMap::new(),
            edited: false,
            is_example: false,
        }
    }

    pub fn edit(&mut self, text: Rc<str>) {
        self.edited = !text.trim().is_empty();
        self.includes = included_names(&text);
        self.body = Body::Text(text);
    }

    pub fn text(&self) -> Option<&Rc<str>> {
        match &self.body {
            Body::Text(text) => Some(text),
            Body::Spirv(..) | Body::CodeObject(_) => None,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Text(text) => text.as_bytes(),
            Body::Spirv(bytes, _) | Body::CodeObject(bytes) => bytes,
        }
    }

    /// The stage that it would fill in a pipeline, as far as that can be told without compiling it.
    pub fn graphics_stage(&self) -> Option<Stage> {
        let own = match self.body {
            Body::Text(_) => input::stage_from_name(&self.name),
            Body::Spirv(_, stage) => stage,
            Body::CodeObject(_) => return None,
        };
        self.stage.or(own).filter(|&stage| stage != Stage::Compute)
    }

    pub fn has_picked(&self, entry: &EntryPoint) -> bool {
        self.entry_point.as_ref() == Some(&entry.name) && self.stage.is_none_or(|stage| stage == entry.stage)
    }

    pub fn file(&self) -> File {
        File { stage: self.stage, entry_point: self.entry_point.clone(), ..File::new(&*self.name, self.bytes()) }
    }
}

fn included_names(text: &str) -> Rc<[String]> {
    let names = text.lines().filter_map(|line| {
        if let Some(value) = line.trim_start().strip_prefix("fileName") {
            return value.trim_start().strip_prefix('=')?.split(';').next().map(str::trim);
        }
        let operand = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
        operand.strip_prefix(['"', '<'])?.split(['"', '>']).next()
    });
    names.map(String::from).collect()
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
        assert_eq!(Document::new("a.frag", &spirv).body, Body::Spirv(spirv.into(), None));
        assert_eq!(Document::new("a", b"\x7fELF\xff").file().bytes, b"\x7fELF\xff");
    }
}

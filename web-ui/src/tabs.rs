//! The open files, which of them is shown and which is compiled, and those that can be brought back.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::document::{Body, Document};

const NEW_NAME: &str = "untitled";

/// There is always an open document, and no two have the same name.
#[derive(Clone, Debug, PartialEq)]
pub struct Tabs {
    /// From left to right.
    pub open: Vec<Document>,
    /// Every closed document with typed text, and the last one closed by hand. Oldest first.
    pub closed: Vec<Document>,
    /// The ids of the open documents, the most recently shown last.
    recent: Vec<u32>,
    last_id: u32,
}

impl Tabs {
    pub fn new(first: Document) -> Self {
        let mut tabs = Tabs { open: Vec::new(), closed: Vec::new(), recent: Vec::new(), last_id: 0 };
        tabs.insert(first);
        tabs
    }

    pub fn shown(&self) -> &Document {
        self.by_recency().next().expect("a document is open")
    }

    /// The shown document, unless another includes it. Then it is the includer that was shown last, and so on up.
    pub fn compiled(&self) -> &Document {
        let mut chain = vec![self.shown()];
        loop {
            let last = chain[chain.len() - 1];
            let is_new = |other: &Document| chain.iter().all(|seen| seen.id != other.id);
            match self.by_recency().find(|other| self.includes(other, last) && is_new(other)) {
                Some(includer) => chain.push(includer),
                None => return last,
            }
        }
    }

    pub fn compiled_mut(&mut self) -> &mut Document {
        self.get_mut(self.compiled().id)
    }

    /// The documents that no other includes, the most recently shown first.
    pub fn shaders(&self) -> Vec<&Document> {
        let wanted = self.open.iter().flat_map(|includer| &*includer.includes);
        let headers: BTreeSet<_> = wanted.filter_map(|name| Some(self.resolve(name)?.id)).collect();
        self.by_recency().filter(|document| !headers.contains(&document.id)).collect()
    }

    /// Takes the place of `earlier`. The editor remembers documents by id, so none of its ids is used again.
    pub fn succeed(&mut self, earlier: &Tabs) {
        let documents = self.open.iter_mut().chain(&mut self.closed).map(|document| &mut document.id);
        documents.chain(&mut self.recent).chain([&mut self.last_id]).for_each(|id| *id += earlier.last_id);
    }

    pub fn named(&self, name: &str) -> Option<&Document> {
        self.open.iter().find(|document| *document.name == *name)
    }

    /// The text of a line, without its indentation.
    pub fn line(&self, file: &str, line: u32) -> Option<&str> {
        self.named(file)?.text()?.lines().nth(line.checked_sub(1)? as usize).map(str::trim)
    }

    /// The names by which the open documents include this one.
    pub fn names_for(&self, header: &Document) -> Vec<String> {
        self.open.iter().flat_map(|includer| self.mentions(includer, header)).cloned().collect()
    }

    pub fn show(&mut self, id: u32) {
        self.recent.sort_by_key(|&other| other == id);
    }

    /// An example that is overwritten whole gives up its name, so that the new text's own stage counts.
    pub fn edit(&mut self, text: Rc<str>, is_whole: bool) {
        let new_name = (is_whole && self.shown().is_example).then(|| self.unused_name());
        let document = self.get_mut(self.shown().id);
        document.edit(text);
        if let Some(name) = new_name {
            (document.name, document.is_example) = (name.into(), false);
        }
    }

    pub fn add_empty(&mut self) {
        self.insert(Document::new(&self.unused_name(), b""));
    }

    /// Untouched examples make way. The first document that no other includes is shown.
    pub fn open_all(&mut self, documents: Vec<Document>) {
        if documents.is_empty() {
            return;
        }
        while let Some(example) = self.open.iter().find(|document| document.is_example && !document.edited) {
            self.remove(example.id);
        }
        let first_id = self.last_id + 1;
        documents.into_iter().for_each(|document| self.insert(document));
        if let Some(id) = self.shaders().iter().map(|document| document.id).filter(|&id| id >= first_id).min() {
            self.show(id);
        }
    }

    pub fn rename(&mut self, id: u32, name: &str) -> Result<(), String> {
        if self.named(name).is_some_and(|other| other.id != id) {
            return Err(format!("Another tab is already called {name}."));
        }
        if let Some(document) = self.open.iter_mut().find(|it| it.id == id && !name.is_empty() && *it.name != *name) {
            (document.name, document.is_example) = (name.into(), false);
        }
        Ok(())
    }

    pub fn close(&mut self, id: u32) {
        if let Some(document) = self.remove(id).filter(|document| document.body != Body::Text("".into())) {
            self.closed.retain(|earlier| earlier.edited);
            self.closed.push(document);
        }
        if self.open.is_empty() {
            self.add_empty();
        }
    }

    pub fn add_closed(&mut self, document: Document) {
        self.last_id += 1;
        self.closed.push(Document { id: self.last_id, ..document });
    }

    pub fn restore(&mut self, id: u32) {
        if let Some(document) = self.forget(id) {
            self.insert(document);
        }
    }

    pub fn forget(&mut self, id: u32) -> Option<Document> {
        self.closed.extract_if(.., |document| document.id == id).last()
    }

    /// It takes the place of a document of the same name, whose typed text is kept among the closed ones.
    fn insert(&mut self, mut document: Document) {
        self.last_id += 1;
        document.id = self.last_id;
        let place = self.open.iter().position(|other| other.name == document.name);
        let replaced = place.and_then(|place| self.remove(self.open[place].id));
        self.closed.extend(replaced.filter(|replaced| replaced.edited));
        self.recent.push(document.id);
        self.open.insert(place.unwrap_or(self.open.len()), document);
    }

    fn remove(&mut self, id: u32) -> Option<Document> {
        self.recent.retain(|&other| other != id);
        self.open.extract_if(.., |document| document.id == id).last()
    }

    fn get_mut(&mut self, id: u32) -> &mut Document {
        self.open.iter_mut().find(|document| document.id == id).expect("the id is that of an open document")
    }

    pub fn by_recency(&self) -> impl Iterator<Item = &Document> {
        self.recent.iter().rev().filter_map(|&id| self.open.iter().find(|document| document.id == id))
    }

    fn includes(&self, includer: &Document, header: &Document) -> bool {
        self.mentions(includer, header).next().is_some()
    }

    fn mentions<'a>(&'a self, includer: &'a Document, header: &'a Document) -> impl Iterator<Item = &'a String> {
        let candidates = includer.includes.iter().filter(|wanted| wanted.ends_with(&*header.name));
        candidates.filter(|wanted| self.resolve(wanted).is_some_and(|found| found.id == header.id))
    }

    /// A dropped file has lost its folder, so the last part of a path also matches.
    fn resolve(&self, wanted: &str) -> Option<&Document> {
        self.named(wanted).or_else(|| self.named(wanted.rsplit(['/', '\\']).next()?))
    }

    fn unused_name(&self) -> String {
        let mut names =
            std::iter::once(NEW_NAME.to_owned()).chain((2u32..).map(|number| format!("{NEW_NAME}-{number}")));
        names.find(|name| self.named(name).is_none()).expect("there are more names than tabs")
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;
    use crate::examples::EXAMPLES;

    fn opened(files: &[(&str, &str)]) -> Tabs {
        let mut tabs = Tabs::new(EXAMPLES[0].documents().remove(0));
        tabs.open_all(files.iter().map(|(name, text)| Document::new(name, text.as_bytes())).collect());
        tabs
    }

    fn compiled_on_showing(tabs: &mut Tabs, name: &str) -> String {
        tabs.show(tabs.named(name).unwrap().id);
        tabs.compiled().name.to_string()
    }

    #[wasm_bindgen_test]
    fn a_header_is_compiled_through_the_includer_that_was_shown_last() {
        let outer = "#include \"lib/outer.h\"";
        let mut tabs = opened(&[("inner.h", ""), ("outer.h", " # include <inner.h>"), ("a", outer), ("b", outer)]);
        assert_eq!((&*tabs.shown().name, tabs.open.len()), ("a", 4));
        assert_eq!(["inner.h", "b", "inner.h"].map(|name| compiled_on_showing(&mut tabs, name)), ["a", "b", "b"]);
    }

    #[wasm_bindgen_test]
    fn a_circle_of_includes_ends() {
        let mut tabs = opened(&[("a", "#include \"b\""), ("b", "#include \"a\"\n#include \"b\"")]);
        assert_eq!(compiled_on_showing(&mut tabs, "a"), "b");
    }

    #[wasm_bindgen_test]
    fn typed_text_survives_closing_and_replacing() {
        let mut tabs = opened(&[("a", "saved")]);
        tabs.edit("first".into(), false);
        tabs.open_all(vec![Document::new("a", b"saved again")]);
        tabs.edit("second".into(), false);
        tabs.close(tabs.shown().id);
        assert_eq!(&*tabs.shown().name, NEW_NAME);
        for text in ["first", "second", "first"] {
            tabs.restore(tabs.closed[0].id);
            assert_eq!(tabs.shown().bytes(), text.as_bytes());
        }
    }

    #[wasm_bindgen_test]
    fn names_stay_apart() {
        let mut tabs = opened(&[(NEW_NAME, "")]);
        tabs.add_empty();
        assert!(tabs.rename(tabs.shown().id, NEW_NAME).is_err());
        assert_eq!(&*tabs.shown().name, "untitled-2");
    }
}

//! Interned spellings of identifiers, numbers and strings. Equal text gives an equal [`Name`], so later stages keep
//! what they know of a name in dense tables.

use std::hash::Hasher;
use std::ops::Index;

use rustc_hash::FxHasher;

use crate::arena::{Arena, Id};

pub type Name = Id<Spelling>;

pub struct Spelling {
    start: u32,
    end: u32,
    hash: u32,
}

pub struct Names {
    text: String,
    spellings: Arena<Spelling>,
    /// An open-addressed table whose size is a power of two, at most half full.
    slots: Vec<Option<Name>>,
}

impl Names {
    /// The empty spelling: the name of what has none.
    pub const NONE: Name = Id::new(0);

    pub fn new() -> Self {
        let mut names =
            Names { text: String::with_capacity(1024), spellings: Arena::with_capacity(128), slots: vec![None; 256] };
        names.intern("");
        names
    }

    pub fn len(&self) -> usize {
        self.spellings.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Name, &str)> {
        self.spellings.iter().map(|(name, _)| (name, &self[name]))
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        self.slots[self.slot(text, hash(text))]
    }

    pub fn intern(&mut self, text: &str) -> Name {
        let hash = hash(text);
        let slot = self.slot(text, hash);
        self.slots[slot].unwrap_or_else(|| self.insert(text, hash, slot))
    }

    fn insert(&mut self, text: &str, hash: u32, slot: usize) -> Name {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        let name = self.spellings.push(Spelling { start, end: self.text.len() as u32, hash });
        self.slots[slot] = Some(name);
        if self.spellings.len() * 2 > self.slots.len() {
            self.grow();
        }
        name
    }

    /// The slot that holds `text`, or else the free one where it belongs.
    #[inline]
    fn slot(&self, text: &str, hash: u32) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        while let Some(name) = self.slots[slot] {
            let known = &self.spellings[name];
            if known.hash == hash && &self.text.as_bytes()[known.start as usize..known.end as usize] == text.as_bytes()
            {
                break;
            }
            slot = (slot + 1) & mask;
        }
        slot
    }

    fn grow(&mut self) {
        self.slots = vec![None; self.slots.len() * 4];
        for (name, spelling) in self.spellings.iter() {
            let slot = self.slot(&self[name], spelling.hash);
            self.slots[slot] = Some(name);
        }
    }
}

impl Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        let spelling = &self.spellings[name];
        &self.text[spelling.start as usize..spelling.end as usize]
    }
}

fn hash(text: &str) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish() as u32
}

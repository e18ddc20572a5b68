//! The syntax of a `.pipe` file: sections, and in them either text or lines of `key = value`.
//!
//! Keys such as `binding[1].stride` form a tree. Each value remembers whether it was asked for, so the keys that have
//! no effect are exactly those that the reader did not look at.

use std::cell::Cell;
use std::collections::BTreeMap;

use wavescope_source::Diagnostic;

/// The deepest real key has three parts.
const MAX_KEY_PARTS: usize = 8;
/// In one section. Each descriptor and constant that a shader uses is searched for among them.
const MAX_KEYS: usize = 1 << 16;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A piece of the file, and where it starts.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    pub text: &'a str,
    pub line: u32,
    pub column: u32,
}

impl<'a> Span<'a> {
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { line: Some(self.line), column: Some(self.column), ..Diagnostic::error(message) }
    }

    /// What follows the first `bytes` of a line, without white space around it.
    fn after(self, bytes: usize) -> Span<'a> {
        let skipped = self.text.len() - self.text[bytes..].trim_start().len();
        let column = self.column + self.text[..skipped].chars().count() as u32;
        Span { text: self.text[skipped..].trim_end(), column, ..self }
    }

    /// Decimal or hexadecimal. A negative number is in two's complement.
    pub fn integer(self, bits: u32) -> Result<u64> {
        let (digits, sign) = self.text.strip_prefix('-').map_or((self.text, 1), |digits| (digits, -1));
        let (digits, radix) =
            digits.strip_prefix("0x").or(digits.strip_prefix("0X")).map_or((digits, 10), |it| (it, 16));
        let number = u64::from_str_radix(digits, radix).ok().map(|number| i128::from(number) * sign);
        let fitting = number.filter(|number| (-(1 << (bits - 1))..1 << bits).contains(number));
        let word = fitting.map(|number| number as u64 & u64::MAX >> (64 - bits));
        word.ok_or_else(|| self.error(format!("`{}` is not an integer of {bits} bits", self.text)))
    }

    /// The elements of a list with commas.
    pub fn elements(self) -> impl Iterator<Item = Span<'a>> {
        let mut column = self.column;
        let elements = self.text.split(',').map(move |text| {
            let element = Span { text, column, ..self }.after(0);
            column += text.chars().count() as u32 + 1;
            element
        });
        elements.filter(|element| !element.text.is_empty())
    }
}

pub struct Section<'a> {
    pub name: Span<'a>,
    /// From the line after the name's.
    pub body: &'a str,
}

/// The name in `[Name]`, which must start in the first column. GLSL's `[[attribute]]` is none.
pub fn section_name(line: &str) -> Option<&str> {
    let (name, _) = line.strip_prefix('[')?.split_once(']')?;
    (name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.chars().all(char::is_alphanumeric))
        .then_some(name)
}

/// Whatever precedes the first section is a comment.
pub fn sections(text: &str) -> Vec<Section<'_>> {
    let (mut sections, mut rest) = (Vec::<Section>::new(), text);
    for (line, content) in (1..).zip(text.split_inclusive('\n')) {
        let from_line = rest.len();
        rest = &rest[content.len()..];
        if let Some(text) = section_name(content) {
            if let Some(last) = sections.last_mut() {
                last.body = &last.body[..last.body.len() - from_line];
            }
            sections.push(Section { name: Span { text, line, column: 2 }, body: rest });
        }
    }
    sections
}

pub fn is_blank(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with([';', '#']) || line.starts_with("//")
}

impl<'a> Section<'a> {
    pub fn keys(&self) -> Result<Keys<'a>> {
        let mut keys = Keys::new(self.name);
        let lines = (self.name.line + 1..).zip(self.body.lines()).filter(|(_, text)| !is_blank(text));
        for (count, (line, text)) in lines.enumerate() {
            let entry = Span { text: text.split(';').next().unwrap_or(text), line, column: 1 }.after(0);
            if count == MAX_KEYS {
                return Err(entry.error(format!("the section has more keys than the limit of {MAX_KEYS}")));
            }
            let (key, _) = entry.text.split_once('=').ok_or_else(|| entry.error("expected `key = value`"))?;
            keys.insert(Span { text: key.trim_end(), ..entry }, entry.after(key.len() + 1))?;
        }
        Ok(keys)
    }
}

struct Entry<'a> {
    key: Span<'a>,
    value: Span<'a>,
    was_read: Cell<bool>,
}

/// The keys that start alike. A part without an index has index 0.
pub struct Keys<'a> {
    /// The first of them, or the section's name.
    pub start: Span<'a>,
    entries: Vec<Entry<'a>>,
    children: BTreeMap<&'a str, BTreeMap<u32, Keys<'a>>>,
}

impl<'a> Keys<'a> {
    pub fn new(start: Span<'a>) -> Self {
        Keys { start, entries: Vec::new(), children: BTreeMap::new() }
    }

    fn insert(&mut self, key: Span<'a>, value: Span<'a>) -> Result<()> {
        let mut keys = self;
        for (depth, part) in key.text.split('.').enumerate() {
            let part = name_and_index(part.trim()).filter(|_| depth < MAX_KEY_PARTS);
            let (name, index) = part.ok_or_else(|| key.error("expected a key such as `binding[0].stride`"))?;
            keys = keys.children.entry(name).or_default().entry(index).or_insert_with(|| Keys::new(key));
        }
        keys.entries.push(Entry { key, value, was_read: Cell::new(false) });
        Ok(())
    }

    /// The keys under `name[0]`, `name[1]` and so on, with their indices.
    pub fn items(&self, name: &str) -> impl Iterator<Item = (u32, &Keys<'a>)> + use<'_, 'a> {
        self.children.get(name).into_iter().flatten().map(|(&index, keys)| (index, keys))
    }

    pub fn under(&self, path: &str) -> Option<&Keys<'a>> {
        path.split('.').try_fold(self, |keys, name| keys.children.get(name)?.get(&0))
    }

    /// Every value that a key is given, in order.
    pub fn values(&self, path: &str) -> impl Iterator<Item = Span<'a>> + use<'_, 'a> {
        let entries = self.under(path).into_iter().flat_map(|keys| &keys.entries);
        entries.inspect(|entry| entry.was_read.set(true)).map(|entry| entry.value)
    }

    pub fn value(&self, path: &str) -> Option<Span<'a>> {
        self.values(path).last()
    }

    pub fn missing(&self, name: &str) -> Diagnostic {
        self.start.error(format!("`{name}` is missing here"))
    }

    pub fn optional_number(&self, path: &str) -> Result<Option<u32>> {
        self.value(path).map(|value| Ok(value.integer(32)? as u32)).transpose()
    }

    /// As in amdllpc, a number that is not given is 0.
    pub fn number(&self, path: &str) -> Result<u32> {
        Ok(self.optional_number(path)?.unwrap_or(0))
    }

    /// For a key whose 0 means that nothing is asked.
    pub fn nonzero(&self, path: &str) -> Result<Option<u32>> {
        Ok(self.optional_number(path)?.filter(|&number| number != 0))
    }

    pub fn optional_flag(&self, path: &str) -> Result<Option<bool>> {
        let read = |value: Span| {
            value.text.to_ascii_lowercase().parse().or_else(|_| value.integer(32).map(|number| number != 0))
        };
        self.value(path).map(read).transpose()
    }

    pub fn flag(&self, path: &str) -> Result<bool> {
        Ok(self.optional_flag(path)?.unwrap_or(false))
    }

    /// A value of an enumeration, by its name or by its number, which is its place in `choices`.
    pub fn choice<T: Copy>(&self, path: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.value(path) else { return Ok(None) };
        let by_number = || choices.get(value.integer(32).ok()? as usize);
        let Some(&(_, chosen)) = choices.iter().find(|(name, _)| *name == value.text).or_else(by_number) else {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            return Err(value.error(format!("`{}` is none of {}", value.text, names.join(", "))));
        };
        Ok(Some(chosen))
    }

    /// Adds the keys that nothing has asked for.
    pub fn unread(&self, found: &mut Vec<Span<'a>>) {
        found.extend(self.entries.iter().filter(|entry| !entry.was_read.get()).map(|entry| entry.key));
        self.children.values().flat_map(BTreeMap::values).for_each(|keys| keys.unread(found));
    }
}

fn name_and_index(part: &str) -> Option<(&str, u32)> {
    let (name, index) = match part.strip_suffix(']') {
        Some(start) => {
            start.split_once('[').and_then(|(name, index)| Some((name.trim(), index.trim().parse().ok()?)))?
        }
        None => (part, 0),
    };
    (!name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'))
        .then_some((name, index))
}

//! Reads a file of counter definitions. A fault costs only the counter that it is in.

use std::collections::HashSet;

use wavescope_source::Diagnostic;

use crate::formula::{self, Token};
use crate::inputs::Inputs;
use crate::text::{self, Piece};

/// AMD's largest file has a fourteenth of this.
const MOST_BYTES: usize = 1 << 20;
/// Of the inputs that all formulas list and the values that they compute, which is what an evaluation costs.
const MOST_VALUES: usize = 1 << 20;
const MOST_ERRORS: usize = 100;
const USAGES: [&str; 8] =
    ["items", "percentage", "ratio", "cycles", "nanoseconds", "milliseconds", "bytes", "kilobytes"];

#[derive(Clone, Debug, Default)]
pub struct Definitions {
    pub counters: Vec<Counter>,
    /// With their lines and columns, but no file.
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Default)]
pub struct Counter {
    pub name: String,
    pub group: String,
    pub description: String,
    /// The unit, in lower case. Empty if the file gives none.
    pub usage: &'static str,
    /// The type is `gpa_uint64`, not `gpa_float64`.
    pub is_integer: bool,
    /// Never empty.
    pub variants: Vec<Variant>,
}

/// How a counter is computed under some APIs.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// Such as `VKGfx103`. A variant that names none holds for all.
    pub sections: Vec<String>,
    pub(crate) inputs: Inputs,
    pub(crate) tokens: Vec<Token>,
}

impl Definitions {
    pub fn parse(text: &str) -> Self {
        let mut definitions = Definitions::default();
        if text.len() > MOST_BYTES {
            let message = format!("the definitions are larger than the limit of {} MiB", MOST_BYTES >> 20);
            definitions.errors.push(Diagnostic::error(message));
            return definitions;
        }
        let (lines, mut names): (Vec<Piece>, _) = (text::lines(text).collect(), HashSet::new());
        let mut values = 0;
        for lines in lines.chunk_by(|_, &next| name_in(next).is_none()) {
            let parsed = Counter::parse(lines, &mut names);
            values += parsed.iter().flat_map(|counter| &counter.variants).map(Variant::values).sum::<usize>();
            match parsed {
                _ if values > MOST_VALUES => {
                    let limit = format!("takes the file past the limit of {MOST_VALUES} inputs and computed values");
                    definitions.errors.push(lines[0].is_wrong(&limit));
                    break;
                }
                Ok(counter) => definitions.counters.push(counter),
                Err(error) if definitions.errors.len() < MOST_ERRORS => definitions.errors.push(error),
                Err(_) => break,
            }
        }
        definitions
    }

    /// Every section that has a formula, in the order of their first use.
    pub fn sections(&self) -> Vec<&str> {
        let variants = self.counters.iter().flat_map(|counter| &counter.variants);
        let mut seen = HashSet::new();
        variants.flat_map(|variant| &variant.sections).map(String::as_str).filter(|&name| seen.insert(name)).collect()
    }
}

fn name_in(line: Piece) -> Option<Piece> {
    let (key, value) = line.without_comment().split_once('=')?;
    key.text.eq_ignore_ascii_case("name").then_some(value)
}

impl Counter {
    fn parse<'a>(lines: &[Piece<'a>], names: &mut HashSet<&'a str>) -> Result<Self, Diagnostic> {
        let name = name_in(lines[0]).ok_or_else(|| lines[0].is_wrong("comes before the first `name=` line"))?;
        if name.text.is_empty() {
            return Err(name.error("the counter's name is empty"));
        }
        if !names.insert(name.text) {
            return Err(name.is_wrong("is already defined"));
        }
        let (mut counter, mut open) = (Counter { name: name.text.into(), ..Counter::default() }, Variant::default());
        for &line in &lines[1..] {
            let code = line.without_comment();
            match code.split_once('=') {
                Some((key, formula)) if key.text.eq_ignore_ascii_case("eqn") => {
                    open.tokens = formula::parse(formula, &open.inputs, counter.is_integer)?;
                    counter.variants.push(std::mem::take(&mut open));
                }
                // A description holds `#` and `=` as text.
                Some((key, _)) if key.text.eq_ignore_ascii_case("desc") => counter.describe(line),
                Some((key, value)) => counter.set(key, value)?,
                None if code.text.starts_with('[') => open.add_section(code)?,
                None => open.inputs.add(code)?,
            }
        }
        if counter.variants.is_empty() {
            return Err(name.is_wrong("has no `eqn=` line"));
        }
        if !open.sections.is_empty() || open.inputs.len() > 0 {
            return Err(lines[lines.len() - 1].is_wrong("is not followed by an `eqn=` line"));
        }
        Ok(counter)
    }

    /// The text may start with `#Group#`.
    fn describe(&mut self, line: Piece) {
        let text = line.split_once('=').map_or("", |(_, value)| value.text);
        match text.strip_prefix('#').and_then(|rest| rest.split_once('#')) {
            Some((group, description)) => (self.group, self.description) = (group.into(), description.into()),
            None => self.description = text.into(),
        }
    }

    fn set(&mut self, key: Piece, value: Piece) -> Result<(), Diagnostic> {
        let choose = |choices: &[&'static str]| {
            let chosen = choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(value.text));
            chosen.ok_or_else(|| value.is_wrong(&format!("is not one of {}", choices.join(", "))))
        };
        match key.text.to_ascii_lowercase().as_str() {
            "group" => self.group = value.text.into(),
            "usage" => self.usage = choose(&USAGES)?,
            "type" if !self.variants.is_empty() => return Err(key.is_wrong("must come before the formulas")),
            "type" => self.is_integer = choose(&["gpa_float64", "gpa_uint64"])? == "gpa_uint64",
            // These say how hardware may sample the counter, which has no bearing on its value.
            "spm" | "discrete" | "pixonly" => {
                value.text.parse::<u32>().map_err(|_| value.is_wrong("is not a number, such as 0 or 1"))?;
            }
            _ => return Err(key.is_wrong("is not one of name, desc, group, type, usage, spm, discrete, eqn")),
        }
        Ok(())
    }

    /// The variant of a section. With none given, that is Vulkan's, or else the first.
    pub fn variant(&self, section: Option<&str>) -> Option<&Variant> {
        let of = |fits: &dyn Fn(&String) -> bool| {
            self.variants.iter().find(|variant| variant.sections.is_empty() || variant.sections.iter().any(fits))
        };
        match section {
            Some(section) => of(&|own| own.eq_ignore_ascii_case(section)),
            None => of(&|own| own.to_ascii_uppercase().starts_with("VK")).or(self.variants.first()),
        }
    }
}

impl Variant {
    fn values(&self) -> usize {
        self.inputs.len() + self.tokens.iter().map(Token::results).sum::<usize>()
    }

    fn add_section(&mut self, line: Piece) -> Result<(), Diagnostic> {
        let name = line.text[1..].strip_suffix(']').ok_or_else(|| line.is_wrong("lacks its closing bracket"))?;
        if self.inputs.len() > 0 {
            return Err(line.is_wrong("starts a section, but the hardware counters above it have no `eqn=` line"));
        }
        self.sections.push(name.trim().into());
        Ok(())
    }
}

//! Reads a name file, which lists a GPU's hardware counters as `number , name , type`.

use std::collections::{HashMap, HashSet};

use wavescope_source::Diagnostic;

use crate::definitions::Definitions;
use crate::text::{self, quoted};

#[derive(Clone, Debug, Default)]
pub struct Names {
    /// In upper case, as are the names of the set.
    by_number: HashMap<u32, String>,
    known: HashSet<String>,
}

impl Names {
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut names = Names::default();
        for line in text::lines(text) {
            let cells = line.split_once(',').and_then(|(number, rest)| Some((number, rest.split_once(',')?)));
            let (number, (name, ty)) = cells.ok_or_else(|| line.is_wrong("is not of the form number , name , type"))?;
            if !["gpa_uint64", "gpa_uint32", "gpa_float64"].iter().any(|known| known.eq_ignore_ascii_case(ty.text)) {
                return Err(ty.is_wrong("is not a counter's type, such as gpa_uint64"));
            }
            let index = number.text.parse().map_err(|_| number.is_wrong("is not a counter's number"))?;
            if names.by_number.insert(index, name.text.to_ascii_uppercase()).is_some() {
                return Err(number.is_wrong("is the number of an earlier counter"));
            }
            names.known.insert(name.text.to_ascii_uppercase());
        }
        Ok(names)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        self.by_number.iter().map(|(&number, name)| (number, name.as_str()))
    }

    /// The name of a counter that may be given by its number.
    pub(crate) fn resolve<'a>(&'a self, name: &'a str) -> &'a str {
        name.parse().ok().and_then(|number| self.by_number.get(&number)).map_or(name, String::as_str)
    }

    /// A warning for each line of a section that lists a hardware counter which the GPU lacks.
    pub fn check(&self, definitions: &Definitions, section: Option<&str>) -> Vec<Diagnostic> {
        let variants = definitions.counters.iter().filter_map(|counter| counter.variant(section));
        let warnings = variants.flat_map(|variant| &variant.inputs.families).filter_map(|family| {
            let mut names = family.indices.clone().map(|index| family.name(index));
            let unknown = names.find(|name| !self.known.contains(&name.to_ascii_uppercase()))?;
            let warning = Diagnostic::warning(format!("{} is not in the name file", quoted(&unknown)));
            Some(Diagnostic { line: Some(family.line), column: Some(1), ..warning })
        });
        warnings.collect()
    }
}

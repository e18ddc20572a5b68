//! The axes of the sweep, as they are typed.

use wavescope_core::sweep::{Axis, Setting};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Swept {
    pub kind: SweptKind,
    pub name: String,
    pub values: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SweptKind {
    #[default]
    Define,
    Constant,
    WaveSize,
    Target,
}

impl SweptKind {
    pub const ALL: [SweptKind; 4] = [SweptKind::Define, SweptKind::Constant, SweptKind::WaveSize, SweptKind::Target];

    pub fn name(self) -> &'static str {
        ["Define", "Constant", "Wave size", "Target"][self as usize]
    }

    pub fn is_named(self) -> bool {
        matches!(self, SweptKind::Define | SweptKind::Constant)
    }
}

impl Swept {
    /// With the values that are usually wanted.
    pub fn new(kind: SweptKind) -> Self {
        let values = match kind {
            SweptKind::Define | SweptKind::Constant => "",
            SweptKind::WaveSize => "32, 64",
            SweptKind::Target => "gfx803, gfx900, gfx1030, gfx1100, gfx1201",
        };
        Swept { kind, name: String::new(), values: values.into() }
    }

    /// Nothing, while a field is still empty. A comma at the end is the start of a value to come.
    pub fn axis(&self) -> Option<Result<Axis, String>> {
        let (name, values) = (self.name.trim(), self.values.trim_end_matches([',', ' ']));
        let setting = match self.kind {
            SweptKind::Define => Setting::Define(name.into()),
            SweptKind::Constant => Setting::Constant(name.into()),
            SweptKind::WaveSize => Setting::WaveSize,
            SweptKind::Target => Setting::Target,
        };
        (!values.is_empty() && !setting.name().is_empty()).then(|| Axis::parse(setting, values))
    }
}

//! The inputs and outputs that a shader declares, whether or not its code uses them.

use std::fmt;

use crate::{Origin, Output};

#[derive(Clone, Debug, Default)]
pub struct Ports {
    /// Those that have a location. Built-ins are not listed.
    pub list: Vec<Port>,
    /// How many of the components of `Output::Distances` are clip distances. The cull distances follow them.
    pub clip_distances: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Float,
    Signed,
    Unsigned,
}

/// A scalar or a vector. A matrix, an array or a struct has one for each that it is made of.
#[derive(Clone, Debug)]
pub struct Port {
    /// Of its variable; empty if the module has no names.
    pub name: String,
    pub location: u8,
    /// The first. Wide numbers take two each, and may run on into the next location.
    pub component: u8,
    pub per_patch: bool,
    pub number: Number,
    pub bits: u8,
    pub length: u8,
    pub origin: Origin,
}

impl Port {
    /// The 32-bit components that it takes, counted from the start of location 0.
    pub fn components(&self) -> std::ops::Range<u32> {
        let first = 4 * u32::from(self.location) + u32::from(self.component);
        first..first + u32::from(self.length) * u32::from(self.bits).div_ceil(32)
    }
}

impl Ports {
    /// The port that takes this component of a location.
    pub fn find(&self, output: Output, component: u8) -> Option<&Port> {
        let (Output::Location(location) | Output::Patch(location)) = output else { return None };
        let position = 4 * u32::from(location) + u32::from(component);
        self.list.iter().find(|port| port.per_patch == output.is_per_patch() && port.components().contains(&position))
    }
}

/// Its type, as GLSL spells it.
impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (word, letter) = match self.number {
            Number::Float => ("float", "f"),
            Number::Signed => ("int", "i"),
            Number::Unsigned => ("uint", "u"),
        };
        let Port { bits, length, .. } = *self;
        match (self.number, bits, length) {
            (Number::Float, 64, 1) => write!(f, "double"),
            (Number::Float, 64, _) => write!(f, "dvec{length}"),
            (_, 32, 1) => write!(f, "{word}"),
            (Number::Float, 32, _) => write!(f, "vec{length}"),
            (_, 32, _) => write!(f, "{letter}vec{length}"),
            (_, _, 1) => write!(f, "{word}{bits}_t"),
            _ => write!(f, "{letter}{bits}vec{length}"),
        }
    }
}

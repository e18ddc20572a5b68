//! Vulkan's rules for matching an input with an output: the same place and the same type, except that an output vector
//! may be longer. Only inputs that the code reads are held to them.

use wavescope_source::Diagnostic;

use super::reads;
use crate::{Origin, Port, Shader};

/// Each is an error at the input, then one at the output if there is any to point at.
pub(super) fn mismatches(producer: &Shader, consumer: &Shader) -> Vec<Diagnostic> {
    let mut slots: Vec<_> = reads(&consumer.body).map(|(read, slot)| (slot, read)).collect();
    slots.sort_unstable();
    slots.dedup_by_key(|&mut (slot, _)| slot);
    let found = slots.iter().filter_map(|&((output, component), read)| {
        Some((consumer.inputs.find(output, component)?, consumer.body[read].origin))
    });
    let mut inputs: Vec<(&Port, Origin)> = found.collect();
    inputs.dedup_by(|a, b| std::ptr::eq(a.0, b.0));
    let sides = |(port, read): (_, Origin)| Side::new(consumer, port, "input", read);
    inputs.into_iter().map(sides).flat_map(|input| mismatch(producer, &input)).collect()
}

fn mismatch(producer: &Shader, input: &Side) -> Vec<Diagnostic> {
    let (wanted, outputs) = (input.port, &producer.outputs.list);
    let overlaps = |port: &&Port| {
        port.components().start < wanted.components().end && wanted.components().start < port.components().end
    };
    let fits = |port: &Port| {
        let key = |port: &Port| (port.location, port.component, port.per_patch, port.number, port.bits);
        key(port) == key(wanted) && port.length >= wanted.length
    };
    if outputs.iter().any(fits) {
        return Vec::new();
    }
    let namesake = || outputs.iter().find(|port| !port.name.is_empty() && port.name == wanted.name);
    let Some(port) = outputs.iter().find(overlaps).or_else(namesake) else {
        let message =
            format!("{} matches nothing: the {} shader has no output there", input.text, producer.stage.name());
        return vec![input.shader.error(input.origin, message)];
    };
    let output = Side::new(producer, port, "output", Origin::NONE);
    vec![input.against(&output), output.against(input)]
}

/// An input or an output, as a message shows it.
struct Side<'a> {
    shader: &'a Shader,
    port: &'a Port,
    origin: Origin,
    text: String,
}

impl<'a> Side<'a> {
    /// `used_at` stands in for a declaration that has no position.
    fn new(shader: &'a Shader, port: &'a Port, direction: &str, used_at: Origin) -> Self {
        let name = if port.name.is_empty() { String::new() } else { format!(" `{}`", port.name) };
        let patch = if port.per_patch { "patch " } else { "" };
        let component = if port.component == 0 { String::new() } else { format!(", component {}", port.component) };
        let (stage, location) = (shader.stage.name(), port.location);
        let text = format!("the {stage} {direction}{name} ({patch}{port} at location {location}{component})");
        Side { shader, port, origin: if port.origin == Origin::NONE { used_at } else { port.origin }, text }
    }

    fn against(&self, other: &Side) -> Diagnostic {
        let place = match other.shader.error(other.origin, "") {
            Diagnostic { file: Some(file), line: Some(line), .. } => format!(" in {file}:{line}"),
            _ => String::new(),
        };
        self.shader.error(self.origin, format!("{} does not match {}{place}", self.text, other.text))
    }
}

//! Prints a shader's machine words as the lines of its report.

use wavescope_analysis::Unit;

use crate::shader::Shader;
use crate::{CodeLine, origins};

pub(crate) fn lines(shader: &Shader) -> Vec<CodeLine> {
    let mut lines = Vec::with_capacity(shader.listing.lines.len());
    for (line, origin) in shader.listing.lines.iter().zip(origins::served(shader)) {
        let offset = line.offset * 4;
        if let Some(label) = line.label {
            let text = format!("{label}:");
            let unit = Unit::Label;
            lines.push(CodeLine { offset, words: Vec::new(), text, line: None, file: None, unit, target: None });
        }
        let position = shader.debug.position(origin);
        let file = position.and_then(|position| shader.debug.files.get(position.file as usize));
        lines.push(CodeLine {
            offset,
            words: hexadecimal(&shader.program.words[line.words()]),
            text: shader.listing.text(line).to_string(),
            line: position.map(|position| position.line),
            file: file.filter(|&file| *file != shader.name).cloned(),
            unit: Unit::of(line.inst.opcode),
            target: line.target.and_then(|target| Some(target + shader.listing.lines[target as usize].label?.0 - 1)),
        });
    }
    lines
}

pub(crate) fn hexadecimal(words: &[u32]) -> Vec<String> {
    words.iter().map(|word| format!("{word:08x}")).collect()
}

//! Runs an input through its parser and through all that a user can then ask for.

use std::hint::black_box;

use wavescope_core::explain::Part;
use wavescope_core::{Compilation, File, Language, Options, Request, input};
use wavescope_counters::{Definitions, Names, Sample, Source};
use wavescope_isa::Machine;
use wavescope_link::{Link, SavedWork};

use crate::Target;

const CHIPS: [&str; 9] =
    ["gfx700", "gfx803", "gfx900", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1201"];

impl Target {
    pub fn check(self, input: &[u8]) {
        match self {
            Target::Glsl => _ = compile("a.glsl", input),
            Target::SpirvBinary => _ = compile("a.spv", input),
            Target::SpirvText => _ = compile("a.spvasm", input),
            Target::Pipe => _ = compile("a.pipe", input),
            Target::IsaText => _ = compile("a.s", input),
            Target::IsaWords if input.starts_with(b"\x7fELF") => _ = compile("a.elf", input),
            Target::IsaWords => machine_words(input),
            Target::Counters => counters(&input::decode_text(input)),
            Target::Link => link(input),
        }
    }
}

/// They follow from the input's length, so a file is a whole test case, and most mutations leave them alone.
pub(crate) fn options(length: usize) -> Options {
    let choice = crc32fast::hash(&(length / 16).to_le_bytes()) as usize;
    let chip = CHIPS[choice % CHIPS.len()];
    let one_in = |count: usize, shift: usize| (choice >> shift).is_multiple_of(count);
    Options {
        target: Some(chip.into()),
        wave_size: (chip.len() > "gfx900".len() && one_in(2, 8)).then_some(32),
        vgpr_limit: one_in(8, 10).then_some(24),
        robust_buffer_access: one_in(8, 13),
        disable_optimisation: one_in(16, 16),
        ..Options::default()
    }
}

/// Compiles a file, which must give code or say what is wrong with it.
pub fn compile(name: &str, bytes: &[u8]) -> Compilation {
    let (file, options) = (File::new(name, bytes), options(bytes.len()));
    let compilation = wavescope_core::compile(&Request { files: vec![file.clone()], options: options.clone() });
    let report = compilation.report(0);
    assert_eq!(report.has_errors(), report.shaders.is_empty(), "{:?}", report.diagnostics);
    for diagnostic in &report.diagnostics {
        assert!(!diagnostic.message.starts_with("internal error"), "{diagnostic:?}");
    }
    // The views take longer than the compile, so only some inputs get them.
    if bytes.len().is_multiple_of(4) && (bytes.len() / 4).is_multiple_of(2) {
        black_box((compilation.outline(), compilation.view(&file, &options, Language::Spirv).ok()));
        for shader in 0..report.shaders.len() {
            black_box(compilation.explain(shader, &Part::ALL));
        }
    }
    compilation
}

/// The first byte picks the machine. What is printed of the words after it is then read as a listing.
fn machine_words(input: &[u8]) {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let targets = wavescope_isa::Target::all();
    let target = &targets[usize::from(choice / 2) % targets.len()];
    let wave_sizes = target.wave_sizes();
    let machine = Machine::new(target, wave_sizes[usize::from(choice) % wave_sizes.len()]);
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    if let Ok(listing) = machine.disassemble(&words) {
        let text: String = listing.lines.iter().map(|line| format!("{}\n", listing.text(line))).collect();
        black_box(machine.parse(&text).ok());
    }
}

/// Gives every counter and constant the same value.
struct Uniform(u64);

impl Source for Uniform {
    fn counter(&self, _: &str) -> Result<u64, String> {
        Ok(self.0)
    }

    fn constant(&self, _: &str) -> Result<u64, String> {
        Ok(self.0)
    }
}

/// The text is tried as definitions, as names and as samples.
fn counters(text: &str) {
    let definitions = Definitions::parse(text);
    let section = definitions.sections().first().copied();
    for value in [0, 3, u64::MAX] {
        black_box(definitions.read(section, &Uniform(value)));
    }
    let names = Names::parse(text).unwrap_or_default();
    black_box((names.check(&definitions, section), Sample::parse_csv(text, &names).ok()));
}

/// An address, or the JSON inside one. What opens must be the same after it has been shared again.
fn link(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    black_box(SavedWork::from_json(&text).ok());
    let Ok(opened) = Link::from_json(input).or_else(|_| Link::from_address(&text)) else { return };
    if let Ok(fragment) = opened.content.to_fragment() {
        let again = Link::from_address(&format!("#{fragment}")).expect("our own link opens");
        assert_eq!(again.content, opened.content);
    }
}

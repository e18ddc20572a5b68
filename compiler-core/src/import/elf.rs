//! Reads an AMDGPU code object of the HSA, PAL or Mesa ABI.

use std::collections::HashMap;

use object::elf::{EM_AMDGPU, FileHeader64};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use rmpv::Value;
use wavescope_isa::{Flags, Machine, Reg, Target};
use wavescope_source::Diagnostic;

use super::metadata::{Metadata, STAGES, known_words};
use super::{Function, Module, Wave, own_target};

type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// A note of MessagePack metadata.
const NT_AMDGPU_METADATA: u32 = 32;
/// PAL's older note: pairs of a register's dword offset and its word.
const NT_AMD_PAL_METADATA: u32 = 12;
const METADATA_DEPTH_LIMIT: usize = 64;

pub(crate) fn read(bytes: &[u8], asked: &'static Target, wave_size: Option<u32>) -> Result<Module, Diagnostic> {
    let elf = Elf::parse(bytes).map_err(damaged)?;
    let target = own_target(target_of(elf.elf_header())?, asked);
    let notes = Notes::read(&elf, target)?;
    let kernels = notes.kernels();
    let descriptors: HashMap<_, _> = elf
        .symbols()
        .filter_map(|symbol| {
            let section = elf.section_by_index(symbol.section_index()?).ok()?;
            let descriptor = section.data_range(symbol.address(), 64).ok()??;
            Some((symbol.name().ok()?.strip_suffix(".kd")?, descriptor))
        })
        .collect();
    let functions = functions(&elf)?.into_iter().map(|(name, code)| {
        let mut metadata = Metadata::for_symbol(name);
        kernels.get(name).into_iter().for_each(|kernel| set_all(&mut metadata, kernel));
        match descriptors.get(name) {
            Some(descriptor) => read_descriptor(&mut metadata, descriptor, target),
            None => notes.describe_pal_stage(&mut metadata, name, target),
        }
        let words: Vec<_> = words(code).collect();
        let wave = Wave::choose(target, metadata.wave_size, wave_size, || hinted_wave_size(&words, target));
        Function { name: name.into(), words, lines: Vec::new(), wave, metadata }
    });
    Ok(Module { target, functions: functions.collect(), warnings: Vec::new() })
}

fn damaged(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read the file as an AMDGPU code object: {error}"))
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}

fn pairs(bytes: &[u8]) -> impl Iterator<Item = (u32, u32)> {
    words(bytes).step_by(2).zip(words(bytes).skip(1).step_by(2))
}

fn target_of(header: &FileHeader64<LittleEndian>) -> Result<&'static Target, Diagnostic> {
    if header.e_machine(LittleEndian) != EM_AMDGPU {
        return Err(Diagnostic::error("this ELF file is not for an AMD GPU"));
    }
    let machine = header.e_flags(LittleEndian).0 as u8;
    let target = Target::all().iter().find(|target| target.elf_machine == machine);
    target.ok_or_else(|| {
        Diagnostic::error(format!("the code object is for a GPU that we do not know (MACH {machine:#04x})"))
    })
}

/// Each function symbol with its bytes. A section of code that has no such symbol is one function.
fn functions<'a>(elf: &Elf<'a>) -> Result<Vec<(&'a str, &'a [u8])>, Diagnostic> {
    let mut symbols = HashMap::<_, Vec<_>>::new();
    for symbol in elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
        symbols.entry(symbol.section_index()).or_default().push((
            symbol.address(),
            symbol.size(),
            symbol.name().map_err(damaged)?,
        ));
    }
    let (mut functions, mut total) = (Vec::new(), 0);
    for section in elf.sections().filter(|section| section.kind() == SectionKind::Text && section.size() > 0) {
        let whole = || Ok(vec![(section.address(), 0, section.name()?)]);
        let mut symbols = symbols
            .remove(&Some(section.index()))
            .map_or_else(whole, Ok)
            .map_err(|error: object::Error| damaged(error))?;
        symbols.sort_unstable();
        symbols.dedup_by_key(|symbol| symbol.0);
        let ends =
            symbols.iter().skip(1).map(|symbol| symbol.0).chain([section.address().saturating_add(section.size())]);
        for (&(start, size, name), end) in symbols.iter().zip(ends) {
            let size = if size == 0 { end.saturating_sub(start) } else { size };
            let code = section.data_range(start, size).map_err(damaged)?;
            functions.push((name, code.ok_or_else(|| damaged(format!("`{name}` lies outside its section")))?));
            total += size;
        }
    }
    match functions.is_empty() {
        true => Err(Diagnostic::error("the code object has no code")),
        false if total > elf.data().len() as u64 => Err(damaged("its functions overlap")),
        false => Ok(functions),
    }
}

/// Reads the 64 bytes from which an HSA kernel is launched.
fn read_descriptor(metadata: &mut Metadata, descriptor: &[u8], target: &Target) {
    const WAVEFRONT_SIZE32: u32 = 10;
    let words: Vec<_> = words(descriptor).collect();
    let &[lds_bytes, scratch_bytes, .., rsrc3, rsrc1, rsrc2, properties, _] = &words[..] else { return };
    metadata.stage = Some("cs");
    metadata.set("lds_size", lds_bytes);
    metadata.set("scratch_memory_size", scratch_bytes);
    metadata.set("wavefront_size32", properties >> WAVEFRONT_SIZE32 & 1);
    let named = [("COMPUTE_PGM_RSRC1", rsrc1), ("COMPUTE_PGM_RSRC2", rsrc2), ("COMPUTE_PGM_RSRC3", rsrc3)];
    let offset = |name| crate::registers::Register::find(name)?.offset(target);
    metadata.words = named.into_iter().filter_map(|(name, word)| Some((offset(name)?, word))).collect();
}

/// What the file says outside its code.
struct Notes {
    document: Value,
    words: Vec<(u32, u32)>,
}

impl Notes {
    fn read(elf: &Elf, target: &Target) -> Result<Self, Diagnostic> {
        let (mut document, mut words) = (Value::Nil, Vec::new());
        let mut sections = elf.elf_section_table().iter();
        if let Some(notes) = sections.find_map(|section| section.notes(LittleEndian, elf.data()).transpose()) {
            for note in notes.map_err(damaged)? {
                let note = note.map_err(damaged)?;
                match note.n_type(LittleEndian).0 {
                    NT_AMDGPU_METADATA => {
                        document = rmpv::decode::read_value_with_max_depth(&mut note.desc(), METADATA_DEPTH_LIMIT)
                            .map_err(damaged)?;
                    }
                    NT_AMD_PAL_METADATA => words.extend(pairs(note.desc())),
                    _ => {}
                }
            }
        }
        // Mesa's ABI gives byte addresses.
        if let Some(config) = elf.section_by_name(".AMDGPU.config") {
            words.extend(pairs(config.data().map_err(damaged)?).map(|(address, word)| (address / 4, word)));
        }
        let registers = entries(&document["amdpal.pipelines"][0][".registers"]);
        words.extend(registers.filter_map(|(offset, word)| number(offset).zip(number(word))));
        Ok(Notes { words: known_words(words.into_iter(), target), document })
    }

    fn kernels(&self) -> HashMap<&str, &Value> {
        let kernels = self.document["amdhsa.kernels"].as_array().into_iter().flatten();
        kernels.filter_map(|kernel| Some((kernel[".name"].as_str()?, kernel))).collect()
    }

    fn describe_pal_stage(&self, metadata: &mut Metadata, symbol: &str, target: &Target) {
        let pipeline = &self.document["amdpal.pipelines"][0];
        let settings = |stage: &str| &pipeline[".hardware_stages"][format!(".{stage}").as_str()];
        let enters = |&stage: &&str| {
            [".entry_point_symbol", ".entry_point"].iter().any(|&key| settings(stage)[key].as_str() == Some(symbol))
        };
        metadata.stage = STAGES.into_iter().find(enters).or(metadata.stage);
        if let Some(stage) = metadata.stage {
            set_all(metadata, settings(stage));
        }
        if metadata.stage == Some("cs") {
            set_all(metadata, &pipeline[".compute_registers"]);
        }
        metadata.set_words(&self.words, target);
    }
}

fn entries(map: &Value) -> impl Iterator<Item = (&Value, &Value)> {
    map.as_map().into_iter().flatten().map(|(key, value)| (key, value))
}

fn number(value: &Value) -> Option<u32> {
    value.as_bool().map(u32::from).or_else(|| value.as_u64()?.try_into().ok())
}

fn set_all(metadata: &mut Metadata, map: &Value) {
    for (key, value) in entries(map) {
        if let Some((key, value)) = key.as_str().zip(number(value)) {
            metadata.set(key.trim_start_matches('.'), value);
        }
    }
    for key in [".reqd_workgroup_size", ".threadgroup_dimensions"] {
        let threads = |sizes: &Vec<Value>| sizes.iter().try_fold(1u32, |all, size| all.checked_mul(number(size)?));
        metadata.threads = map[key].as_array().and_then(threads).or(metadata.threads);
    }
}

/// The width with which scalar instructions handle EXEC. Only wave32 has VOPD.
fn hinted_wave_size(mut words: &[u32], target: &'static Target) -> Option<u32> {
    let mut hint = None;
    while let Ok((inst, length)) = Machine::new(target, 32).decode(words) {
        let is_scalar = inst.opcode.family() == wavescope_isa::Family::Salu;
        let mask = inst
            .defs
            .first()
            .filter(|reg| is_scalar && (reg.overlaps(Reg::exec(64)) || inst.opcode.is(Flags::WRITES_EXEC)));
        match mask {
            Some(&reg) if reg.dwords == 2 || reg == Reg::EXEC_HI => return Some(64),
            Some(_) => hint = Some(32),
            None if inst.mods.dual.is_some() => return Some(32),
            None => {}
        }
        words = &words[length..];
    }
    hint
}

//! Reads an AMDGPU code object of the HSA, PAL or Mesa ABI.

use std::collections::{HashMap, HashSet};

use object::elf::{EM_AMDGPU, FileHeader64};
use object::read::elf::{ElfFile64, ElfSymbol64, FileHeader, Note, SectionHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use rmpv::Value;
use wavescope_isa::Target;
use wavescope_isa::launch::HardwareStage;
use wavescope_source::{Diagnostic, Stage};

use super::metadata::{Metadata, known_words};
use super::{DATA_SUFFIX, EF_XNACK, NT_AMDGPU_METADATA, SHADER_KEYS, descriptor, stage_key};

type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// PAL's older note: pairs of a register's dword offset and its word.
const NT_AMD_PAL_METADATA: u32 = 12;
const METADATA_DEPTH_LIMIT: usize = 64;

pub struct CodeObject {
    pub target: &'static Target,
    pub functions: Vec<Function>,
}

pub struct Function {
    pub name: String,
    pub words: Vec<u32>,
    /// The padding and constant data after the code, if a symbol marks them.
    pub data: Vec<u32>,
    pub metadata: Metadata,
}

pub fn read(bytes: &[u8]) -> Result<CodeObject, Diagnostic> {
    let elf = Elf::parse(bytes).map_err(damaged)?;
    let target = target_of(elf.elf_header())?;
    let notes = Notes::read(&elf, target)?;
    let kernels = notes.kernels();
    let (descriptors, mut data) =
        (companions(&elf, descriptor::SUFFIX, Some(descriptor::BYTES)), companions(&elf, DATA_SUFFIX, None));
    if data.values().map(|bytes| bytes.len() as u64).sum::<u64>() > bytes.len() as u64 {
        return Err(damaged("its symbols of data overlap"));
    }
    let headed = kernels_with_headers(&elf);
    let functions = functions(&elf)?.into_iter().map(|(name, mut code)| {
        let mut metadata = Metadata::for_symbol(name);
        kernels.get(name).into_iter().for_each(|kernel| set_all(&mut metadata, kernel));
        match descriptors.get(name) {
            Some(descriptor) => descriptor::read(&mut metadata, descriptor, target),
            None if headed.contains(name) => code = descriptor::read_header(&mut metadata, code, target),
            None => notes.describe_pal_stage(&mut metadata, name, target),
        }
        let data = words(data.remove(name).unwrap_or_default()).collect();
        Function { name: name.into(), words: words(code).collect(), data, metadata }
    });
    Ok(CodeObject { target, functions: functions.collect() })
}

/// A stripped file has only the symbols that its loader needs.
fn symbols<'a, 'f>(elf: &'f Elf<'a>) -> impl Iterator<Item = ElfSymbol64<'a, 'f, LittleEndian>> {
    if elf.symbol_table().is_some() { elf.symbols() } else { elf.dynamic_symbols() }
}

/// Those of Mesa's ABI and of HSA's version 2.
fn kernels_with_headers<'a>(elf: &Elf<'a>) -> HashSet<&'a str> {
    const STT_AMDGPU_HSA_KERNEL: u8 = 10;
    let kernels = symbols(elf).filter(|symbol| symbol.elf_symbol().st_type().0 == STT_AMDGPU_HSA_KERNEL);
    kernels.filter_map(|symbol| symbol.name().ok()).collect()
}

/// By the name of its function, the bytes of each symbol that has that name and this suffix.
fn companions<'a>(elf: &Elf<'a>, suffix: &str, size: Option<u64>) -> HashMap<&'a str, &'a [u8]> {
    let companion = |symbol: ElfSymbol64<'a, '_, LittleEndian>| {
        let function = symbol.name().ok()?.strip_suffix(suffix)?;
        let section = elf.section_by_index(symbol.section_index()?).ok()?;
        Some((function, section.data_range(symbol.address(), size.unwrap_or(symbol.size())).ok()??))
    };
    symbols(elf).filter_map(companion).collect()
}

fn damaged(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read the file as an AMDGPU code object: {error}"))
}

pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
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
    let mut by_section = HashMap::<_, Vec<_>>::new();
    for symbol in symbols(elf).filter(|symbol| symbol.kind() == SymbolKind::Text) {
        by_section.entry(symbol.section_index()).or_default().push((
            symbol.address(),
            symbol.size(),
            symbol.name().map_err(damaged)?,
        ));
    }
    let (mut functions, mut total) = (Vec::new(), 0);
    for section in elf.sections().filter(|section| section.kind() == SectionKind::Text && section.size() > 0) {
        let whole = || Ok(vec![(section.address(), 0, section.name()?)]);
        let mut symbols = by_section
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

/// A note's type means what its owner says, and a linker may add sections with notes of other owners.
fn amd_notes<'a>(elf: &Elf<'a>) -> Result<Vec<Note<'a, FileHeader64<LittleEndian>>>, Diagnostic> {
    let (mut found, mut total) = (Vec::new(), 0);
    for section in elf.elf_section_table().iter() {
        let Some(notes) = section.notes(LittleEndian, elf.data()).map_err(damaged)? else { continue };
        total += section.sh_size(LittleEndian);
        if total > elf.data().len() as u64 {
            return Err(damaged("its notes overlap"));
        }
        for note in notes {
            found.extend(Some(note.map_err(damaged)?).filter(|note| matches!(note.name(), b"AMD" | b"AMDGPU")));
        }
    }
    Ok(found)
}

/// What the file says outside its code.
struct Notes {
    document: Value,
    words: Vec<(u32, u32)>,
    has_xnack: bool,
}

impl Notes {
    fn read(elf: &Elf, target: &Target) -> Result<Self, Diagnostic> {
        let (mut document, mut words) = (Value::Nil, Vec::new());
        for note in amd_notes(elf)? {
            match note.n_type(LittleEndian).0 {
                NT_AMDGPU_METADATA => {
                    document = rmpv::decode::read_value_with_max_depth(&mut note.desc(), METADATA_DEPTH_LIMIT)
                        .map_err(damaged)?;
                }
                NT_AMD_PAL_METADATA => words.extend(pairs(note.desc())),
                _ => {}
            }
        }
        // Mesa's ABI gives byte addresses.
        if let Some(config) = elf.section_by_name(".AMDGPU.config") {
            words.extend(pairs(config.data().map_err(damaged)?).map(|(address, word)| (address / 4, word)));
        }
        let registers = entries(&document["amdpal.pipelines"][0][".registers"]);
        words.extend(registers.filter_map(|(offset, word)| number(offset).zip(number(word))));
        let has_xnack = elf.elf_header().e_flags(LittleEndian).0 & EF_XNACK != 0;
        Ok(Notes { words: known_words(words.into_iter(), target), document, has_xnack })
    }

    /// By the name of the function. A kernel's own `.name` is that of its source.
    fn kernels(&self) -> HashMap<&str, &Value> {
        let kernels = self.document["amdhsa.kernels"].as_array().into_iter().flatten();
        kernels
            .filter_map(|kernel| Some((kernel[".symbol"].as_str()?.strip_suffix(descriptor::SUFFIX)?, kernel)))
            .collect()
    }

    fn describe_pal_stage(&self, metadata: &mut Metadata, symbol: &str, target: &Target) {
        let pipeline = &self.document["amdpal.pipelines"][0];
        let settings = |stage| &pipeline[".hardware_stages"][stage_key(stage).as_str()];
        let enters = |&stage: &HardwareStage| {
            [".entry_point_symbol", ".entry_point"].iter().any(|&key| settings(stage)[key].as_str() == Some(symbol))
        };
        metadata.stage = HardwareStage::ALL.into_iter().find(enters).or(metadata.stage);
        if let Some(stage) = metadata.stage {
            set_all(metadata, settings(stage));
            // A driver's pipeline counts the SGPRs that a wave is launched with, even if its code ignores them.
            if pipeline[".shaders"].is_map() {
                metadata.shaders = shaders_of(&pipeline[".shaders"], stage);
                metadata.total_sgprs = number(&settings(stage)[".sgpr_count"]);
                metadata.reserves_xnack_mask = self.has_xnack;
            }
        }
        if metadata.stage == Some(HardwareStage::Cs) {
            set_all(metadata, &pipeline[".compute_registers"]);
        }
        metadata.set_words(&self.words, target);
    }
}

/// The shaders that a hardware stage runs. A geometry shader's mapping also names its copy shader, which runs none.
fn shaders_of(shaders: &Value, hardware: HardwareStage) -> Vec<Stage> {
    let key = stage_key(hardware);
    let runs = |&stage: &Stage| {
        let mut mapping = shaders[SHADER_KEYS[stage as usize]][".hardware_mapping"].as_array().into_iter().flatten();
        (stage, hardware) != (Stage::Geometry, HardwareStage::Vs) && mapping.any(|name| name.as_str() == Some(&key))
    };
    Stage::ALL.into_iter().filter(runs).collect()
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
        // Zeros stand for any size.
        metadata.threads = map[key].as_array().and_then(threads).filter(|&threads| threads > 0).or(metadata.threads);
    }
}

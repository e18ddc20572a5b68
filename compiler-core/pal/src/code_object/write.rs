//! Lays a pipeline out as a relocatable ELF file: `.text`, a note with the metadata, and the symbols.

use object::Endianness;
use object::elf::{self, FileFlags, OsAbi};
use object::write::elf::{FileHeader, SectionHeader, SectionIndex, Sym, Writer};

use super::{DATA_SUFFIX, EF_XNACK, Launch, NT_AMDGPU_METADATA, Pipeline, describe, entry_symbol};

const ENTRY_ALIGNMENT: usize = 256;
const NOTE_ALIGNMENT: usize = 4;
const ELFOSABI_AMDGPU_PAL: OsAbi = OsAbi(65);

pub fn write(pipeline: &Pipeline) -> Vec<u8> {
    let (text, symbols) = text(&pipeline.programs);
    let Launch { program, usage, .. } = pipeline.programs[0];
    let header = FileHeader {
        os_abi: ELFOSABI_AMDGPU_PAL,
        abi_version: 0,
        e_type: elf::ET_REL,
        e_machine: elf::EM_AMDGPU,
        e_entry: 0,
        e_flags: FileFlags(u32::from(program.target.elf_machine) | if usage.xnack { EF_XNACK } else { 0 }),
    };
    let sections = [
        Section::new(".text", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR, ENTRY_ALIGNMENT, text),
        Section::new(".note", elf::SHT_NOTE, elf::SectionFlags(0), NOTE_ALIGNMENT, note(&describe::metadata(pipeline))),
    ];
    file(&header, &sections, &symbols).expect("a vector takes any file, and no name has a null byte")
}

struct Section {
    name: &'static str,
    /// Without the name and the offset.
    header: SectionHeader,
    bytes: Vec<u8>,
}

impl Section {
    fn new(
        name: &'static str,
        sh_type: elf::SectionType,
        sh_flags: elf::SectionFlags,
        alignment: usize,
        bytes: Vec<u8>,
    ) -> Self {
        let (sh_size, sh_addralign) = (bytes.len() as u64, alignment as u64);
        Section {
            name,
            header: SectionHeader { sh_type, sh_flags, sh_size, sh_addralign, ..Default::default() },
            bytes,
        }
    }
}

/// A range of `.text`. Entry points are global functions, and the rest is local data.
struct Symbol {
    name: String,
    is_entry: bool,
    start: usize,
    end: usize,
}

impl Symbol {
    fn entry(&self, st_name: u32, section: SectionIndex) -> Sym {
        let (binding, kind) =
            if self.is_entry { (elf::STB_GLOBAL, elf::STT_FUNC) } else { (elf::STB_LOCAL, elf::STT_OBJECT) };
        Sym {
            st_name,
            section: Some(section.0),
            st_info: elf::SymbolInfo::new(binding, kind),
            st_other: Default::default(),
            st_shndx: Default::default(),
            st_value: self.start as u64,
            st_size: (self.end - self.start) as u64,
        }
    }
}

/// Whatever lies between functions has a symbol of data, so that a disassembler shows exactly the code.
/// Local symbols come first, as ELF demands.
fn text(programs: &[Launch]) -> (Vec<u8>, Vec<Symbol>) {
    let (mut text, mut symbols) = (Vec::new(), Vec::new());
    for Launch { program, .. } in programs {
        text.resize(text.len().next_multiple_of(ENTRY_ALIGNMENT), 0);
        let (name, start) = (entry_symbol(program.stage), text.len());
        let code_end = start + program.code_words * 4;
        text.extend(program.words.iter().flat_map(|word| word.to_le_bytes()));
        symbols.push(Symbol {
            name: format!("{name}{DATA_SUFFIX}"),
            is_entry: false,
            start: code_end,
            end: text.len(),
        });
        symbols.push(Symbol { name, is_entry: true, start, end: code_end });
    }
    let next_entry = |offset: usize| offset.next_multiple_of(ENTRY_ALIGNMENT).min(text.len());
    symbols.retain(|symbol| symbol.is_entry || symbol.start < next_entry(symbol.end));
    symbols.sort_by_key(|symbol| symbol.is_entry);
    (text, symbols)
}

fn note(description: &[u8]) -> Vec<u8> {
    const OWNER: &[u8] = b"AMDGPU\0";
    let header = [OWNER.len() as u32, description.len() as u32, NT_AMDGPU_METADATA];
    let mut note: Vec<u8> = header.into_iter().flat_map(u32::to_le_bytes).collect();
    for part in [OWNER, description] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(NOTE_ALIGNMENT), 0);
    }
    note
}

/// The symbols are in the first section. The writer wants the room for everything reserved before any is written.
fn file(header: &FileHeader, sections: &[Section; 2], symbols: &[Symbol]) -> object::write::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut bytes);
    writer.reserve_file_header();
    let places = sections.each_ref().map(|Section { name, header, .. }| {
        let (name, index) = (writer.add_section_name(name.as_bytes()), writer.reserve_section_index());
        (name, index, writer.reserve(header.sh_size, header.sh_addralign))
    });
    let text = places[0].1;
    writer.reserve_null_symbol_index();
    let names: Vec<_> = symbols.iter().map(|symbol| writer.add_string(symbol.name.as_bytes())).collect();
    symbols.iter().for_each(|_| _ = writer.reserve_symbol_index(Some(text)));
    writer.reserve_symtab_section_index();
    writer.reserve_symtab();
    writer.reserve_strtab_section_index();
    writer.reserve_strtab()?;
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab()?;
    writer.reserve_section_headers();

    writer.write_file_header(header)?;
    for section in sections {
        writer.write_align(section.header.sh_addralign);
        writer.write(&section.bytes);
    }
    writer.write_null_symbol();
    for (symbol, name) in symbols.iter().zip(names) {
        writer.write_symbol(&symbol.entry(writer.string_offset(Some(name)), text));
    }
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    for (section, (name, _, sh_offset)) in sections.iter().zip(places) {
        let sh_name = writer.section_name_offset(Some(name));
        writer.write_section_header(&SectionHeader { sh_name, sh_offset, ..section.header });
    }
    writer.write_symtab_section_header(1 + symbols.iter().filter(|symbol| !symbol.is_entry).count() as u32);
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(bytes)
}

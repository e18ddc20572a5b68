//! Reads the record from which a kernel is launched: a descriptor beside the code, or an older header before it.

use wavescope_isa::Target;
use wavescope_isa::launch::HardwareStage;
use wavescope_isa::register::Register;

use super::Metadata;
use super::read::words;

/// Ends the name of a descriptor's symbol.
pub const SUFFIX: &str = ".kd";
pub const BYTES: u64 = 64;

/// Both records have these at the same dwords.
const RSRC1: usize = 12;
const RSRC2: usize = 13;
const PROPERTIES: usize = 14;

pub fn read(metadata: &mut Metadata, descriptor: &[u8], target: &Target) {
    const LDS_BYTES: usize = 0;
    const SCRATCH_BYTES: usize = 1;
    const RSRC3: usize = 11;
    let words: Vec<_> = words(descriptor).collect();
    read_common(metadata, &words, [LDS_BYTES, SCRATCH_BYTES], target);
    add_word(metadata, "COMPUTE_PGM_RSRC3", words[RSRC3], target);
}

/// Takes a function that starts with an `amd_kernel_code_t`, and returns its code.
pub fn read_header<'a>(metadata: &mut Metadata, function: &'a [u8], target: &Target) -> &'a [u8] {
    const HEADER_BYTES: usize = 256;
    const SCRATCH_BYTES: usize = 15;
    const LDS_BYTES: usize = 16;
    let Some((header, code)) = function.split_at_checked(HEADER_BYTES) else { return &[] };
    read_common(metadata, &words(header).collect::<Vec<_>>(), [LDS_BYTES, SCRATCH_BYTES], target);
    code
}

fn read_common(metadata: &mut Metadata, words: &[u32], [lds_at, scratch_at]: [usize; 2], target: &Target) {
    const WAVEFRONT_SIZE32: u32 = 10;
    metadata.stage = Some(HardwareStage::Cs);
    metadata.set("lds_size", words[lds_at]);
    metadata.set("scratch_memory_size", words[scratch_at]);
    metadata.set("wavefront_size32", words[PROPERTIES] >> WAVEFRONT_SIZE32 & 1);
    add_word(metadata, "COMPUTE_PGM_RSRC1", words[RSRC1], target);
    add_word(metadata, "COMPUTE_PGM_RSRC2", words[RSRC2], target);
}

fn add_word(metadata: &mut Metadata, register: &str, word: u32, target: &Target) {
    metadata.words.extend(Register::find(register).and_then(|register| Some((register.offset(target)?, word))));
}

//! Emulated memory: separate regions in a 48-bit address space, with the workgroup's LDS above it.

use crate::error::{Fault, Outcome};
use crate::wave::{Word, low_bits, undefined};

/// Hardware ignores the bits of an address above these.
pub const ADDRESS_MASK: u64 = (1 << 48) - 1;
/// No address that a shader computes reaches this.
pub const LDS_BASE: u64 = 1 << 60;
/// The same for the counters of transform feedback on gfx11.
pub const GS_REGISTERS: u64 = 1 << 59;
/// A read past the end of a region gives undefined bits, not a fault, while it stays within the last page.
const PAGE_BYTES: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Code and the driver's tables.
    ReadOnly,
    /// The caller's buffers and images.
    Resource,
    Lds,
    /// Holds spilled registers, so undefined bits may be stored here and stay undefined.
    Scratch,
    /// Stands in for parameter exports, which may leave channels undefined.
    AttributeRing,
    /// Passes outputs from one stage to the next, written or not.
    Ring,
    /// A transform feedback buffer.
    Feedback,
    /// How full those are.
    Counters,
}

#[derive(Clone)]
pub struct Region {
    base: u64,
    kind: Kind,
    bytes: Vec<u8>,
    /// The undefined bits of each byte. Empty in regions that are defined throughout.
    undefined: Vec<u8>,
}

#[derive(Default)]
pub struct Memory {
    /// Sorted by base.
    regions: Vec<Region>,
    /// LDS passes on a stage's outputs, so undefined bits may be stored there.
    pub lds_holds_outputs: bool,
}

impl Memory {
    pub fn map(&mut self, base: u64, kind: Kind, bytes: Vec<u8>) {
        self.insert(Region { base, kind, bytes, undefined: Vec::new() });
    }

    pub fn unmap(&mut self, base: u64) -> Option<Region> {
        let index = self.regions.binary_search_by_key(&base, |region| region.base).ok()?;
        Some(self.regions.remove(index))
    }

    pub fn insert(&mut self, region: Region) {
        match self.regions.binary_search_by_key(&region.base, |region| region.base) {
            Ok(index) => self.regions[index] = region,
            Err(index) => self.regions.insert(index, region),
        }
    }

    /// Unmaps the regions of a kind, and gives their contents in the order of their addresses.
    pub fn take_all(&mut self, kind: Kind) -> Vec<Vec<u8>> {
        self.regions.extract_if(.., |region| region.kind == kind).map(|region| region.bytes).collect()
    }

    /// The bytes of the workgroup's LDS, and their undefined bits.
    pub fn lds(&self) -> (&[u8], &[u8]) {
        let region = self.regions.iter().rfind(|region| region.kind == Kind::Lds);
        region.map_or((&[], &[]), |region| (&region.bytes, &region.undefined))
    }

    fn region_below(&self, address: u64) -> Option<usize> {
        self.regions.partition_point(|region| region.base <= address).checked_sub(1)
    }

    /// Reads one to four bytes, extended with zeros.
    pub fn read(&self, address: u64, size: usize) -> Outcome<Word> {
        let region = &self.regions[self.region_below(address).ok_or_else(|| unmapped(address))?];
        region.read(address, size).ok_or(()).or_else(|()| {
            let end = (region.base + region.bytes.len() as u64).next_multiple_of(PAGE_BYTES);
            let tolerated = matches!(region.kind, Kind::ReadOnly | Kind::Resource) && address < end;
            if tolerated { Ok(Word::UNDEFINED) } else { Err(region.overrun(address)) }
        })
    }

    /// Writes the low one to four bytes of a word, and says what kind of memory they went to. A spill may put
    /// undefined bits in LDS too.
    pub fn write(&mut self, address: u64, size: usize, word: Word, is_spill: bool) -> Outcome<Kind> {
        let index = self.region_below(address).ok_or_else(|| unmapped(address))?;
        let region = &mut self.regions[index];
        let range = region.range(address, size).ok_or_else(|| region.overrun(address))?;
        match region.kind {
            Kind::ReadOnly => return Fault::Memory.stop(format_args!("address {address:#x} is read-only")),
            Kind::Lds if is_spill || self.lds_holds_outputs => {}
            Kind::Resource | Kind::Lds | Kind::Feedback | Kind::Counters
                if u64::from(word.undefined) & low_bits(8 * size as u32) != 0 =>
            {
                return Err(undefined("the stored value"));
            }
            _ => {}
        }
        if let Some(flags) = region.undefined.get_mut(range.clone()) {
            flags.copy_from_slice(&word.undefined.to_le_bytes()[..size]);
        }
        region.bytes[range].copy_from_slice(&word.bits.to_le_bytes()[..size]);
        Ok(region.kind)
    }
}

impl Region {
    /// Memory that nothing has written yet.
    pub fn undefined(base: u64, kind: Kind, length: usize) -> Self {
        Region { base, kind, bytes: vec![0xa7; length], undefined: vec![0xff; length] }
    }

    pub fn base(&self) -> u64 {
        self.base
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    #[inline]
    pub fn read(&self, address: u64, size: usize) -> Option<Word> {
        let range = self.range(address, size)?;
        let undefined = self.undefined.get(range.clone()).map_or(0, little_endian);
        Some(Word { bits: little_endian(&self.bytes[range]), undefined })
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        (self.base..).step_by(4).map_while(|address| self.read(address, 4))
    }

    fn range(&self, address: u64, size: usize) -> Option<std::ops::Range<usize>> {
        let start = usize::try_from(address - self.base).ok()?;
        Some(start..start.checked_add(size).filter(|&end| end <= self.bytes.len())?)
    }

    #[cold]
    fn overrun(&self, address: u64) -> Box<crate::Error> {
        let (offset, length) = (address - self.base, self.bytes.len());
        let name = match self.kind {
            Kind::Lds => "LDS",
            Kind::Scratch if offset < 1 << 32 => "scratch",
            _ => return unmapped(address),
        };
        Fault::Allocation.error(format_args!("{name} offset {offset} is beyond the {length} bytes that are allocated"))
    }
}

#[cold]
fn unmapped(address: u64) -> Box<crate::Error> {
    Fault::Memory.error(format_args!("nothing is mapped at address {address:#x}"))
}

/// Up to four bytes as a number.
pub fn little_endian(bytes: &[u8]) -> u32 {
    match bytes.try_into() {
        Ok(dword) => u32::from_le_bytes(dword),
        Err(_) => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)),
    }
}

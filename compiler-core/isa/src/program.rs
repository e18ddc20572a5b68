//! Machine code with its launch state: all that analysis and the emulator get.

use crate::launch::{HardwareStage, Layout, Usage};
use crate::register::{Register, SGPR_UNIT, launch_words};
use crate::target::{Features, Target};

/// The value of one hardware register, named as in AMD's headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterWord {
    pub name: &'static str,
    pub value: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub target: &'static Target,
    pub stage: HardwareStage,
    pub wave_size: u32,
    pub words: Vec<u32>,
    /// How many of the words are the code proper. Padding and constant data follow it.
    pub code_words: usize,
    pub registers: Vec<RegisterWord>,
    pub layout: Layout,
}

impl Program {
    /// The program with the register words that `usage` calls for.
    #[must_use]
    pub fn with_registers(self, usage: &Usage) -> Self {
        Program { registers: launch_words(&self, usage), ..self }
    }

    pub fn code(&self) -> &[u32] {
        &self.words[..self.code_words]
    }

    pub fn register(&self, name: &str) -> Option<u32> {
        self.registers.iter().find(|register| register.name == name).map(|register| register.value)
    }

    /// The value of a field, if the program sets the register and the target has the field.
    pub fn field(&self, register: &str, field: &str) -> Option<u32> {
        Some(Register::find(register)?.field(self.target, field)?.read(self.register(register)?))
    }

    /// The VGPRs and SGPRs that the program's PGM_RSRC1 word declares.
    pub fn declared_registers(&self) -> Option<(u32, u32)> {
        let rsrc1 = self.registers.iter().find(|register| register.name.contains("PGM_RSRC1"))?.name;
        let vgprs = (self.field(rsrc1, "VGPRS")? + 1) * self.target.vgpr_encoding_granule(self.wave_size);
        Some((vgprs, (self.field(rsrc1, "SGPRS")? + 1) * SGPR_UNIT))
    }
}

impl HardwareStage {
    pub const ALL: [Self; 7] = [Self::Ls, Self::Hs, Self::Es, Self::Gs, Self::Vs, Self::Ps, Self::Cs];

    /// Whether it starts with eight system SGPRs, and with lanes for two shaders.
    pub fn is_merged(self, target: &Target) -> bool {
        matches!(self, Self::Hs | Self::Gs) && target.has(Features::MERGED_STAGES)
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The name of the stage's PGM_RSRC1 register.
    pub fn rsrc1(self) -> &'static str {
        self.names()[1]
    }

    /// The name of the stage's PGM_RSRC2 register.
    pub fn rsrc2(self) -> &'static str {
        self.names()[2]
    }

    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Ls => ["ls", "SPI_SHADER_PGM_RSRC1_LS", "SPI_SHADER_PGM_RSRC2_LS"],
            Self::Hs => ["hs", "SPI_SHADER_PGM_RSRC1_HS", "SPI_SHADER_PGM_RSRC2_HS"],
            Self::Es => ["es", "SPI_SHADER_PGM_RSRC1_ES", "SPI_SHADER_PGM_RSRC2_ES"],
            Self::Vs => ["vs", "SPI_SHADER_PGM_RSRC1_VS", "SPI_SHADER_PGM_RSRC2_VS"],
            Self::Gs => ["gs", "SPI_SHADER_PGM_RSRC1_GS", "SPI_SHADER_PGM_RSRC2_GS"],
            Self::Ps => ["ps", "SPI_SHADER_PGM_RSRC1_PS", "SPI_SHADER_PGM_RSRC2_PS"],
            Self::Cs => ["cs", "COMPUTE_PGM_RSRC1", "COMPUTE_PGM_RSRC2"],
        }
    }
}

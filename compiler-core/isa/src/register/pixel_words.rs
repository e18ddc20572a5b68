//! The register words that set up a pixel stage: its inputs, its exports and the depth test around it.

use super::launch_words::Words;
use crate::launch::ps_input::{LINEAR_CENTER, PERSP_CENTER};
use crate::program::RegisterWord;

impl Words<'_> {
    pub(super) fn pixel(&mut self) {
        const AT_SAMPLE: u32 = 2;
        let usage = self.usage;
        self.list.extend([
            RegisterWord { name: "SPI_PS_INPUT_ENA", value: usage.ps_inputs },
            RegisterWord { name: "SPI_PS_INPUT_ADDR", value: usage.ps_inputs },
            RegisterWord { name: "SPI_SHADER_COL_FORMAT", value: usage.colour_formats },
            RegisterWord { name: "SPI_SHADER_Z_FORMAT", value: usage.depth_format },
            RegisterWord { name: "CB_SHADER_MASK", value: usage.pixel.colour_channels },
        ]);
        self.input_control();
        self.add("SPI_BARYC_CNTL", &[("POS_FLOAT_LOCATION", if usage.pixel.runs_per_sample { AT_SAMPLE } else { 0 })]);
        self.depth_control();
    }

    /// Where a wave gets the centre too, the hardware would leave out the centroid of fully covered pixels.
    fn input_control(&mut self) {
        let has_centre_and_centroid = |centre: u32| self.usage.ps_inputs >> centre & 0b11 == 0b11;
        let fields = [
            ("NUM_INTERP", self.parameters()),
            ("BC_OPTIMIZE_DISABLE", [PERSP_CENTER, LINEAR_CENTER].into_iter().any(has_centre_and_centroid).into()),
            ("PS_W32_EN", self.wave32()),
        ];
        self.add("SPI_PS_IN_CONTROL", &fields);
    }

    /// A shader that writes memory must run for hidden fragments too, unless it asks for early tests.
    fn depth_control(&mut self) {
        const LATE: u32 = 0;
        const EARLY_THEN_LATE: u32 = 1;
        let (pixel, tests, writes_memory) = (self.usage.pixel, self.usage.pixel.tests, self.usage.writes_memory);
        let runs_when_hidden = writes_memory && !tests.are_early;
        let fields = [
            ("Z_EXPORT_ENABLE", pixel.writes_depth.into()),
            ("STENCIL_TEST_VAL_EXPORT_ENABLE", pixel.writes_stencil.into()),
            ("MASK_EXPORT_ENABLE", pixel.writes_sample_mask.into()),
            ("KILL_ENABLE", pixel.kills.into()),
            ("Z_ORDER", if runs_when_hidden || pixel.forces_late_z { LATE } else { EARLY_THEN_LATE }),
            ("EXEC_ON_HIER_FAIL", runs_when_hidden.into()),
            ("EXEC_ON_NOOP", (writes_memory && tests.are_early).into()),
            ("ALPHA_TO_MASK_DISABLE", (!pixel.alpha_to_coverage).into()),
            ("DEPTH_BEFORE_SHADER", tests.are_early.into()),
            ("CONSERVATIVE_Z_EXPORT", tests.depth_bound as u32),
            ("PRE_SHADER_DEPTH_COVERAGE_ENABLE", tests.narrow_coverage.into()),
        ];
        self.add("DB_SHADER_CONTROL", &fields);
    }
}

//! The register words that set up tessellation, geometry shaders and transform feedback.

use wavescope_source::{Domain, Spacing, Stage};

use super::launch_words::{Words, blocks};
use crate::launch::{HardwareStage, PositionExtras};
use crate::pipeline::{Patches, Rings};
use crate::{Features, Generation};

impl Words<'_> {
    pub(super) fn patches(&mut self, patches: &Patches) {
        let counts = [
            ("NUM_PATCHES", patches.per_group),
            ("HS_NUM_INPUT_CP", patches.input_points),
            ("HS_NUM_OUTPUT_CP", patches.output_points),
        ];
        self.add("VGT_LS_HS_CONFIG", &counts);
        let domain = match patches.domain {
            Domain::Isolines => 0,
            Domain::Triangles => 1,
            Domain::Quads => 2,
        };
        let partitioning = match patches.spacing {
            Spacing::Equal => 0,
            Spacing::FractionalOdd => 2,
            Spacing::FractionalEven => 3,
        };
        let topology = match patches.domain {
            _ if patches.point_mode => 0,
            Domain::Isolines => 1,
            _ => 2 + u32::from(patches.counter_clockwise),
        };
        self.add("VGT_TF_PARAM", &[("TYPE", domain), ("PARTITIONING", partitioning), ("TOPOLOGY", topology)]);
    }

    pub(super) fn rings(&mut self, rings: &Rings) {
        let (geometry, is_merged) = (rings.geometry, self.program.target.has(Features::MERGED_STAGES));
        self.emitted_primitives(geometry.max_vertices, geometry.output.vertices());
        let instances = [
            ("ENABLE", (geometry.invocations > 1).into()),
            ("CNT", geometry.invocations),
            ("EN_MAX_VERT_OUT_PER_GS_INSTANCE", rings.has_group_per_invocation.into()),
        ];
        self.add("VGT_GS_INSTANCE_CNT", &instances);
        self.add("VGT_ESGS_RING_ITEMSIZE", &[("ITEMSIZE", if is_merged { 1 } else { rings.input_dwords })]);
        if is_merged || rings.is_on_chip {
            let primitives = [rings.primitives_per_group, rings.invocations_per_group()];
            self.group_size(rings.vertices_per_group, geometry.input.vertices(), primitives);
        }
        if self.program.layout.pipeline.is_ngg {
            self.group_output(rings.invocations_per_group(), geometry.max_vertices);
        } else {
            self.output_ring(rings, is_merged);
        }
    }

    /// A primitive shader with no geometry shader is set up as one that emits a vertex per lane.
    pub(super) fn pass_through(&mut self) {
        let pipeline = &self.program.layout.pipeline;
        if pipeline.is_ngg {
            let size = pipeline.pass_through_size();
            self.emitted_primitives(1, pipeline.primitive_vertices);
            self.add("VGT_ESGS_RING_ITEMSIZE", &[("ITEMSIZE", 1)]);
            self.group_size(size, 3, [size; 2]);
            self.group_output(size, 1);
        }
    }

    /// The types of strip are numbered by their primitives' corners, less one.
    fn emitted_primitives(&mut self, max_vertices: u32, corners: u32) {
        self.add("VGT_GS_MAX_VERT_OUT", &[("MAX_VERT_OUT", max_vertices)]);
        self.add("VGT_GS_OUT_PRIM_TYPE", &[("OUTPRIM_TYPE", corners - 1)]);
    }

    fn group_output(&mut self, invocations: u32, max_vertices: u32) {
        self.add("GE_MAX_OUTPUT_PER_SUBGROUP", &[("MAX_VERTS_PER_SUBGROUP", invocations * max_vertices)]);
        self.add("GE_NGG_SUBGRP_CNTL", &[("PRIM_AMP_FACTOR", max_vertices)]);
    }

    fn group_size(&mut self, vertices: u32, corners: u32, [primitives, invocations]: [u32; 2]) {
        const LEAST_NGG_VERTICES: u32 = 29;
        let is_ngg = self.program.layout.pipeline.is_ngg;
        let vertices = if is_ngg { vertices.max(LEAST_NGG_VERTICES) } else { vertices };
        // Older hardware looks at the limit only after it has added a whole primitive.
        let overshoots = !is_ngg || self.program.target.has(Features::RDNA1_HAZARDS);
        let group = [
            ("ES_VERTS_PER_SUBGRP", if overshoots { vertices + 1 - corners } else { vertices }),
            ("GS_PRIMS_PER_SUBGRP", primitives),
            ("GS_INST_PRIMS_IN_SUBGRP", invocations),
        ];
        self.add("VGT_GS_ONCHIP_CNTL", &group);
        // How many primitives go to one shader engine before the next gets its turn: the drivers' choice.
        let in_turn = if self.program.target.generation >= Generation::Gfx12 { 256 } else { 252 };
        self.add(
            "GE_CNTL",
            &[("PRIMS_PER_SUBGRP", primitives), ("VERTS_PER_SUBGRP", vertices), ("PRIM_GRP_SIZE", in_turn)],
        );
    }

    fn output_ring(&mut self, rings: &Rings, is_merged: bool) {
        const GEOMETRY_SHADER: u32 = 3;
        let cut_mode = [512, 256, 128].into_iter().filter(|&most| rings.geometry.max_vertices <= most).count();
        let on_chip = if rings.is_on_chip { 3 } else { is_merged.into() };
        self.add("VGT_GS_MODE", &[("MODE", GEOMETRY_SHADER), ("CUT_MODE", cut_mode as u32), ("ONCHIP", on_chip)]);
        let most = rings.invocations_per_group() * rings.geometry.max_vertices;
        self.add("VGT_GS_MAX_PRIMS_PER_SUBGROUP", &[("MAX_PRIMS_PER_SUBGROUP", most)]);
        self.add("VGT_GSVS_RING_ITEMSIZE", &[("ITEMSIZE", rings.dwords_before(4))]);
        self.add("VGT_GS_VERT_ITEMSIZE", &[("ITEMSIZE", rings.output_dwords[0])]);
        let later_streams = [
            ("VGT_GS_VERT_ITEMSIZE_1", "VGT_GSVS_RING_OFFSET_1"),
            ("VGT_GS_VERT_ITEMSIZE_2", "VGT_GSVS_RING_OFFSET_2"),
            ("VGT_GS_VERT_ITEMSIZE_3", "VGT_GSVS_RING_OFFSET_3"),
        ];
        for (stream, (size, offset)) in (1..).zip(later_streams) {
            self.add(size, &[("ITEMSIZE", rings.output_dwords[stream])]);
            self.add(offset, &[("OFFSET", rings.dwords_before(stream))]);
        }
    }

    /// What the last program before the rasteriser sets for the whole pipeline.
    pub(super) fn last_stage(&mut self) {
        let (parameters, pipeline) = (self.parameters(), &self.program.layout.pipeline);
        let exports = [("VS_EXPORT_COUNT", blocks(parameters, 1)), ("NO_PC_EXPORT", (parameters == 0).into())];
        self.add("SPI_VS_OUT_CONFIG", &exports);
        self.add("SPI_SHADER_GS_OUT_CONFIG_PS", &[exports[0], exports[1], ("NUM_INTERP", pipeline.pixel_inputs)]);
        self.positions();
        if pipeline.patches.is_some() || pipeline.rings.is_some() || self.program.target.has(Features::WAVE32) {
            self.enabled_stages();
        }
        if pipeline.vertices_carry_primitive_id {
            let is_ngg = u32::from(pipeline.is_ngg);
            self.add("VGT_PRIMITIVEID_EN", &[("PRIMITIVEID_EN", 1 - is_ngg), ("NGG_DISABLE_PROVOK_REUSE", is_ngg)]);
        }
        if !pipeline.is_ngg && (pipeline.raster_stream != 0 || pipeline.feedback.iter().any(Option::is_some)) {
            self.stream_out();
        }
    }

    fn positions(&mut self) {
        const FOUR_COMPONENTS: u32 = 4;
        let PositionExtras { point_size, shading_rate, layer, viewport, distances, clip_distances } =
            self.usage.position_extras;
        let vectors = [point_size || shading_rate || layer || viewport, distances & 0x0f != 0, distances & 0xf0 != 0];
        let extras = vectors.iter().filter(|&&is_exported| is_exported).count();
        let names = ["POS0_EXPORT_FORMAT", "POS1_EXPORT_FORMAT", "POS2_EXPORT_FORMAT", "POS3_EXPORT_FORMAT"];
        self.add("SPI_SHADER_POS_FORMAT", &names.map(|name| (name, FOUR_COMPONENTS))[..=extras]);
        if extras == 0 {
            return;
        }
        let flags = [
            ("USE_VTX_POINT_SIZE", point_size),
            ("USE_VTX_VRS_RATE", shading_rate),
            ("BYPASS_PRIM_RATE_COMBINER", shading_rate),
            ("USE_VTX_RENDER_TARGET_INDX", layer),
            ("USE_VTX_VIEWPORT_INDX", viewport),
            ("VS_OUT_MISC_VEC_ENA", vectors[0]),
            ("VS_OUT_CCDIST0_VEC_ENA", vectors[1]),
            ("VS_OUT_CCDIST1_VEC_ENA", vectors[2]),
            ("VS_OUT_MISC_SIDE_BUS_ENA", vectors[0] || self.program.target.generation >= Generation::Gfx10_3),
        ];
        self.add("PA_CL_VS_OUT_CNTL", &flags.map(|(name, is_set)| (name, is_set.into())));
        // The two lowest bytes are CLIP_DIST_ENA_* and CULL_DIST_ENA_*. A clip distance culls too.
        let word = self.list.last_mut().expect("every generation has the register");
        word.value |= u32::from(u16::from_le_bytes([clip_distances, distances]));
    }

    fn enabled_stages(&mut self) {
        const EVALUATION: u32 = 1;
        const VERTEX_OR_COPY: u32 = 2;
        let pipeline = &self.program.layout.pipeline;
        let (tessellates, has_geometry) = (pipeline.patches.is_some(), pipeline.rings.is_some());
        let before_geometry = if tessellates { EVALUATION } else { VERTEX_OR_COPY };
        let is_vs = self.program.stage == HardwareStage::Vs;
        let fields = [
            ("LS_EN", tessellates.into()),
            ("HS_EN", tessellates.into()),
            ("DYNAMIC_HS", pipeline.patches.is_some_and(|patches| patches.is_off_chip).into()),
            ("HS_W32_EN", pipeline.patches.is_some_and(|patches| patches.control_wave_size == 32).into()),
            ("ES_EN", if has_geometry || pipeline.is_ngg { before_geometry } else { 0 }),
            ("GS_EN", has_geometry.into()),
            ("VS_EN", if is_vs && has_geometry { VERTEX_OR_COPY } else { (is_vs && tessellates).into() }),
            ("PRIMGEN_EN", pipeline.is_ngg.into()),
            ("PRIMGEN_PASSTHRU_EN", (pipeline.is_ngg && !has_geometry).into()),
            ("NGG_WAVE_ID_EN", (pipeline.is_ngg && pipeline.feedback.iter().any(Option::is_some)).into()),
            (if is_vs { "VS_W32_EN" } else { "GS_W32_EN" }, self.wave32()),
        ];
        self.add("VGT_SHADER_STAGES_EN", &fields);
    }

    fn stream_out(&mut self) {
        let pipeline = &self.program.layout.pipeline;
        let strides = [
            "VGT_STRMOUT_VTX_STRIDE_0",
            "VGT_STRMOUT_VTX_STRIDE_1",
            "VGT_STRMOUT_VTX_STRIDE_2",
            "VGT_STRMOUT_VTX_STRIDE_3",
        ];
        let mut buffers = [0; 4];
        for (index, (name, buffer)) in strides.into_iter().zip(pipeline.feedback).enumerate() {
            let Some(buffer) = buffer else { continue };
            buffers[usize::from(buffer.stream)] |= 1 << index;
            self.add(name, &[("STRIDE", buffer.stride / 4)]);
        }
        let names = ["STREAM_0_BUFFER_EN", "STREAM_1_BUFFER_EN", "STREAM_2_BUFFER_EN", "STREAM_3_BUFFER_EN"];
        self.add("VGT_STRMOUT_BUFFER_CONFIG", &[0, 1, 2, 3].map(|stream| (names[stream], buffers[stream])));
        let [first, second, third, fourth] = buffers.map(|mask| u32::from(mask != 0));
        let streams = [
            ("STREAMOUT_0_EN", first),
            ("STREAMOUT_1_EN", second),
            ("STREAMOUT_2_EN", third),
            ("STREAMOUT_3_EN", fourth),
            ("RAST_STREAM", pipeline.raster_stream.into()),
        ];
        self.add("VGT_STRMOUT_CONFIG", &streams);
    }

    /// OC_LDS_EN: the wave is told where its patches lie in the off-chip ring.
    pub(super) fn uses_off_chip_ring(&self) -> bool {
        let layout = &self.program.layout;
        let is_tessellation =
            |stage: &Stage| matches!(stage, Stage::TessellationControl | Stage::TessellationEvaluation);
        layout.stages.iter().any(is_tessellation) && layout.pipeline.patches.is_some_and(|patches| patches.is_off_chip)
    }
}

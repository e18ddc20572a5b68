//! The quantities that LLVM keeps for a program, under its names. Those that are register fields are shown there.

use wavescope_isa::{Features, Target};

use crate::Quantity;
use crate::shader::Shader;

pub(crate) fn program_info(shader: &Shader) -> Vec<Quantity> {
    let (usage, statistics) = (&shader.usage, &shader.statistics);
    let (target, wave_size) = (shader.program.target, shader.program.wave_size);
    let has_agprs = target.has(Features::AGPRS);
    let waves = statistics.waves_per_simd.filter(|&waves| waves > 0);
    let scratch_blocks = statistics.scratch_bytes.map(|_| usage.scratch_blocks(target, wave_size));
    let lds_blocks = statistics.lds_bytes.map(|bytes| bytes.div_ceil(Target::LDS_FIELD_UNIT));
    let extra_sgprs = usage.extra_sgprs(target);
    // More than the code uses are declared to keep the number of waves down.
    let granule = target.vgpr_encoding_granule(wave_size);
    let least_declared = shader.program.declared_registers().map_or(0, |(vgprs, _)| vgprs - granule) + 1;
    let rows = [
        ("CodeSizeInBytes", Some(statistics.code_bytes), "The size of the code"),
        ("NumVGPR", Some(usage.total_vgprs(target)), "Vector registers, AGPRs included"),
        ("NumArchVGPR", Some(usage.vgprs), "Vector registers that any instruction can use"),
        ("NumAccVGPR", has_agprs.then_some(usage.agprs), "Accumulation registers"),
        ("NumSGPR", Some(usage.total_sgprs(target)), "Scalar registers, with VCC and the like where they count"),
        (
            "NumVGPRsForWavesPerEU",
            Some(usage.total_vgprs(target).max(least_declared)),
            "The VGPRs that the VGPRS field declares",
        ),
        ("NumSGPRsForWavesPerEU", Some(usage.total_sgprs(target).max(1)), "The SGPRs that the SGPRS field declares"),
        ("VGPRSpill", statistics.spilled_vgprs, "Spilled vector registers"),
        ("SGPRSpill", statistics.spilled_sgprs, "Spilled scalar registers"),
        ("ScratchSize", statistics.scratch_bytes, "Bytes of scratch per lane"),
        ("ScratchBlocks", scratch_blocks, "Granules of scratch per wave"),
        ("LDSSize", statistics.lds_bytes, "Bytes of LDS per workgroup"),
        ("LDSBlocks", lds_blocks, "The same in blocks of 512 bytes"),
        ("VCCUsed", Some(usage.uses_vcc.into()), "Whether the code uses VCC"),
        ("FlatUsed", Some(usage.uses_flat_scratch.into()), "Whether the code uses FLAT_SCRATCH"),
        (
            "DynamicCallStack",
            shader.is_compiled.then_some(0),
            "Whether the stack's size is unknown; never, as all calls are inlined",
        ),
        ("Occupancy", waves, "Waves per SIMD"),
        ("MaxVGPRs", waves.map(|waves| target.max_vgprs(waves, wave_size)), "The most VGPRs that keep this occupancy"),
        (
            "MaxSGPRs",
            waves.map(|waves| target.max_sgprs(waves, extra_sgprs)),
            "The most SGPRs that keep this occupancy",
        ),
    ];
    let known = rows.into_iter().filter_map(|(name, value, meaning)| Some((name, value?, meaning)));
    known.map(|(name, value, meaning)| Quantity { name: name.into(), value, meaning: meaning.into() }).collect()
}

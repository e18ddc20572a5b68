//! From a module with one entry point to SPIR-V or text.
//!
//! No writer adds its counter that ends endless loops, which would be most of a small loop's code.

use naga::back::{hlsl, msl, spv, wgsl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;
use naga::{ImageClass, Module, TypeInner};
use wavescope_source::{Code, Job, Language};

use crate::lines::Lines;
use crate::{describe, words};

const GUARDS: &str = "naga zeroes workgroup memory, guards integer division, and clamps indices outside buffers. \
                      Buffer and texture accesses are left to the hardware's range checks, and loops are not bounded.";

pub fn code(module: &Module, info: &ModuleInfo, job: &Job, assumptions: &mut Vec<String>) -> Result<Code, String> {
    match job.output {
        Language::Spirv => {
            assumptions.push(GUARDS.into());
            spirv(module, info, job).map(Code::Spirv)
        }
        Language::Wgsl => {
            wgsl::write_string(module, info, wgsl::WriterFlags::empty()).map(Code::Text).map_err(|it| describe(&it))
        }
        Language::Hlsl => hlsl(module, info).map(Code::Text),
        Language::Msl => msl(module, info).map(Code::Text),
    }
}

fn spirv(module: &Module, info: &ModuleInfo, job: &Job) -> Result<Vec<u32>, String> {
    // naga's writer would panic.
    if module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::Image { class: ImageClass::External, .. })) {
        return Err("`texture_external` is not supported; declare a `texture_2d<f32>` instead".into());
    }
    let text = if let Code::Text(text) = &job.input { text.as_str() } else { "" };
    // Given one long line, naga has no lines to count, and its columns are offsets.
    let one_line = " ".repeat(text.len());
    let debug_info = (!text.is_empty()).then(|| spv::DebugInfo {
        source_code: &one_line,
        file_name: &job.file,
        language: spv::SourceLanguage::WGSL,
    });
    let options = spv::Options {
        // The first version with subgroup operations.
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::CLAMP_FRAG_DEPTH,
        bounds_check_policies: BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() },
        force_loop_bounding: false,
        debug_info,
        ..Default::default()
    };
    let words = spv::write_vec(module, info, &options, None).map_err(|error| describe(&error))?;
    Ok(words::tidy_debug_information(&words, &Lines::of(text)))
}

fn hlsl(module: &Module, info: &ModuleInfo) -> Result<String, String> {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_6,
        // Push constants need a register, in a space that descriptor sets are unlikely to reach.
        immediates_target: Some(hlsl::BindTarget { space: 100, ..Default::default() }),
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None);
    all_written(written.map_err(|error| describe(&error))?.entry_point_names)?;
    Ok(text)
}

fn msl(module: &Module, info: &ModuleInfo) -> Result<String, String> {
    let options = msl::Options { lang_version: (3, 1), force_loop_bounding: false, ..Default::default() };
    let (text, written) = msl::write_string(module, info, &options, &Default::default()).map_err(|it| describe(&it))?;
    all_written(written.entry_point_names)?;
    Ok(text)
}

/// A writer that fails on an entry point leaves it out, and still succeeds.
fn all_written(entry_points: Vec<Result<String, impl std::error::Error>>) -> Result<(), String> {
    entry_points.into_iter().try_for_each(|name| name.map(drop).map_err(|error| describe(&error)))
}

//! Reads what a stage's `Info` section says: the entry point, the specialisation and the options.

use wavescope_isa::{Features, Target};
use wavescope_source::{Diagnostic, Stage};

use super::document::{Keys, Result, Span};
use super::names::{AXES, DENORMAL_MODES};
use super::{Constant, File, Shader, Source, StageOptions};

pub(super) fn read(file: &File, target: &Target) -> Result<Vec<Shader>> {
    if file.sources.is_empty() {
        return Err(Diagnostic::error("the pipeline file has no shader: it needs a section such as [CsGlsl]"));
    }
    file.sources.iter().map(|(&stage, source)| shader(stage, source, file, target)).collect()
}

fn shader(stage: Stage, source: &Source, file: &File, target: &Target) -> Result<Shader> {
    let info = file.info(stage);
    Ok(Shader {
        stage,
        source: source.clone(),
        entry_point: info.value("entryPoint").map(|name| name.text.into()),
        constants: info.under("specConst").map_or(Ok(Vec::new()), constants)?,
        options: options(stage, file, target)?,
    })
}

fn options(stage: Stage, file: &File, target: &Target) -> Result<StageOptions> {
    let info = file.info(stage);
    // Older files have the limits outside `options`, and a driver writes all ones for none.
    let limit = |name: &str| -> Result<_> {
        let limit = info.nonzero(&format!("options.{name}"))?.or(info.nonzero(name)?);
        Ok(limit.filter(|&limit| limit != u32::MAX))
    };
    let mut options = StageOptions {
        vgpr_limit: limit("vgprLimit")?,
        sgpr_limit: limit("sgprLimit")?,
        keep_denormals: info.choice("options.fp32DenormalMode", &DENORMAL_MODES)?.flatten(),
        disable_unrolling: info.flag("options.disableLoopUnroll")?,
        disable_fma: info.flag("options.disableFMA")?,
        ..StageOptions::default()
    };
    if target.has(Features::WAVE32) {
        options.wave_size = wave_size(info, "options.waveSize")?.or(wave_size(info, "options.subgroupSize")?);
    }
    if target.has(Features::WGP) && stage == Stage::Compute {
        options.wgp_mode = info.flag("options.wgpMode")?.then_some(true);
    }
    if stage == Stage::Compute {
        options.workgroup_size = match workgroup_size(info, "options.overrideShaderThreadGroupSize")? {
            None => workgroup_size(file.section("ComputePipelineState"), "options.overrideThreadGroupSize")?,
            own => own,
        };
    }
    Ok(options)
}

/// Absent unless an axis is given. The others are then 1.
fn workgroup_size(keys: &Keys, prefix: &str) -> Result<Option<[u32; 3]>> {
    let [x, y, z] = AXES.map(|axis| keys.number(&format!("{prefix}{axis}")));
    let size = [x?, y?, z?];
    Ok((size != [0; 3]).then(|| size.map(|length| length.max(1))))
}

fn wave_size(info: &Keys, key: &str) -> Result<Option<u32>> {
    match info.nonzero(key)?.zip(info.value(key)) {
        Some((size, _)) if size == 32 || size == 64 => Ok(Some(size)),
        Some((_, value)) => Err(value.error("a wave has 32 or 64 lanes")),
        None => Ok(None),
    }
}

fn constants(keys: &Keys) -> Result<Vec<Constant>> {
    let data = data(keys)?;
    let constant = |(_, entry): (_, &Keys)| {
        let (offset, size) = (entry.number("offset")? as usize, entry.number("size")?);
        if !matches!(size, 1 | 2 | 4 | 8) {
            return Err(entry.start.error(format!("a specialisation constant has 1, 2, 4 or 8 bytes, not {size}")));
        }
        let Some(bytes) = data.get(offset..).and_then(|rest| rest.get(..size as usize)) else {
            return Err(entry.start.error(format!("this entry lies outside the {} bytes of data", data.len())));
        };
        let bits = bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        Ok(Constant { id: entry.number("constantID")?, bytes: size, bits })
    };
    keys.items("mapEntry").map(constant).collect()
}

/// The lists of every type, one after the other as the file has them.
fn data(keys: &Keys) -> Result<Vec<u8>> {
    const INTEGERS: [(&str, u32); 4] = [("intData", 32), ("uintData", 32), ("int64Data", 64), ("uint64Data", 64)];
    const FLOATS: [(&str, u32); 3] = [("float16Data", 16), ("floatData", 32), ("doubleData", 64)];
    let mut lists = Vec::new();
    for (types, is_float) in [(&INTEGERS[..], false), (&FLOATS, true)] {
        for &(name, bits) in types {
            lists.extend(keys.values(name).map(|list| (list, bits, is_float)));
        }
    }
    lists.sort_by_key(|(list, ..)| list.line);
    let mut data = Vec::new();
    for (list, bits, is_float) in lists {
        for element in list.elements() {
            let word = if is_float { float(element, bits)? } else { element.integer(bits)? };
            data.extend(&word.to_le_bytes()[..bits as usize / 8]);
        }
    }
    Ok(data)
}

fn float(element: Span, bits: u32) -> Result<u64> {
    let digits = element.text.strip_suffix('f').filter(|digits| !digits.ends_with('n')).unwrap_or(element.text);
    let word = match bits {
        16 => digits.parse().map(|number| half::f16::from_f64(number).to_bits().into()),
        32 => digits.parse().map(|number: f32| number.to_bits().into()),
        _ => digits.parse().map(f64::to_bits),
    };
    word.map_err(|_| element.error(format!("`{}` is not a number", element.text)))
}

//! Compiles the reference side with Khronos' glslang.
//!
//! The library beside the `glslang` on `PATH` is loaded into this process, because starting the command costs far
//! more than a compile.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;

use anyhow::{Context, Result, bail};
use libloading::{Library, library_filename};

/// Values of `glslang_stage_t`.
#[derive(Clone, Copy)]
pub enum Language {
    Vertex = 0,
    TessellationControl = 1,
    TessellationEvaluation = 2,
    Geometry = 3,
    Fragment = 4,
    Compute = 5,
}

impl From<wavescope_core::Stage> for Language {
    fn from(stage: wavescope_core::Stage) -> Self {
        match stage {
            wavescope_core::Stage::Vertex => Self::Vertex,
            wavescope_core::Stage::TessellationControl => Self::TessellationControl,
            wavescope_core::Stage::TessellationEvaluation => Self::TessellationEvaluation,
            wavescope_core::Stage::Geometry => Self::Geometry,
            wavescope_core::Stage::Fragment => Self::Fragment,
            wavescope_core::Stage::Compute => Self::Compute,
        }
    }
}

const VULKAN_1_3: c_int = 1 << 22 | 3 << 12;
const SPIRV_1_6: c_int = 1 << 16 | 6 << 8;
const SPIRV_AND_VULKAN_RULES: c_int = 1 << 3 | 1 << 4;

/// `glslang_input_t`.
#[repr(C)]
struct Input {
    source_is_glsl: c_int,
    stage: c_int,
    client_is_vulkan: c_int,
    client_version: c_int,
    target_is_spirv: c_int,
    target_version: c_int,
    code: *const c_char,
    default_version: c_int,
    default_profile: c_int,
    force_default: c_int,
    forward_compatible: c_int,
    messages: c_int,
    limits: *const c_void,
    include_callbacks: [usize; 4],
}

pub struct Glslang {
    library: Library,
    limits: Library,
}

/// Calls a function of glslang's C interface, whose parameter types are those of the arguments.
macro_rules! call {
    ($library:expr, $name:literal($($argument:expr => $type:ty),*) -> $result:ty) => {
        $library.get::<unsafe extern "C" fn($($type),*) -> $result>(concat!("glslang_", $name).as_bytes())?($($argument),*)
    };
}

impl Glslang {
    pub fn load() -> Result<Self> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let command = std::env::split_paths(&path).find_map(|folder| folder.join("glslang").canonicalize().ok());
        let folder = command.context("glslang is not on PATH")?.with_file_name(Path::new("../lib"));
        // SAFETY: glslang's libraries have no initialisers with preconditions, and the signature is its header's.
        unsafe {
            let library = Library::new(folder.join(library_filename("glslang")))?;
            let limits = Library::new(folder.join(library_filename("glslang-default-resource-limits")))?;
            call!(library, "initialize_process"() -> c_int);
            Ok(Glslang { library, limits })
        }
    }

    pub fn compile(&self, language: Language, source: &str) -> Result<Vec<u32>> {
        type Handle = *mut c_void;
        let (library, stage, code) = (&self.library, language as c_int, CString::new(source)?);
        // SAFETY: the signatures are those of glslang_c_interface.h, and no handle or pointer is used after its end.
        unsafe {
            let input = &Input {
                source_is_glsl: 1,
                stage,
                client_is_vulkan: 1,
                client_version: VULKAN_1_3,
                target_is_spirv: 1,
                target_version: SPIRV_1_6,
                code: code.as_ptr(),
                default_version: 450,
                default_profile: 1,
                force_default: 0,
                forward_compatible: 0,
                messages: SPIRV_AND_VULKAN_RULES,
                limits: call!(self.limits, "default_resource"() -> *const c_void),
                include_callbacks: [0; 4],
            };
            let shader = call!(library, "shader_create"(input => &Input) -> Handle);
            let program = call!(library, "program_create"() -> Handle);
            call!(library, "program_add_shader"(program => Handle, shader => Handle) -> ());
            let accepted = call!(library, "shader_preprocess"(shader => Handle, input => &Input) -> c_int) != 0
                && call!(library, "shader_parse"(shader => Handle, input => &Input) -> c_int) != 0
                && call!(library, "program_link"(program => Handle, input.messages => c_int) -> c_int) != 0;
            let mut words = Vec::new();
            if accepted {
                call!(library, "program_SPIRV_generate"(program => Handle, stage => c_int) -> ());
                words.resize(call!(library, "program_SPIRV_get_size"(program => Handle) -> usize), 0);
                call!(library, "program_SPIRV_get"(program => Handle, words.as_mut_ptr() => *mut u32) -> ());
            }
            let log =
                CStr::from_ptr(call!(library, "shader_get_info_log"(shader => Handle) -> *const c_char)).to_owned();
            call!(library, "program_delete"(program => Handle) -> ());
            call!(library, "shader_delete"(shader => Handle) -> ());
            if !accepted {
                bail!("glslang refuses it: {}", log.to_string_lossy().lines().next().unwrap_or("it does not link"));
            }
            Ok(words)
        }
    }
}

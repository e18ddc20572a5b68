//! `#version`, `#extension` and the predefined macros.
//!
//! Every supported feature is available whatever the version and whichever extensions are enabled. The version only
//! decides what is ambiguous: which words are free as names, and what the predefined macros say.

use wavescope_source::Stage;

use super::Preprocessor;
use super::extensions::{is_supported, later_feature};
use crate::lexer::Lexer;
use crate::log::{Result, Span, fail};
use crate::token::Kind;

pub const STAGE_MACROS: [(&str, Stage); 6] = [
    ("GL_VERTEX_SHADER", Stage::Vertex),
    ("GL_TESSELLATION_CONTROL_SHADER", Stage::TessellationControl),
    ("GL_TESSELLATION_EVALUATION_SHADER", Stage::TessellationEvaluation),
    ("GL_GEOMETRY_SHADER", Stage::Geometry),
    ("GL_FRAGMENT_SHADER", Stage::Fragment),
    ("GL_COMPUTE_SHADER", Stage::Compute),
];

#[derive(Clone, Copy, Default)]
pub struct Dialect {
    /// What `#version` says, if there is one.
    pub version: Option<u32>,
    pub es: bool,
    /// `#pragma STDGL invariant(all)`.
    pub all_invariant: bool,
    /// Under `GL_NV_compute_shader_derivatives`, a derivative outside any group is no error.
    pub derivatives_default_to_zero: bool,
}

impl Dialect {
    pub const ASSUMED_VERSION: u32 = 460;

    /// Whether the shader says that it is of at least this desktop version, or this ES version.
    pub fn is_at_least(self, desktop: u32, es: u32) -> bool {
        self.version.is_some_and(|version| version >= if self.es { es } else { desktop })
    }

    /// Before 330, `#line` numbered its own line.
    pub(super) fn line_names_next_line(self) -> bool {
        self.version.is_none() || self.is_at_least(330, 100)
    }

    pub(super) fn predefined(self, name: &str, stage: Option<Stage>) -> Option<u32> {
        match name {
            "__VERSION__" => Some(self.version.unwrap_or(Self::ASSUMED_VERSION)),
            "VULKAN" => self.is_at_least(140, 310).then_some(100),
            "GL_ES" => self.es.then_some(1),
            "GL_FRAGMENT_PRECISION_HIGH" => Some(1),
            "GL_core_profile" => (!self.es).then_some(1),
            _ => (is_supported(name) || stage.is_some_and(|stage| STAGE_MACROS.contains(&(name, stage)))).then_some(1),
        }
    }
}

impl Preprocessor<'_> {
    pub(super) fn version(&mut self, span: Span, lexer: &mut Lexer) -> Result<()> {
        if self.dialect.version.is_some() || !self.tokens.is_empty() {
            fail!(self.log, span, "`#version` must come once, before any code");
        }
        let number = self.expect(lexer, Kind::Number, "a version number")?;
        let profile = lexer.rest_of_line();
        let version = self.names[number.name].parse().unwrap_or(0);
        self.dialect.es = match (version, profile) {
            (100, "") | (300 | 310 | 320, "es") => true,
            (110 | 120 | 130 | 140, "") => false,
            (150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460, "" | "core" | "compatibility") => false,
            _ => fail!(
                self.log,
                number.span,
                "there is no GLSL version `{}`; there are 110 to 460, 100, 300 es, 310 es and 320 es",
                format!("{} {profile}", &self.names[number.name]).trim_end()
            ),
        };
        self.dialect.version = Some(version);
        Ok(())
    }

    pub(super) fn extension(&mut self, lexer: &mut Lexer) -> Result<()> {
        let extension = self.expect(lexer, Kind::Word, "an extension's name")?;
        self.expect(lexer, Kind::Colon, "`:`")?;
        let behavior = self.expect(lexer, Kind::Word, "`require`, `enable`, `warn` or `disable`")?;
        let name = &self.names[extension.name];
        match &self.names[behavior.name] {
            "disable" | "warn" => {}
            "require" | "enable" if name == "all" => fail!(self.log, behavior.span, "`all` takes `warn` or `disable`"),
            "require" | "enable" if is_supported(name) => {
                self.dialect.derivatives_default_to_zero |= name == "GL_NV_compute_shader_derivatives";
            }
            "require" | "enable" if let Some(feature) = later_feature(name) => {
                fail!(self.log, extension.span, "{feature} ({name}) are not supported yet")
            }
            "require" => fail!(self.log, extension.span, "the extension {name} is not supported"),
            "enable" => self.log.warning(extension.span, format!("the extension {name} is not supported")),
            other => {
                fail!(self.log, behavior.span, "expected `require`, `enable`, `warn` or `disable`, found `{other}`")
            }
        }
        Ok(())
    }
}

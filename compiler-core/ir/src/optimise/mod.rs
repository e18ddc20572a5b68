//! The list of passes.

use wavescope_source::Diagnostic;

use crate::{Pass, Rebuild, Shader, Value, validate};

/// What the target can do, as far as the optimiser cares.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// It has arithmetic on half floats.
    pub has_f16: bool,
}

pub fn optimise(shader: &mut Shader, _options: &Options) -> Result<(), Diagnostic> {
    debug_assert_eq!(validate(shader), Ok(()));
    let mut rebuild = Rebuild::new(&shader.body);
    rebuild.run(&mut Unchanged);
    shader.body = rebuild.builder.finish();
    debug_assert_eq!(validate(shader), Ok(()));
    Ok(())
}

struct Unchanged;

impl Pass for Unchanged {
    fn rewrite(&mut self, _: &mut Rebuild, _: Value) -> Option<Value> {
        None
    }
}

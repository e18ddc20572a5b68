//! The list of passes. Most are one rebuild, which is skipped when a look at the shader finds nothing for it to do.

mod counter;
mod expand;
mod locals;
mod multiplies;
mod patch_copies;
mod reshape;
#[cfg(test)]
mod tests;
mod unroll;
mod unwritten;

use wavescope_source::Diagnostic;

use self::expand::Expand;
use self::locals::Locals;
use crate::{Rebuild, Shader, validate};

/// Each round can uncover work for the next, as when an inner loop has been unrolled. Real shaders need up to four.
const MAX_ROUNDS: usize = 10;

/// What the target can do, as far as the optimiser cares, and what the user has asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// It has arithmetic on half floats.
    pub has_f16: bool,
    /// Nothing is unrolled or flattened.
    pub keeps_control_flow: bool,
    /// Nothing is unrolled.
    pub keeps_loops: bool,
    /// An array with a run-time index becomes selects, even if it is large or a table of constants.
    pub prefers_selects: bool,
    /// The IR is validated after each pass, as it always is in debug builds.
    pub verifies: bool,
}

/// Leaves no local array and no operation that the hardware lacks. Fails if the local arrays are too large.
pub fn optimise(shader: &mut Shader, options: &Options) -> Result<(), Diagnostic> {
    options.check(shader, "translation")?;
    unwritten::mark(shader);
    simplify(shader, options)?;
    if patch_copies::bypass(shader) {
        simplify(shader, options)?;
    }
    if !shader.locals.is_empty() {
        let locals = Locals::place_all(shader, options.prefers_selects)?;
        shader.locals.clear();
        if locals.has_work() {
            shader.body = locals.rebuild(Rebuild::new(&shader.body));
            options.check(shader, "placing local arrays")?;
            simplify(shader, options)?;
        }
    }
    let mut expand = Expand { options: *options };
    if shader.body.values().any(|value| expand.is_needed(&shader.body, value)) {
        shader.remark(expand::remark);
        let mut rebuild = Rebuild::new(&shader.body);
        rebuild.run(&mut expand);
        shader.body = rebuild.builder.finish();
        options.check(shader, "expansion")?;
    }
    multiplies::narrow(&mut shader.body);
    Ok(())
}

/// Reshapes the control flow and promotes local arrays, until neither has anything left to do.
fn simplify(shader: &mut Shader, options: &Options) -> Result<(), Diagnostic> {
    for _ in 0..MAX_ROUNDS {
        let shapes = if options.keeps_control_flow { Vec::new() } else { reshape::plan(shader, options.keeps_loops) };
        let locals = Locals::promote(shader);
        if shapes.is_empty() && !locals.has_work() && !shader.body.may_fold_further {
            break;
        }
        let step = if shapes.is_empty() { "simplification" } else { "unrolling and flattening" };
        shader.body = locals.rebuild(Rebuild::reshaping(&shader.body, shapes));
        options.check(shader, step)?;
    }
    Ok(())
}

impl Options {
    /// Ends a pass: keeps the program's text if that is wanted, and validates it.
    pub fn check(&self, shader: &mut Shader, step: &str) -> Result<(), Diagnostic> {
        shader.record(step);
        let verdict = if self.verifies || cfg!(debug_assertions) { validate(shader) } else { Ok(()) };
        verdict.map_err(|error| {
            assert!(self.verifies, "after {step}: {error}\n{shader}");
            Diagnostic::error(format!("internal error, please report it: the IR is not valid after {step}: {error}"))
        })
    }
}

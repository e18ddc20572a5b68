//! The list of passes. Each is one rebuild, and is skipped when a look at the shader finds nothing for it to do.

mod counter;
mod expand;
mod locals;
mod multiplies;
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

/// What the target can do, as far as the optimiser cares.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// It has arithmetic on half floats.
    pub has_f16: bool,
}

/// Leaves no local array and no operation that the hardware lacks. Fails if the local arrays are too large.
pub fn optimise(shader: &mut Shader, options: &Options) -> Result<(), Diagnostic> {
    check(shader, "translation");
    unwritten::mark(shader);
    simplify(shader);
    if !shader.locals.is_empty() {
        let locals = Locals::place_all(shader)?;
        shader.locals.clear();
        if locals.has_work() {
            shader.body = locals.rebuild(Rebuild::new(&shader.body));
            check(shader, "placing local arrays");
            simplify(shader);
        }
    }
    let mut expand = Expand { options: *options };
    if shader.body.values().any(|value| expand.is_needed(&shader.body, value)) {
        shader.remark(expand::remark);
        let mut rebuild = Rebuild::new(&shader.body);
        rebuild.run(&mut expand);
        shader.body = rebuild.builder.finish();
        check(shader, "expansion");
    }
    multiplies::narrow(&mut shader.body);
    Ok(())
}

/// Reshapes the control flow and promotes local arrays, until neither has anything left to do.
fn simplify(shader: &mut Shader) {
    for _ in 0..MAX_ROUNDS {
        let shapes = reshape::plan(shader);
        let locals = Locals::promote(shader);
        if shapes.is_empty() && !locals.has_work() && !shader.body.may_fold_further {
            return;
        }
        shader.body = locals.rebuild(Rebuild::reshaping(&shader.body, shapes));
        check(shader, "simplification");
    }
}

fn check(shader: &mut Shader, step: &str) {
    shader.record(step);
    if cfg!(debug_assertions)
        && let Err(error) = validate(shader)
    {
        panic!("after {step}: {error}\n{shader}");
    }
}

//! Fits the stages of a pipeline to one another.
//!
//! First to last, each stage's inputs are checked against the outputs of the stage before, and take over what is known
//! of those: constants, and outputs that are always equal. Last to first, outputs that nothing reads go, and with them
//! the code and the inputs behind them. What the fragment shader reads is then packed into as few parameters as it
//! needs. Between the other stages the back end places each component itself.

mod matching;
mod packing;
mod propagation;

use rustc_hash::FxHashSet;
use wavescope_source::{Diagnostic, Stage, Varying};

use crate::compact::compact;
use crate::{Body, Op, Options, Output, Shader, Value, optimise};

/// A component of an output.
type Slot = (Output, u8);

/// A control shader's outputs can feed one another, so each round of removal may leave work for the next.
const MAX_ROUNDS: usize = 4;

/// The shaders are optimised, and in the pipeline's order. Two with a stage missing between them are left alone.
/// Without options, they are only checked and made to agree.
pub fn link(shaders: &mut [Shader], options: Option<&Options>) -> Result<(), Vec<Diagnostic>> {
    let pairs: Vec<usize> = (1..shaders.len()).filter(|&at| feeds(shaders[at - 1].stage, shaders[at].stage)).collect();
    let errors: Vec<_> = pairs.iter().flat_map(|&at| matching::mismatches(&shaders[at - 1], &shaders[at])).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    for &at in &pairs {
        let (producer, consumer) = pair(shaders, at);
        let has_constants = propagation::propagate(producer, consumer, options.is_some());
        if let Some(options) = options.filter(|_| has_constants) {
            consumer.body.may_fold_further = true;
            optimise(consumer, options).map_err(|error| vec![error])?;
        }
    }
    for &at in pairs.iter().rev().filter(|_| options.is_some()) {
        let (producer, consumer) = pair(shaders, at);
        remove_unread(producer, consumer);
        if consumer.stage == Stage::Fragment {
            packing::pack(producer, consumer);
        }
    }
    Ok(())
}

fn pair(shaders: &mut [Shader], second: usize) -> (&mut Shader, &mut Shader) {
    let (before, after) = shaders.split_at_mut(second);
    (&mut before[second - 1], &mut after[0])
}

fn feeds(producer: Stage, consumer: Stage) -> bool {
    use Stage::*;
    matches!(
        (producer, consumer),
        (Vertex, TessellationControl)
            | (TessellationControl, TessellationEvaluation)
            | (Vertex | TessellationEvaluation, Geometry)
            | (Vertex | TessellationEvaluation | Geometry, Fragment)
    )
}

fn remove_unread(producer: &mut Shader, consumer: &Shader) {
    let is_last = consumer.stage == Stage::Fragment;
    let mut wanted: FxHashSet<Slot> = reads(&consumer.body).map(|(_, slot)| slot).collect();
    wanted.extend(producer.feedback.captures.iter().filter(|_| is_last).map(|it| (it.output, it.component)));
    let is_for_hardware = |output| match output {
        Output::Location(_) => false,
        _ => is_last || matches!(output, Output::TessLevelOuter | Output::TessLevelInner),
    };
    for _ in 0..MAX_ROUNDS {
        let body = &mut producer.body;
        let read_back = body.values().filter_map(|value| match body[value].op {
            Op::LoadOutput { output, component } => Some((output, component)),
            _ => None,
        });
        let read_back: FxHashSet<Slot> = read_back.collect();
        let is_needed = |slot: &Slot| is_for_hardware(slot.0) || wanted.contains(slot) || read_back.contains(slot);
        let unread: Vec<Value> = writes(body).filter(|(_, slot)| !is_needed(slot)).map(|(value, _)| value).collect();
        if unread.is_empty() {
            return;
        }
        unread.into_iter().for_each(|write| make_constant(body, write, 0));
        *body = compact(body);
    }
}

/// The body must then be compacted, which moves the constant to the front, or drops it if nothing uses it.
fn make_constant(body: &mut Body, value: Value, bits: u64) {
    body.set_op(value, Op::Const(bits));
    body.set_args(value, []);
}

/// The instructions that write an output.
fn writes(body: &Body) -> impl Iterator<Item = (Value, Slot)> {
    body.values().filter_map(|value| match body[value].op {
        Op::Output { output, component } | Op::StoreOutput { output, component } => Some((value, (output, component))),
        _ => None,
    })
}

/// The instructions that read an output of the stage before. The hardware can supply a primitive's id and a point's
/// coordinates by itself, so those do not count.
fn reads(body: &Body) -> impl Iterator<Item = (Value, Slot)> {
    body.values().filter_map(|value| match body[value].op {
        Op::StageInput { output, component } => Some((value, (output, component))),
        Op::Interpolate { varying, component } | Op::VertexValue { varying, component, .. } => {
            let output = match varying {
                Varying::Location(location) => Output::Location(location as u8),
                Varying::Distances(group) => Output::Distances(group),
                Varying::ViewportIndex => Output::ViewportIndex,
                Varying::PrimitiveId | Varying::PointCoord => return None,
            };
            Some((value, (output, component)))
        }
        _ => None,
    })
}

/// Makes one of the `reads` or `writes` use another slot.
fn redirect(body: &mut Body, value: Value, (output, component): Slot) {
    let varying = || output.varying().expect("a fragment shader is given only varyings");
    let op = match body[value].op {
        Op::Interpolate { .. } => Op::Interpolate { varying: varying(), component },
        Op::VertexValue { vertex, .. } => Op::VertexValue { varying: varying(), component, vertex },
        Op::StageInput { .. } => Op::StageInput { output, component },
        Op::Output { .. } => Op::Output { output, component },
        op => unreachable!("{op:?} is never moved"),
    };
    body.set_op(value, op);
}

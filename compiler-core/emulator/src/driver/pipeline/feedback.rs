//! Transform feedback: the buffers, and the counters that say how full they are.

use wavescope_isa::Generation;
use wavescope_isa::launch::{HardwareStage, stream_out_control};
use wavescope_isa::program::Program;

use super::Pipeline;
use super::assembly::Group;
use super::inputs::packed;
use crate::descriptor::BufferDescriptor;
use crate::driver::launch::Launch;
use crate::error::{Fault, Outcome};
use crate::memory::{GS_REGISTERS, Kind, Region};
use crate::message::Message;
use crate::wave::{Wave, Word};

/// The buffers' starts and gfx12's counters, within reach of a 32-bit pointer.
pub const COUNTERS_ADDRESS: u64 = 0x8000_f000_0000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FeedbackBuffer {
    pub bytes: Vec<u8>,
    /// The byte offset at which the next vertex goes: Vulkan's counter.
    pub filled: u32,
}

fn address(buffer: usize) -> u64 {
    (0xd0 + buffer as u64) << 32
}

/// Without NGG it is the hardware that knows the sizes, so the descriptors do not stop a stray store.
pub fn descriptors(program: &Program, sizes: [u32; 4]) -> [[u32; 4]; 4] {
    std::array::from_fn(|buffer| {
        let bytes = if program.stage == HardwareStage::Vs { u32::MAX } else { sizes[buffer] };
        BufferDescriptor::raw(program.target.generation, address(buffer), bytes).encode()
    })
}

/// Lends the buffers to emulated memory while `work` runs.
pub fn with_buffers<T>(
    launch: &mut Launch,
    buffers: &mut [FeedbackBuffer; 4],
    work: impl FnOnce(&mut Launch) -> Outcome<T>,
) -> Outcome<T> {
    for (index, buffer) in buffers.iter_mut().enumerate() {
        launch.runner.memory.map(address(index), Kind::Feedback, std::mem::take(&mut buffer.bytes));
    }
    let outcome = work(launch);
    let contents = launch.runner.memory.take_all(Kind::Feedback);
    buffers.iter_mut().zip(contents).for_each(|(buffer, bytes)| buffer.bytes = bytes);
    outcome
}

/// The same with the counters that primitive shaders keep themselves: in the GS registers on gfx11, and on gfx12 in
/// memory, each after the id of the group whose turn it is.
pub fn with_counters<T>(
    launch: &mut Launch,
    buffers: &mut [FeedbackBuffer; 4],
    work: impl FnOnce(&mut Launch) -> Outcome<T>,
) -> Outcome<T> {
    let starts = buffers.each_ref().map(|buffer| buffer.filled / 4);
    let mut control = starts.map(u32::to_le_bytes).concat();
    control.resize(stream_out_control::COUNTERS as usize + 8 * starts.len(), 0);
    launch.runner.memory.map(COUNTERS_ADDRESS, Kind::Counters, control);
    launch.runner.memory.map(GS_REGISTERS, Kind::Counters, vec![0; 4 * starts.len()]);
    let result = with_buffers(launch, buffers, work)?;
    let [control, registers] = [COUNTERS_ADDRESS, GS_REGISTERS].map(|base| launch.runner.memory.unmap(base));
    let (counters, first, step) = match launch.program.target.generation >= Generation::Gfx12 {
        true => (control, stream_out_control::COUNTERS as usize / 4 + 1, 2),
        false => (registers, 0, 1),
    };
    let counted = counters.iter().flat_map(Region::words).skip(first).step_by(step);
    buffers.iter_mut().zip(counted).for_each(|(buffer, word)| buffer.filled += 4 * word.bits);
    Ok(result)
}

/// A gfx11 group that counts at all must wait for its turn, add to the counters, and then pass the turn on.
pub fn check_turn(waves: &[Wave], ordered_id: u32) -> Outcome {
    let counts = |(message, _): &&(Message, u32)| matches!(message, Message::Ordered { .. } | Message::AddToCounter);
    let steps: Vec<_> = waves.iter().flat_map(|wave| &wave.messages).filter(counts).copied().collect();
    let [take, pass] = [false, true].map(|releases| (Message::Ordered { releases }, ordered_id));
    match &steps[..] {
        [] => Ok(()),
        [first, adds @ .., last]
            if [*first, *last] == [take, pass] && adds.iter().all(|add| add.0 == Message::AddToCounter) =>
        {
            Ok(())
        }
        _ => Fault::Protocol.stop("the group does not add to the feedback counters once and in its turn"),
    }
}

/// The unit that deals out room in the buffers to the waves of the VS stage.
pub struct StreamOut {
    buffers: [Room; 4],
    /// By stream, the vertices captured in this draw.
    captured: [u32; 4],
}

#[derive(Clone, Copy)]
struct Room {
    stream: Option<usize>,
    stride: u32,
    start: u32,
    end: u32,
}

impl StreamOut {
    pub(super) fn new(pipeline: &Pipeline, buffers: &[FeedbackBuffer; 4]) -> Self {
        let room = |index: usize| {
            let enabled =
                |stream: usize| pipeline.field("VGT_STRMOUT_BUFFER_CONFIG", &format!("STREAM_{stream}_BUFFER_EN"));
            Room {
                stream: (0..4).find(|&stream| pipeline.captures(stream as u32) && enabled(stream) >> index & 1 == 1),
                stride: 4 * pipeline.field(&format!("VGT_STRMOUT_VTX_STRIDE_{index}"), "STRIDE"),
                start: buffers[index].filled,
                end: buffers[index].bytes.len() as u32,
            }
        };
        StreamOut { buffers: std::array::from_fn(room), captured: [0; 4] }
    }

    /// Gives a wave room for those of its primitives that fit in all of the stream's buffers, and the SGPRs that say so.
    pub fn claim(&mut self, launch: &Launch, stream: u32, group: &Group) -> Vec<Word> {
        let of_stream = self.buffers.iter().filter(|room| room.stream == Some(stream as usize));
        let capacity = of_stream.map(|room| room.end.saturating_sub(room.start) / room.stride.max(1)).min();
        let (first, corners) = (self.captured[stream as usize], group.primitives[0].1.len() as u32);
        let count = (capacity.unwrap_or(0) - first).min(group.vertices.len() as u32) / corners * corners;
        self.captured[stream as usize] += count;
        let state = [packed([(count, 16, 7), (stream, 24, 2)]), first.into()];
        let bases = (0..4).filter(|index| launch.enables(&format!("SO_BASE{index}_EN")));
        let offsets = bases.map(|index| (self.buffers[index].start / 4).into());
        state.into_iter().filter(|_| launch.enables("SO_EN")).chain(offsets).collect()
    }

    pub fn finish(self, buffers: &mut [FeedbackBuffer; 4]) {
        for (buffer, room) in buffers.iter_mut().zip(self.buffers) {
            buffer.filled += room.stream.map_or(0, |stream| self.captured[stream] * room.stride);
        }
    }
}

impl Pipeline<'_> {
    /// Whether the hardware captures a stream, as it does without NGG.
    pub(super) fn captures(&self, stream: u32) -> bool {
        self.field("VGT_STRMOUT_CONFIG", &format!("STREAMOUT_{stream}_EN")) == 1
    }
}

//! Launches compute programs.

use wavescope_isa::launch::HardwareStage;
use wavescope_isa::program::Program;
use wavescope_isa::{Features, Generation, Reg};

use super::launch::Launch;
use super::tables::Constants;
use super::{Counts, Options, Resources};
use crate::error::{Error, Fault, Outcome};
use crate::wave::{Wave, low_bits};

const LARGEST_WORKGROUP: u64 = 1024;

/// Runs a compute program over a grid of workgroups.
pub fn dispatch(
    program: &Program,
    resources: &mut Resources,
    groups: [u32; 3],
    options: &Options,
) -> Result<Counts, Error> {
    let constants = Constants { groups, ..Constants::default() };
    Launch::run(program, &[HardwareStage::Cs], resources, &constants, options, |launch| {
        let shape = Shape::new(launch)?;
        // An empty grid may still be very long along its other axes.
        let [columns, rows, layers] = if groups.contains(&0) { [0; 3] } else { groups };
        for id in (0..layers).flat_map(|z| (0..rows).flat_map(move |y| (0..columns).map(move |x| [x, y, z]))) {
            let waves = (0..shape.waves).map(|index| shape.start_wave(launch, id, index));
            launch.run_group(&mut waves.collect::<Outcome<Vec<Wave>>>()?)?;
        }
        Ok(launch.runner.counts)
    })
}

/// What the registers say of every workgroup.
struct Shape {
    size: [u32; 3],
    waves: u32,
    enabled_ids: [bool; 3],
    has_info: bool,
    /// How many of the local ids are loaded.
    local_ids: usize,
}

impl Shape {
    fn new(launch: &Launch) -> Outcome<Self> {
        let names = ["COMPUTE_NUM_THREAD_X", "COMPUTE_NUM_THREAD_Y", "COMPUTE_NUM_THREAD_Z"];
        let size = names.map(|name| launch.field(name, "NUM_THREAD_FULL"));
        let threads: u64 = size.map(u64::from).iter().product();
        if !(1..=LARGEST_WORKGROUP).contains(&threads) {
            return Fault::Launch.stop(format_args!("a workgroup cannot have {threads} threads"));
        }
        let shape = Shape {
            size,
            waves: (threads as u32).div_ceil(launch.program.wave_size),
            enabled_ids: ["TGID_X_EN", "TGID_Y_EN", "TGID_Z_EN"].map(|name| launch.enables(name)),
            has_info: launch.enables("TG_SIZE_EN"),
            local_ids: launch.field("COMPUTE_PGM_RSRC2", "TIDIG_COMP_CNT").min(2) as usize + 1,
        };
        let sgprs = launch.user_data.len() + shape.system_sgprs(launch.program, [0; 3], 0).len();
        let affected = launch.program.target.has(Features::USER_SGPR_INIT16_BUG) && launch.program.wave_size == 32;
        if affected && launch.abi == super::Abi::Pal && sgprs < 16 {
            return Fault::Hazard.stop(format_args!("UserSGPRInit16 hazard: the launch loads {sgprs} SGPRs, not 16"));
        }
        Ok(shape)
    }

    fn system_sgprs(&self, program: &Program, id: [u32; 3], index: u32) -> Vec<u32> {
        let ids = id.into_iter().zip(self.enabled_ids).filter(|_| !program.target.has(Features::IDS_IN_TTMP));
        // Bits 11:6 hold the ordered-append id, which drivers set up to be the wave's index.
        let info =
            self.waves | index << 6 | if program.target.generation >= Generation::Gfx10_3 { index << 20 } else { 0 };
        ids.chain([(info, self.has_info)]).filter_map(|(value, enabled)| enabled.then_some(value)).collect()
    }

    fn start_wave(&self, launch: &Launch, id: [u32; 3], index: u32) -> Outcome<Wave> {
        let (target, wave_size, [width, height, depth]) = (launch.program.target, launch.program.wave_size, self.size);
        let mut wave = launch.wave(index, 0, &self.system_sgprs(launch.program, id, index))?;
        if target.has(Features::IDS_IN_TTMP) {
            let [x, y, z] = [0, 1, 2].map(|axis| if self.enabled_ids[axis] { id[axis] } else { 0 });
            for (number, value) in [(7, y | z << 16), (8, index << 25), (9, x)] {
                wave.set_scalar(Reg::ttmp(number, 1), value.into());
            }
        }
        let lanes = low_bits((width * height * depth - index * wave_size).min(wave_size));
        wave.set_exec(lanes.into());
        let local_id = |lane: usize| {
            let thread = index * wave_size + lane as u32;
            [thread % width, thread / width % height, thread / width / height]
        };
        if target.has(Features::PACKED_LOCAL_IDS) {
            let packed = |lane| local_id(lane)[..self.local_ids].iter().rev().fold(0, |packed, id| packed << 10 | id);
            launch.load_vgpr(&mut wave, 0, lanes, packed)?;
        } else {
            (0..self.local_ids)
                .try_for_each(|axis| launch.load_vgpr(&mut wave, axis as u16, lanes, |lane| local_id(lane)[axis]))?;
        }
        Ok(wave)
    }
}

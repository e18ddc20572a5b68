//! Stepping, breakpoints, and runs that do not end.

use wavescope_emulator::Fault;
use wavescope_run::{Breakpoint, Motion, Settings, Stepper};

use crate::{TARGETS, finish, plan, with_values};

const LOOP: &str = "layout(local_size_x = 128) in;
    layout(binding = 0) buffer B { uint trips; uint sums[]; };
    shared uint latest[128];
    void main() {
        uint own = gl_LocalInvocationIndex;
        for (uint trip = 0; trip < trips; trip++) {
            latest[own] = trip;
            barrier();
            sums[gl_GlobalInvocationID.x] += latest[127 - own];
            barrier();
        }
    }";

fn state(stepper: &Stepper) -> Vec<Option<u32>> {
    let [_, now] = stepper.states();
    let registers = stepper.registers().iter().flat_map(|&reg| [0, 63].map(|lane| now.read(reg, lane)));
    registers.chain(now.lds()).collect()
}

#[test]
fn stepping_back_restores_every_state() {
    let settings = Settings { groups: Some([3, 1, 1]), ..with_values(&[("trips", "200")]) };
    let (plan, _) = plan("a.comp", "gfx1030", LOOP, &settings);
    let mut stepper = Stepper::new(&plan, 0, 3).unwrap();
    assert_eq!(6 * stepper.length() as u64, finish(&plan).profiles[0].total.executions);
    assert!(stepper.length() > 2500, "the wave outlasts one recording");
    let mut states = Vec::new();
    for _ in 0..stepper.length() {
        states.push(state(&stepper));
        stepper.step(&plan, &Motion::Instruction { backwards: false });
    }
    assert_eq!(stepper.instruction(&plan).1, "s_endpgm");
    for expected in states.iter().rev() {
        assert_eq!(&state(&stepper), expected, "at {}", stepper.position());
        stepper.step(&plan, &Motion::Instruction { backwards: true });
    }
    assert!(Stepper::new(&plan, 0, 6).is_none());
}

#[test]
fn breakpoints_stop_once_a_trip_in_both_directions() {
    let (plan, report) = plan("a.comp", "gfx900", LOOP, &with_values(&[("trips", "5")]));
    let read = report.shaders[0].code.iter().find(|line| line.text.starts_with("ds_read")).unwrap();
    let mut stepper = Stepper::new(&plan, 0, 1).unwrap();
    let mut go = |backwards, breakpoint| {
        stepper.step(&plan, &Motion::Continue { backwards, breakpoints: vec![breakpoint] });
        (stepper.instruction(&plan).0, stepper.states()[1].lds().next().unwrap())
    };
    for (backwards, trip) in [(false, 0), (false, 1), (false, 2), (true, 1)] {
        assert_eq!(go(backwards, Breakpoint::Instruction(read.offset)), (read.offset, Some(trip)));
    }
    let line_start = report.shaders[0].code.iter().find(|line| line.line == Some(9)).unwrap();
    assert_eq!(go(false, Breakpoint::Line("a.comp".into(), 9)).0, line_start.offset);
    assert_eq!(go(true, Breakpoint::Line("a.comp".into(), 99)).0, 0);
}

#[test]
fn an_endless_loop_is_pointed_at() {
    // The loop on line 5 ends in both shaders. Of the two after it, first the inner one never ends, then the outer.
    for (inner, outer, line) in [("0", "1", 8), ("1", "0", 7)] {
        let shader = "layout(binding = 0) buffer B { uint inner; uint outer; float value; };
            void main() {
                float sum = value;
                for (uint i = 0; i < 50 + inner; i++) sum = sin(sum);
                uint i = 0;
                for (; i < 9; i += outer) {
                    for (uint j = 0; j < 90; j += inner) {
                        sum = cos(sum);
                    }
                    sum *= 0.5;
                }
                value = sum;
            }";
        let divergent = shader.replace(" < 9", " < gl_LocalInvocationID.x + 9");
        let divergent = format!("layout(local_size_x = 64) in; {divergent}");
        for (target, source) in TARGETS.into_iter().flat_map(|target| [(target, shader), (target, &divergent)]) {
            let settings = Settings { budget: Some(20_000), ..with_values(&[("inner", inner), ("outer", outer)]) };
            let (plan, _) = plan("a.comp", target, source, &settings);
            let stop = plan.run(&|_, _| {}).stop.unwrap();
            assert_eq!((stop.fault, stop.diagnostic.line), (Fault::Budget, Some(line)), "{target}: {stop:?}");
            assert!(stop.diagnostic.message.contains("this loop does not end"));
            assert_eq!(Stepper::new(&plan, 0, 0).unwrap().length(), 20_000);
        }
    }
}

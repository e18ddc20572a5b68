//! Counters and profiles equal what can be counted from the listing.

use wavescope_core::{CodeLine, Report};
use wavescope_counters::Definitions;
use wavescope_run::{BUILT_IN_COUNTERS, Cost, Outcome, Settings};

use crate::{TARGETS, counter, finish, plan, with_values};

fn instructions(report: &Report) -> impl Iterator<Item = &CodeLine> {
    report.shaders[0].code.iter().filter(|line| !line.words.is_empty())
}

/// The costs of the instructions whose text starts so.
fn costs(report: &Report, outcome: &Outcome, start: &str) -> Vec<Cost> {
    let rows = instructions(report).zip(&outcome.profiles[0].instructions);
    rows.filter(|(line, _)| line.text.starts_with(start)).map(|(_, &(_, cost))| cost).collect()
}

#[test]
fn straight_code_counts_as_its_listing() {
    const SHADER: &str = "layout(local_size_x = 96) in;
        layout(binding = 0) uniform U { float scale; };
        layout(binding = 1) buffer B { vec2 values[]; };
        void main() { values[gl_GlobalInvocationID.x] *= scale; }";
    for target in TARGETS {
        let (plan, report) =
            plan("a.comp", target, SHADER, &Settings { groups: Some([3, 1, 1]), ..Settings::default() });
        let (outcome, statistics) = (finish(&plan), &report.shaders[0].statistics);
        let count = |start| instructions(&report).filter(|line| line.text.starts_with(start)).count() as u32;
        for (name, expected) in [
            ("CSThreadGroups", 3),
            ("CSWavefronts", 6),
            ("CSThreads", 288),
            ("CSThreadGroupSize", 96),
            ("CSVALUInsts", count("v_")),
            ("CSSALUInsts", statistics.salu),
            ("CSSFetchInsts", count("s_load") + count("s_buffer_load")),
            ("CSVFetchInsts", 1),
            ("CSVWriteInsts", 1),
            ("CSLDSInsts", 0),
            ("CSVALUUtilization", 75),
            ("CSBytesFetched", 288 * 8),
            ("CSBytesWritten", 288 * 8),
        ] {
            assert_eq!(counter(&outcome, name), f64::from(expected), "{name} on {target}");
        }
    }
}

#[test]
fn a_branch_that_half_the_lanes_take_shows_that_utilisation() {
    const SHADER: &str = "layout(local_size_x = 64) in;
        layout(binding = 0) buffer B { uint words[]; };
        void main() {
            uint own = gl_LocalInvocationIndex;
            if (own < 32) {
                words[own] = (words[own] ^ 0x55u) >> 3;
            }
        }";
    for target in TARGETS {
        let (plan, report) = plan("a.comp", target, SHADER, &with_values(&[]));
        let outcome = finish(&plan);
        let is_narrowing = |line: &CodeLine| line.text.contains("saveexec") || line.text.starts_with("v_cmpx");
        let narrowing = instructions(&report).position(is_narrowing).unwrap();
        let vector: Vec<_> =
            instructions(&report).enumerate().filter(|(_, line)| line.text.starts_with("v_")).collect();
        let inside = vector.iter().filter(|&&(index, _)| index > narrowing).count();
        assert!(inside >= 2);
        let expected = 100.0 - 50.0 * inside as f64 / vector.len() as f64;
        assert!((counter(&outcome, "CSVALUUtilization") - expected).abs() < 1e-9, "{target}");
        let line = outcome.profiles[0].lines.iter().find(|line| line.line == 7).unwrap();
        assert_eq!(line.cost.utilisation(64), Some(50.0));
    }
}

#[test]
fn a_stride_shows_its_bank_conflicts() {
    // Each half of the wave asks one bank for this many dwords, all but the first of which cost a cycle.
    for (ty, stride, queue, passes) in [
        ("uint", 1, 1, 2),
        ("uint", 2, 2, 2),
        ("uint", 32, 32, 2),
        ("uint", 33, 1, 2),
        ("uint", 0, 1, 2),
        ("uvec4", 1, 1, 8),
    ] {
        let shader = format!(
            "layout(local_size_x = 64) in;
            layout(binding = 0) buffer B {{ {ty} data[]; }};
            layout(push_constant) uniform P {{ uint stride; }};
            shared {ty} tile[2112];
            void main() {{
                uint own = gl_LocalInvocationIndex;
                tile[own * stride] = data[own];
                barrier();
                data[own] = tile[(63 - own) * stride];
            }}"
        );
        for target in TARGETS {
            let (plan, report) = plan("a.comp", target, &shader, &with_values(&[("stride", &stride.to_string())]));
            let outcome = finish(&plan);
            let conflicts: Vec<u64> = costs(&report, &outcome, "ds_").iter().map(|cost| cost.bank_conflicts).collect();
            assert_eq!(conflicts, [passes * (queue - 1); 2], "{ty} by {stride} on {target}");
            assert_eq!(counter(&outcome, "CSLDSBankConflictCyclesPerWave"), (2 * passes * (queue - 1)) as f64);
        }
    }
}

#[test]
fn a_non_uniform_descriptor_index_takes_a_trip_for_each_value() {
    const SHADER: &str = "#extension GL_EXT_nonuniform_qualifier : require
        layout(local_size_x = 64) in;
        layout(binding = 0) uniform sampler2D maps[8];
        layout(binding = 1) readonly buffer In { uint picks[]; };
        layout(binding = 2) writeonly buffer Out { vec4 colours[]; };
        void main() {
            uint own = gl_LocalInvocationIndex;
            colours[own] = textureLod(maps[nonuniformEXT(picks[own])], vec2(0.5), 0.0);
        }";
    for (picks, trips) in [("5", 1), ("0, 7", 2), ("1, 2, 2, 6, 1", 3), ("0, 1, 2, 3, 4, 5, 6, 7", 8)] {
        for target in TARGETS {
            let (plan, report) = plan("a.comp", target, SHADER, &with_values(&[("picks[]", picks), ("maps", "solid")]));
            let outcome = finish(&plan);
            let [sample] = costs(&report, &outcome, "image_sample")[..] else { panic!("there is one sample") };
            assert_eq!((sample.executions, sample.active_lanes), (trips, 64), "{picks} on {target}");
            assert_eq!(counter(&outcome, "CSVFetchInsts"), 1.0 + trips as f64);
            let colours: std::collections::BTreeSet<_> = (0..64).map(|row| outcome.tables[0].row(row)).collect();
            assert_eq!(colours.len() as u64, trips);
        }
    }
}

#[test]
fn pixels_and_vertices_have_their_counters() {
    const FRAGMENT: &str = "layout(location = 0) out vec4 colour;
        void main() { if (gl_FragCoord.x < 4.0) discard; colour = vec4(1.0); }";
    const VERTEX: &str = "layout(location = 0) in vec4 corner; void main() { gl_Position = 2.0 * corner; }";
    for target in TARGETS {
        let outcome = finish(&plan("a.frag", target, FRAGMENT, &with_values(&[])).0);
        assert_eq!(
            ["PSPixelsIn", "PSPixelsOut", "PSWavefronts"].map(|name| counter(&outcome, name)),
            [256.0, 192.0, 4.0]
        );
        let (plan, report) = plan("a.vert", target, VERTEX, &Settings::default());
        let expected = [36, 1, report.shaders[0].statistics.valu].map(f64::from);
        let outcome = finish(&plan);
        assert_eq!(["VSVerticesIn", "VSWavefronts", "VSVALUInstCount"].map(|name| counter(&outcome, name)), expected);
    }
}

#[test]
fn events_have_the_names_of_every_generation_and_no_others() {
    assert_eq!(Definitions::parse(BUILT_IN_COUNTERS).errors, []);
    let outcome =
        finish(&plan("a.comp", "gfx1030", "layout(local_size_x = 128) in; void main() {}", &with_values(&[])).0);
    let read = |input: &str, formula: &str| {
        let own = Definitions::parse(&format!("name=Own\n{input}\neqn={formula}"));
        outcome.events.read(&own).pop().unwrap().value.map(|value| value.to_float())
    };
    for input in ["SQ_CS*_PERF_SEL_WAVES", "SQWGP_CS*_SQ_PERF_SEL_WAVES", "SQG*_PERF_SEL_WAVES", "SPI*_PERF_CSN_WAVE"] {
        assert_eq!(read(&format!("{input}[0..11]"), "0..11,sum12"), Ok(2.0), "{input}");
    }
    assert_eq!(read("SQ_PS0_PERF_SEL_WAVES", "0"), Ok(0.0));
    for (input, reason) in [("GL2C0_PERF_SEL_MISS", "cache"), ("TA0_PERF_SEL_TA_BUSY", "time"), ("X", "not an event")] {
        assert!(read(input, "0").unwrap_err().contains(reason), "{input}");
    }
    assert!(read("", "TS_FREQ").is_err());
}

#[test]
#[ignore = "needs ../shared/corpus/counters"]
fn the_formulas_of_amd_give_what_ours_do() {
    const SHADER: &str = "layout(local_size_x = 96) in;
        layout(binding = 0) buffer B { float values[]; };
        shared float tile[384];
        void main() {
            uint own = gl_LocalInvocationIndex;
            tile[4 * own] = values[own];
            barrier();
            if (own % 3 == 0) values[own] = sin(tile[380 - 4 * own]);
        }";
    let path = "/../../../shared/corpus/counters/public_counter_definitions_gfx103.txt";
    let theirs = Definitions::parse(&std::fs::read_to_string(env!("CARGO_MANIFEST_DIR").to_owned() + path).unwrap());
    let outcome = finish(&plan("a.comp", "gfx1030", SHADER, &Settings::default()).0);
    let (ours, mut compared) = (outcome.events.read(&Definitions::default()), 0);
    for reading in &outcome.events.read(&theirs) {
        let is_theirs = theirs.counters.iter().any(|counter| counter.name == reading.name);
        if let Some(own) = ours.iter().find(|own| is_theirs && own.name == reading.name.trim_end_matches("Launched")) {
            let [own, their] = [own, reading].map(|it| it.value.clone().map(|value| value.to_float()));
            assert_eq!(own, their, "{}", reading.name);
            compared += 1;
        }
    }
    assert_eq!(compared, 14);
}

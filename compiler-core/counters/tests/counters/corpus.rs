//! AMD's own definition and name files.

use wavescope_counters::{DEVICE_CONSTANTS, Definitions, Names, Sample, Source};

/// Gives every input a value that its name decides.
struct Anything;

impl Source for Anything {
    fn counter(&self, name: &str) -> Result<u64, String> {
        Ok(name.bytes().fold(1, |hash, byte| (hash * 31 + u64::from(byte)) % 9973))
    }

    fn constant(&self, name: &str) -> Result<u64, String> {
        self.counter(name)
    }
}

#[test]
#[ignore = "needs ../shared/corpus/counters"]
fn every_definition_of_amd_parses_and_evaluates() {
    let read = |name: String| {
        let path = format!("{}/../../../shared/corpus/counters/public_counter_{name}.txt", env!("CARGO_MANIFEST_DIR"));
        std::fs::read_to_string(path).unwrap()
    };
    for generation in ["gfx103", "gfx11"] {
        let text = read(format!("definitions_{generation}"));
        let definitions = Definitions::parse(&text);
        assert_eq!(definitions.errors, []);
        let lines = |key| text.lines().filter(|line| line.to_lowercase().starts_with(key)).count();
        let formulas: usize = definitions.counters.iter().map(|counter| counter.variants.len()).sum();
        assert_eq!((definitions.counters.len(), formulas), (lines("name="), lines("eqn=")));
        for section in definitions.sections() {
            assert!(definitions.read(Some(section), &Anything).iter().all(|reading| reading.value.is_ok()));
        }

        // Vulkan's formulas need nothing but what Vulkan's name file lists.
        let (names, section) =
            (Names::parse(&read(format!("names_vk_{generation}"))).unwrap(), format!("VK{generation}"));
        assert_eq!(names.check(&definitions, Some(&section)), []);
        let mut sample = Sample::default();
        for name in names.iter().map(|(_, name)| name).chain(DEVICE_CONSTANTS) {
            sample.set(name, 1);
        }
        let readings = definitions.read(Some(&section), &sample);
        assert!(readings.len() > 100 && readings.iter().all(|reading| reading.value.is_ok()));
        println!("{generation}: {} counters, {formulas} formulas", definitions.counters.len());
    }
}

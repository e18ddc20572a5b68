//! The crate through its public interface. Every expected value was worked out by hand.

mod corpus;
mod files;
mod operators;

use wavescope_counters::{DEVICE_CONSTANTS, Definitions, Reading, Sample};

/// A formula over `A0` to `A11`, which hold `values`. The device constants are 2, 3, 5, 7, 11, 13, 17 and 19.
fn read(ty: &str, values: &[u64], formula: &str) -> Reading {
    let definitions = Definitions::parse(&format!("name=C\ntype={ty}\nA*[0..11]\neqn={formula}"));
    assert_eq!(definitions.errors, [], "{formula}");
    let mut sample = Sample::default();
    values.iter().enumerate().for_each(|(index, &value)| _ = sample.set(&format!("A{index}"), value));
    DEVICE_CONSTANTS.iter().zip([2, 3, 5, 7, 11, 13, 17, 19]).for_each(|(name, value)| _ = sample.set(name, value));
    definitions.read(None, &sample).remove(0)
}

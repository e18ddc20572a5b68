//! Our table of register layouts against the one that was extracted from Mesa's register descriptions.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use wavescope_isa::Target;
use wavescope_isa::register::Register;

#[derive(Deserialize)]
struct Layout {
    register: String,
    generations: Vec<String>,
    offset: u32,
    fields: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    lo: u8,
    hi: u8,
}

fn target_of(generation: &str) -> &'static Target {
    let first = || Target::all().iter().find(|target| target.generation.name() == generation);
    first().or_else(|| Target::find(generation)).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn layouts_equal_mesa_s() {
    let json = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/hardware/registers.json")).unwrap();
    let layouts: BTreeMap<String, Layout> = serde_json::from_slice(&json).unwrap();
    assert!(!layouts.is_empty());
    for (key, layout) in layouts {
        let register = Register::find(&layout.register).expect(&key);
        let theirs: BTreeSet<_> = layout.fields.iter().map(|field| (&*field.name, field.hi, field.lo)).collect();
        for target in layout.generations.iter().map(|generation| target_of(generation)) {
            let ours = register.fields(target).map(|field| (field.name, field.high, field.low)).collect();
            assert_eq!((register.offset(target), &ours), (Some(layout.offset), &theirs), "{key} on {}", target.name);
        }
    }
}

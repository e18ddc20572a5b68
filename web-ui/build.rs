//! Caps the memory of the workers' programs. Running out then ends a worker, where 4 GiB might end the whole tab.

const MAX_MEMORY_BYTES: u64 = 2 << 30;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for worker in ["worker", "naga", "runner"] {
        println!("cargo::rustc-link-arg-bin={worker}=--max-memory={MAX_MEMORY_BYTES}");
    }
}

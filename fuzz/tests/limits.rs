//! Each limit refuses what is past it by name, and no refusal needs more stack than a browser gives.

use wavescope_core::{File, Request, compile_with_includes};
use wavescope_fuzz::SHADERS;

const BROWSER_STACK_BYTES: usize = 1 << 20;

fn messages(file: &'static str, bytes: Vec<u8>) -> String {
    let compile = move || {
        let request = Request { files: vec![File::new(file, bytes)], ..Request::default() };
        let itself = |name: &str, _: &str| Some((name.into(), String::from_utf8_lossy(&request.files[0].bytes).into()));
        compile_with_includes(&request, &itself).report(0)
    };
    let report = std::thread::Builder::new().stack_size(BROWSER_STACK_BYTES).spawn(compile).unwrap().join().unwrap();
    assert!(report.has_errors(), "{file} compiles");
    report.diagnostics.into_iter().map(|diagnostic| diagnostic.message + "\n").collect()
}

#[test]
fn what_is_past_a_limit_is_refused_with_its_name() {
    let wrong = SHADERS.iter().filter_map(|excess| {
        let messages = messages(excess.file, (excess.make)());
        (!messages.contains(excess.refusal)).then(|| format!("{}: {messages}", excess.file))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

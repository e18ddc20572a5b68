//! `wavescope link` and `--format=html`.

use std::fs;

use serde_json::{Value, json};
use wavescope_link::{File, Link};

use crate::{BROKEN, FRAGMENT, Folder, VERTEX};

const INCLUDER: &str = "#version 450\n#include \"lib/fill.h\"\nvoid main() { fill(); }\n";
const HEADER: &str = "layout(binding = 0) buffer B { int x; };\nvoid fill() { x = VALUE; }\n";

fn unpacked(folder: &Folder, arguments: &str) -> Value {
    let run = folder.run_with_input("link --unpack -", &folder.run(arguments).output);
    serde_json::from_str(&run.output).expect(&run.errors)
}

#[test]
fn a_link_holds_the_files_their_includes_the_options_and_the_hash() {
    let folder = Folder::new("link", &[("private/a.comp", INCLUDER), ("private/lib/fill.h", HEADER)]);
    let arguments = "private/a.comp --target=navi21 --wave=32 -DVALUE=7";
    let report: Value = serde_json::from_str(&folder.run(&format!("{arguments} --format=json")).output).unwrap();
    let expected = json!({
        "files": [{"name": "a.comp", "text": INCLUDER}, {"name": "fill.h", "text": HEADER}],
        "target": "gfx1030",
        "options": {"wave_size": 32, "defines": ["VALUE=7"]},
        "compiler": {"version": env!("CARGO_PKG_VERSION"), "hashes": [report["shaders"][0]["statistics"]["hash"]]},
    });
    assert_eq!(unpacked(&folder, &format!("link {arguments}")), expected);
    let run = folder.run(&format!("link {arguments} --page=https://example.org/ws/#old"));
    assert!(run.status == 0 && run.output.starts_with("https://example.org/ws/#v1="), "{}", run.output);
}

#[test]
fn headers_of_one_name_keep_the_folders_that_tell_them_apart() {
    let includer = "#version 450\n#include \"a/x.h\"\n#include \"b/x.h\"\nvoid main() {}\n";
    let folder = Folder::new("link-names", &[("a.comp", includer), ("a/x.h", "int a;"), ("b/x.h", "int b;")]);
    let link = unpacked(&folder, "link a.comp");
    assert_eq!([&link["files"][1]["name"], &link["files"][2]["name"]], ["a/x.h", "b/x.h"]);
}

#[test]
fn unpacking_writes_binaries_back_and_overwrites_nothing() {
    let folder = Folder::new("link-into", &[("a.vert", VERTEX), ("a.frag", FRAGMENT)]);
    drop(fs::remove_dir_all(folder.0.join("out")));
    folder.run("a.vert --emit-spirv=a.spv");
    let unpack = format!("link --into=out --unpack {}", folder.run("link a.spv a.frag").output);
    assert_eq!(folder.run(&unpack).status, 0);
    for name in ["a.spv", "a.frag"] {
        assert_eq!(fs::read(folder.0.join("out").join(name)).unwrap(), fs::read(folder.0.join(name)).unwrap());
    }
    let again = folder.run(&unpack);
    assert!(again.status == 1 && again.errors.contains("already exists"), "{}", again.errors);
}

#[test]
fn bad_links_and_files_are_the_inputs_fault() {
    let folder = Folder::new("link-faults", &[("broken.comp", BROKEN)]);
    let outside = Link { files: vec![File::new("../escaped", b"")], ..Link::default() }.to_fragment().unwrap();
    for (arguments, message) in [
        (format!("link --into=out --unpack {outside}"), "outside the folder"),
        (format!("link --unpack {}", &outside[..20]), "cut off"),
        ("link --unpack v9=AA".into(), "newer"),
        ("link missing.comp".into(), "cannot read"),
    ] {
        let run = folder.run(&arguments);
        assert!(run.status == 1 && run.output.is_empty() && run.errors.contains(message), "{}", run.errors);
    }
    assert_eq!(unpacked(&folder, "link broken.comp")["compiler"]["hashes"], json!([]));
}

#[test]
fn an_html_report_holds_every_pipeline_with_its_source_and_errors() {
    let folder = Folder::new("html", &[("a.comp", INCLUDER), ("lib/fill.h", HEADER), ("broken.comp", BROKEN)]);
    let run = folder.run("a.comp broken.comp -DVALUE=7 --each --format=html");
    assert_eq!((run.status, run.output.matches("<!DOCTYPE html>").count()), (1, 1));
    for part in ["x = VALUE;", "s_endpgm", "COMPUTE_PGM_RSRC1", "broken.comp:3:5"] {
        assert!(run.output.contains(part), "{part}");
    }
}

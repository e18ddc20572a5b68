use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use expect_test::expect;
use wavescope_core::{InputRate, Request, RootContent};
use wavescope_link::options::Options;
use wavescope_link::{Compiler, Error, File, Link, MAX_FILES, MAX_UNPACKED_BYTES, MAX_VALUES, Mirror};

use crate::random::Random;
use crate::{fixture, value};

fn fragment(json: &str) -> String {
    format!("v1={}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(json.as_bytes(), 1)))
}

/// Python's zlib and base64 made each line of a `.links` file, in the manner that the line names.
#[test]
fn the_fixtures_open_whole() {
    for name in ["minimal", "options", "pipeline", "run", "sweep"] {
        let expected = value(&fixture(&format!("{name}.json")));
        for line in fixture(&format!("{name}.links")).lines() {
            let (manner, address) = line.split_once(": ").unwrap();
            let opened = Link::from_address(address).unwrap();
            assert_eq!(value(&opened.content.to_json()), expected, "{name}, {manner}");
            assert!(opened.unknown_keys.is_empty(), "{name}, {manner}");
        }
    }
}

#[test]
fn absent_keys_keep_their_meaning() {
    let stored = Link::from_json(fixture("options.json").as_bytes()).unwrap().content.options;
    let options = stored.load().unwrap();
    assert_eq!(Options::store(&options), stored);
    assert_eq!(options.state.colour_targets[0].write_mask, 0xf);
    assert_eq!(options.state.vertex_bindings[1].rate, InputRate::Vertex);
    assert_eq!(options.state.resources.nodes[2].content, RootContent::PushConstants);
    assert_eq!(Options::default().load(), Ok(wavescope_core::Options::default()));
}

#[test]
fn any_link_comes_back() {
    for seed in 0..300 {
        let link = Random::new(seed).link(true);
        let opened = Link::from_address(&link.to_fragment().unwrap()).unwrap();
        assert_eq!((opened.content, opened.unknown_keys), (link, Vec::new()), "seed {seed}");
    }
}

#[test]
fn any_options_come_back() {
    for seed in 0..300 {
        let options = Random::new(seed).options();
        let request = Request { files: vec![wavescope_core::File::new("a.frag", "")], options };
        let opened = Link::from_address(&Link::from_request(&request).to_fragment().unwrap()).unwrap();
        assert_eq!(opened.content.options.load(), Ok(request.options), "seed {seed}");
    }
}

#[test]
fn a_link_cut_anywhere_says_so() {
    let whole = Link::from_json(fixture("pipeline.json").as_bytes()).unwrap().content.to_fragment().unwrap();
    for length in "v1".len()..whole.len() {
        assert_eq!(Link::from_address(&whole[..length]), Err(Error::CutOff), "{length}");
    }
}

#[test]
fn a_link_with_a_changed_character_never_panics() {
    let whole = Link::from_json(fixture("options.json").as_bytes()).unwrap().content.to_fragment().unwrap();
    let changed = (3..whole.len()).map(|at| format!("{}Q{}", &whole[..at], &whole[at + 1..]));
    assert!(changed.filter(|link| Link::from_address(link).is_err()).count() > whole.len() / 2);
}

#[test]
fn faults_are_explained() {
    let file = r#"{"name": "a", "text": ""}"#;
    let addresses = [
        "https://example.org/#installing".into(),
        "#v2=AAAA".into(),
        "#v1=no*base64".into(),
        "#v1=____".into(),
        fragment("{}"),
        fragment(r#"{"files": [{"name": "a"}]}"#),
        fragment(r#"{"files": [{"name": "a", "base64": "*"}]}"#),
        fragment(&format!(r#"{{"files": [{file}, {file}]}}"#)),
        fragment(&format!(r#"{{"files": [{file}], "options": {{"wave_size": "wide"}}}}"#)),
        fragment(&"[".repeat(MAX_VALUES)),
        fragment(&format!(r#"{{"files": [{}]}}"#, [file; MAX_FILES + 1].join(","))),
        fragment(&format!(r#"{{"files": [{file}], "x": [{}0]}}"#, r#"{"a":0},"#.repeat(MAX_VALUES / 2))),
        fragment(&" ".repeat(MAX_UNPACKED_BYTES + 1)),
    ];
    let messages = addresses.map(|address: String| format!("{}\n", Link::from_address(&address).unwrap_err()));
    expect![[r#"
        this is not a Wavescope link, which has `#v1=` after the page's address
        the link is of version 2, from a newer Wavescope than this, which reads version 1
        the link is damaged: some of its characters were changed or lost
        the link is damaged: some of its characters were changed or lost
        the content is damaged or not valid: there are no `files`
        the content is damaged or not valid: the file a must have either `text` or `base64`
        the content is damaged or not valid: a file's `base64` is not base64
        the content is damaged or not valid: two files are called a
        the content is damaged or not valid: invalid type: string "wide", expected u32
        the content is damaged or not valid: recursion limit exceeded at line 1 column 128
        the link is too large: it may hold 256 files
        the link is too large: it may hold 100000 keys and list items
        the link is too large: it may unpack to 16 MiB
    "#]]
    .assert_eq(&messages.concat());
}

#[test]
fn no_link_is_made_that_would_not_open() {
    let files = vec![File { name: "a".into(), text: Some("a".repeat(MAX_UNPACKED_BYTES)), ..File::default() }];
    let large = Link { files, ..Link::default() };
    assert_eq!(large.to_fragment(), Err(Error::TooLarge));
    assert!(Link::from_json(large.to_json().as_bytes()).is_ok_and(|opened| opened.content == large));
    let (files, shown_before) = (vec![File::new("a", b"")], vec![String::new(); MAX_VALUES]);
    assert_eq!(Link { files, shown_before, ..Link::default() }.to_fragment(), Err(Error::TooManyValues));
}

#[test]
fn punctuation_in_a_file_counts_towards_no_limit() {
    let files = vec![File::new("a\\", r#"\"[{,"#.repeat(MAX_VALUES).as_bytes())];
    let link = Link { files, ..Link::default() };
    assert_eq!(Link::from_json(link.to_json().as_bytes()).unwrap().content, link);
}

#[test]
fn unknown_keys_are_passed_over_and_named() {
    let json = r#"{"files": [{"name": "a", "text": "", "mode": 1}], "options": {"wave": 32}, "lines": {"x": 1}}"#;
    assert_eq!(Link::from_address(&fragment(json)).unwrap().unknown_keys, ["files.0.mode", "lines.x", "options.wave"]);
}

#[test]
fn only_other_code_is_a_difference() {
    let then = Compiler { version: "0.0.1".into(), hashes: vec!["0badc0de".into()] };
    assert_eq!(then.difference(&Compiler::today(then.hashes.clone())), None);
    let message = then.difference(&Compiler::today(Vec::new())).unwrap();
    assert!(message.contains("0.0.1 gave code with the hash 0badc0de") && message.ends_with("no code."), "{message}");
}

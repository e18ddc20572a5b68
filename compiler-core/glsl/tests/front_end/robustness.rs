//! Half-typed and oversized input ends in a result or a message.

use crate::{SHADERS, compile, compile_with, messages};

/// Cuts a shader short, or swaps some of its words for others of its own.
pub fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    let mut words: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
    for _ in 0..random.usize(1..3) {
        let (at, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
        match random.u8(..8) {
            0 => words.truncate(at + 1),
            1 => words[at] = "",
            2 => words.insert(at, other),
            _ => words[at] = other,
        }
    }
    words.concat()
}

#[test]
fn mutated_shaders_compile_or_say_why_not() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, text) in SHADERS.into_iter().cycle().take(3000) {
        let text = mutate(text, &mut random);
        let output = compile(name, &text);
        let has_error = output.diagnostics.iter().any(|it| it.severity == wavescope_source::Severity::Error);
        assert_eq!(output.spirv.is_none(), has_error, "{text}");
    }
}

/// The messages for a body of `main`, compiled on a stack of the size that a browser gives.
fn on_small_stack(prelude: &str, body: &str) -> String {
    let text = format!("buffer B {{ int n, r[]; }}; int f(int a) {{ return a; }}\n{prelude}\nvoid main() {{ {body} }}");
    let run = move || messages(&compile_with("a.comp", &text, &[], &[("self", "#include \"self\"")]));
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap()
}

#[test]
fn nesting_fits_the_stack_up_to_its_limit_and_is_refused_beyond() {
    let shapes = [
        ("n = ", "(", "n", ")", ";", 250),
        ("n = ", "f(", "n", ")", ";", 250),
        ("n = ", "M(", "n", ")", ";", 250),
        ("n = ", "r[", "n", "]", ";", 250),
        ("n = ", "abs(", "n", ")", ";", 250),
        ("n = ", "~", "n", "", ";", 250),
        ("n = ", "n > 0 ? n : ", "n", "", ";", 250),
        ("n = ", "", "n", " + n", ";", 1000),
        ("bool b = ", "", "n > 0", " && n > 0", ";", 1000),
        ("n = ", "", "ivec2(n)", ".x.xx", ".x;", 500),
        ("", "{", "n++;", "}", "", 250),
        ("", "if (n > 0) n++; else ", "n--;", "", "", 250),
        ("", "for (;n > 0;) ", "n--;", "", "", 250),
        ("", "switch (n) { default: ", "n--;", "}", "", 250),
    ];
    for (start, open, middle, close, end, depth) in shapes {
        let nest = |depth| format!("{start}{}{middle}{}{end}", open.repeat(depth), close.repeat(depth));
        assert_eq!(on_small_stack("#define M(x) x", &nest(depth)), "", "{open}{close}");
        assert!(on_small_stack("#define M(x) x", &nest(20_000)).contains("more than"), "{open}{close}");
    }
}

#[test]
fn what_doubles_at_each_step_is_refused() {
    let doubling = |first: &str, step: &str| -> String {
        let steps = (1..40).map(|at| step.replace('@', &at.to_string()).replace('$', &(at - 1).to_string()));
        std::iter::once(first.to_owned()).chain(steps).collect::<Vec<_>>().join("\n")
    };
    let cases = [
        (doubling("#define A0 n++;", "#define A@ A$ A$"), "A39", "macros expand to more than"),
        (doubling("struct S0 { dvec4 x; };", "struct S@ { S$ a, b; };"), "", "this type holds more than"),
        (
            doubling(
                "const dmat4 c0 = dmat4(1); struct S0 { int x; };\n#define S0 dmat4",
                "struct S@ { S$ a, b; }; const S@ c@ = S@(c$, c$);",
            ),
            "",
            "constants hold more than",
        ),
        ("#include \"self\"".to_owned(), "", "includes nest more than"),
        ("shared int a[60000000], b[60000000];".to_owned(), "n = int(a == b);", "words of SPIR-V"),
    ];
    for (prelude, body, expected) in cases {
        let messages = on_small_stack(&prelude, body);
        assert!(messages.contains(expected), "{messages}");
    }
}

#[test]
fn a_long_chain_of_calls_needs_no_stack() {
    let chain: String = (1..5000).map(|at| format!("void g{at}() {{ g{}(); }}\n", at - 1)).collect();
    assert_eq!(on_small_stack(&format!("void g0() {{ n++; }}\n{chain}"), "g4999();"), "");
}

#[test]
fn a_chain_of_specialised_constants_fits_the_stack_or_is_refused() {
    let chain = |length: usize| {
        let links: String = (1..=length).map(|at| format!("const int c{at} = c{};\n", at - 1)).collect();
        on_small_stack(
            &format!("layout(constant_id = 0) const int c0 = 1;\n{links}shared int s[c{length}];"),
            "s[0] = 1;",
        )
    };
    assert_eq!(chain(1000), "");
    assert!(chain(20_000).contains("operators deep"));
}

#[test]
fn work_that_makes_no_code_is_limited_too() {
    let members: String = (0..16_000).map(|at| format!("int m{at};")).collect();
    let prelude = format!("struct S {{ sampler2D s; {members} }}; uniform S u; void g(S s) {{}}");
    assert!(on_small_stack(&prelude, &"g(u);".repeat(200)).contains("samplers in structs takes more than"));

    let images = "layout(r8) uniform image2D x; layout(r16) uniform image2D y;\n#define I image2D".to_owned();
    let pass_on = |at| {
        format!(
            "\nvoid h{at}(I a, I b, I c, I d, I e, I f) {{ h{0}(b, c, d, e, f, x); h{0}(b, c, d, e, f, y); }}",
            at - 1
        )
    };
    let prelude = images + "\nvoid h0(I a, I b, I c, I d, I e, I f) {}" + &(1..20).map(pass_on).collect::<String>();
    assert!(on_small_stack(&prelude, "h19(x, x, x, x, x, x);").contains("copies of functions"));

    let header = format!("#pragma once\n//{}", "-".repeat(1 << 20));
    let including = |times| {
        let text = format!("#version 450\n{}void main() {{}}", "#include \"h\"\n".repeat(times));
        messages(&compile_with("a.comp", &text, &[], &[("h", &header)]))
    };
    assert_eq!(including(100), "");
    assert!(including(1000).contains("the source is larger than"));
}

//! The preprocessor, seen through the constants that it leaves.

use expect_test::expect;
use spirv::Op;

use crate::module::Module;
use crate::{SHADERS, compile, compile_with, messages, spirv};

/// The value of `expression` after `prelude`.
#[track_caller]
pub fn value(prelude: &str, expression: &str) -> u32 {
    let text = format!("{prelude}\nout int r; void main() {{ r = {expression}; }}");
    let files = [("once", "#pragma once\nconst int ONCE = 6;")];
    let module = Module::read(&spirv(compile_with("a.frag", &text, &[("GIVEN", "4 + 1")], &files)));
    module.all(Op::Constant).next().expect("the value is a constant")[2]
}

#[test]
fn macros_expand_as_in_c() {
    assert_eq!(value("", "GIVEN * 2"), 6);
    assert_eq!(value("#define F(a, b) a * b", "F(F(2, 3), (1 + 4))"), 30);
    assert_eq!(value("const int A = 1;\n#define A A + B\n#define B A", "A"), 2);
    assert_eq!(value("const int F = 9;\n#define F(x) x\n#define G F", "G(3) + G"), 12);
    assert_eq!(value("#define PAREN (2)\n#define NONE() 5", "PAREN + NONE(\n)"), 7);
    assert_eq!(
        value(
            "#define CAT(a, b) a ## b\n#define X 1\n#define X2 40\n#define JOIN(a, b) CAT(a, b)",
            "CAT(X, 2) + JOIN(X, 2) + CAT(, 3)"
        ),
        55
    );
    assert_eq!(value("#define LONG 1 + \\\n 2 // comment \\\n still", "LONG + __LINE__"), 7);
}

#[test]
fn conditionals_choose_one_branch() {
    let prelude = "#if defined(NOPE) || 0 && 1 / 0\n it's not lexed\n#if 1\n#error no\n#else\n#endif\n\
                   #elif (GIVEN) == 5 && defined GL_EXT_multiview\n#define R 2\n#elif 1\n#define R 3\n#else\n#endif";
    assert_eq!(value(prelude, "R"), 2);
    assert_eq!(value("#if 0\n/*\n#else\n*/\n#endif\n#include \"once\"\n#include <once>", "ONCE"), 6);
}

#[test]
fn files_as_saved_give_the_same_words() {
    for (name, text) in SHADERS {
        let saved = format!("\u{feff}{}", text.trim_end().replace('\n', " // größe\r\n"));
        assert_eq!(spirv(compile(name, &saved)), spirv(compile(name, text)), "{name}");
    }
}

#[test]
fn faults_are_reported_where_they_are() {
    let faults = [
        "\n#include \"missing.h\"",
        "#if 1\nvoid main() {}",
        "#define F(a) a\nF(1, 2)",
        "#define A 1\n#define A 2",
        "#version 451",
        "#extension GL_EXT_ray_query : enable",
        "#extension GL_FOO_bar : require",
        "#error stop /* here */",
        "/* é */ void main() { é }",
        "void main() {} /* open",
    ];
    expect![[r#"
        a.frag:2:1: cannot find the included file `missing.h`
        a.frag:1:1: this `#if` has no `#endif`
        a.frag:2:1: the macro `F` is given 2 arguments, but takes 1
        a.frag:2:9: the macro `A` is already defined differently
        a.frag:1:10: there is no GLSL version `451`; there are 110 to 460, 100, 300 es, 310 es and 320 es
        a.frag:1:12: ray queries (GL_EXT_ray_query) are not supported yet
        a.frag:1:12: the extension GL_FOO_bar is not supported
        a.frag:1:1: #error stop
        a.frag:1:23: expected a value, found the character `é` (U+00E9)
        a.frag:1:16: expected a type, found a comment that is never closed
    "#]]
    .assert_eq(&faults.map(|text| messages(&compile("a.frag", text))).concat());
}

#[test]
fn an_include_may_part_its_folders_with_backslashes() {
    let output = crate::compile_with("a.comp", "#include \"lib\\main.h\"", &[], &[("lib/main.h", "void main() {}")]);
    assert_eq!((crate::messages(&output), output.spirv.is_some()), (String::new(), true));
}

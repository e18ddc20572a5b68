//! What the validator refuses, each case one edit away from a valid module.

use expect_test::expect;
use wavescope_spirv::TextModule;

const VALID: &str = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%pointer = OpTypePointer Function %int
%one = OpConstant %int 1
%half = OpConstant %float 0.5
%main = OpFunction %void None %function
%entry = OpLabel
%local = OpVariable %pointer Function
%value = OpLoad %int %local
%less = OpSLessThan %bool %value %one
OpSelectionMerge %end None
OpBranchConditional %less %then %end
%then = OpLabel
%sum = OpIAdd %int %value %one
OpBranch %end
%end = OpLabel
%either = OpPhi %int %sum %then %value %entry
OpStore %local %either
OpReturn
OpFunctionEnd
"#;

#[test]
fn each_broken_rule_is_named_with_its_line() {
    let edits = [
        ("", ""),
        ("OpCapability Shader", "OpCapability Matrix"),
        ("OpTypeFloat 32", "OpTypeFloat 64"),
        ("OpMemoryModel Logical GLSL450", ""),
        ("%bool = OpTypeBool", "%bool = OpTypeBool\nOpName %bool \"late\""),
        ("GLCompute %main", "GLCompute %one"),
        ("OpIAdd %int %value %one", "OpIAdd %int %value %half"),
        ("OpIAdd %int", "OpIAdd %one"),
        ("OpIAdd %int %value", "OpIAdd %int %either"),
        ("OpLoad %int", "OpLoad %float"),
        ("OpStore %local %either", "OpStore %local %half"),
        ("OpStore %local %either", "OpStore %local %sum"),
        ("%sum %then %value %entry", "%value %then %sum %entry"),
        ("OpBranchConditional %less", "OpBranchConditional %one"),
        ("OpBranch %end", ""),
        ("OpBranch %end", "OpBranch %entry"),
        ("OpBranch %end", "%late = OpVariable %pointer Function\nOpBranch %end"),
        ("OpReturn", "OpReturnValue %one"),
        ("OpFunctionEnd", ""),
    ];
    let verdict = |(old, new)| match TextModule::read("a", &VALID.replacen(old, new, 1)).unwrap().validate() {
        Ok(()) => "valid\n".into(),
        Err(error) => format!("{}: {}\n", error.line.unwrap(), error.message),
    };
    expect![[r#"
        valid
        2: this needs the capability Shader
        9: this needs the capability Float64
        27: the module must have one OpMemoryModel
        8: this instruction belongs before the section of Declarations
        3: the entry point is not a function
        21: %half has the wrong type for this instruction
        21: %one is not a type
        21: %either is used before it is defined
        16: %local does not point to the type %float
        25: %half does not have the type %int
        25: %sum is not defined on every path to this use
        24: %sum is not defined on every path to this use
        19: %one has the wrong type for this instruction
        23: the block before this has no terminator
        22: nothing may branch to a function's first block
        22: a variable must be at the start of its function's first block
        26: %one does not have the type %void
        26: the last function has no end
    "#]]
    .assert_eq(&edits.map(verdict).concat());
}

#[test]
fn damaged_words_get_a_verdict() {
    let words = TextModule::read("a", VALID).unwrap().words;
    let (mut random, mut refused) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..3000 {
        let (mut damaged, at) = (words.clone(), random.usize(..words.len()));
        damaged[at] = if random.bool() { random.u32(..24) } else { damaged[at] ^ 1 << random.u32(..20) };
        refused += usize::from(TextModule::from(damaged).validate().is_err());
    }
    assert!(refused > 2000, "{refused}");
}

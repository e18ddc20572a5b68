//! The enumerants of `DebugInfo` and `OpenCL.DebugInfo.100`, which DXC writes and rspirv's tables leave out.

/// Each list counts from zero. No name is in two of them.
const VALUES: [&[&str]; 5] = [
    &["Unspecified", "Address", "Boolean", "Float", "Signed", "SignedChar", "Unsigned", "UnsignedChar"],
    &["Class", "Structure", "Union"],
    &["ConstType", "VolatileType", "RestrictType", "AtomicType"],
    &["Deref", "Plus", "Minus", "PlusUconst", "BitPiece", "Swap", "Xderef", "StackValue", "Constu", "Fragment"],
    &["ImportedModule", "ImportedDeclaration"],
];

/// By bit, without the `Flag` that each begins with.
const FLAGS: [&str; 17] = [
    "IsProtected",
    "IsPrivate",
    "IsLocal",
    "IsDefinition",
    "FwdDecl",
    "Artificial",
    "Explicit",
    "Prototyped",
    "ObjectPointer",
    "StaticMember",
    "IndirectVariable",
    "LValueReference",
    "RValueReference",
    "IsOptimized",
    "IsEnumClass",
    "TypePassByValue",
    "TypePassByReference",
];

pub fn word_named(name: &str) -> Option<u32> {
    let flag = |name: &str| match name {
        "None" => Some(0),
        "FlagIsPublic" => Some(3),
        _ => FLAGS.iter().position(|&flag| Some(flag) == name.strip_prefix("Flag")).map(|bit| 1 << bit),
    };
    let value = VALUES.iter().find_map(|names| names.iter().position(|&known| known == name));
    value.map(|value| value as u32).or_else(|| name.split('|').try_fold(0, |mask, name| Some(mask | flag(name)?)))
}

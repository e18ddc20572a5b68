//! The rules that set a shader aside from a measurement. None of them names a file.

/// Words of our errors for what comes later, or what no driver offers on the chip, each with the class that it shows.
const SET_ASIDE: &[(&str, &str)] = &[
    ("HLSL", LATER),
    ("ray queries", LATER),
    ("ray-tracing", LATER),
    ("mesh and task", LATER),
    ("cooperative matri", LATER),
    ("descriptor heaps", LATER),
    ("no AMD driver offers", NOT_OFFERED),
    ("on an image is not supported on", NOT_OFFERED),
    ("has no variable shading rate", NOT_OFFERED),
    ("the real-time clock is not", NOT_OFFERED),
    ("more than 32 varyings", PAST_A_LIMIT),
    ("clip and cull distances", PAST_A_LIMIT),
    ("a workgroup has 1 to", PAST_A_LIMIT),
    ("of shared memory are past the limit", PAST_A_LIMIT),
];
const LATER: &str = "a feature that comes later";
const NOT_OFFERED: &str = "what no driver offers on the chip";
const PAST_A_LIMIT: &str = "past a limit of the hardware";

/// Words of glslang's errors for the rules that docs/glsl.md relaxes.
const RELAXED: &[&str] = &[
    // OpenGL's and ES's own features
    "shaders for Vulkan SPIR-V require version",
    "shaders for SPIR-V require version",
    "not allowed when using GLSL for Vulkan",
    "(Did you mean gl_",
    "unexpected SAMPLER",
    "'sampler/image' : cannot construct this type", // a call of `texture2D`
    "'gl_ModelView",
    "'gl_TexCoord'",
    // Features without their version or extension
    "required extension not requested",
    "not supported for this version",
    "not supported with this profile",
    "Reserved word",
    "'demote' : undeclared",
    "'terminateInvocation' : undeclared",
    "shaders require es profile",
    // Other leniencies
    "default precision qualifier",
    "undefined macro in expression",
    "when expanded from macros",
    "unexpected tokens following",
    "must appear first in es-profile",
    "Recursion detected",
    "all must have location qualifiers",
];

/// Why a shader that we refuse with this error does not count against us.
pub fn set_aside(error: &str) -> Option<&'static str> {
    SET_ASIDE.iter().find(|(words, _)| error.contains(words)).map(|&(_, class)| class)
}

/// The first of glslang's errors that is for a rule which we keep.
pub fn kept_rule(log: &str) -> Option<&str> {
    let errors = || log.lines().filter_map(|line| line.strip_prefix("ERROR: "));
    // After any error, glslang also reports that it stopped and that it has no `main`.
    let is_echo = |error: &&str| {
        ["compilation terminated", "compilation errors", "Missing entry point"]
            .iter()
            .any(|words| error.contains(words))
    };
    let mut causes = errors().filter(|error| !is_echo(error)).peekable();
    if causes.peek().is_none() {
        return errors().next();
    }
    let (relaxed, kept): (Vec<_>, Vec<_>) = causes.partition(|error| RELAXED.iter().any(|words| error.contains(words)));
    // An error on the line of a relaxed one follows from it.
    kept.into_iter().find(|error| place(error).is_none() || relaxed.iter().all(|other| place(other) != place(error)))
}

/// `file:line`, in an error that names a token.
fn place(error: &str) -> Option<&str> {
    Some(error.split_once(": '")?.0)
}

/// The extensions that a source enables.
pub fn extensions(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| {
        let directive = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("extension")?;
        let (name, behaviour) = directive.split_once(':')?;
        ["enable", "require"].iter().any(|word| behaviour.trim_start().starts_with(word)).then(|| name.trim())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_kept_rule_among_relaxed_ones_counts() {
        let relaxed = "ERROR: a:1: 'u' : not allowed when using GLSL for Vulkan\nERROR: 1 compilation errors.\n";
        assert_eq!(kept_rule(relaxed), None);
        assert_eq!(kept_rule(&format!("{relaxed}ERROR: a:2: redefinition")), Some("a:2: redefinition"));
        assert_eq!(kept_rule("ERROR: Missing entry point"), Some("Missing entry point"));
    }

    #[test]
    fn only_enabled_extensions_count() {
        let source = "# extension GL_a : require\n#extension GL_b: disable\n// #extension GL_c : enable";
        assert_eq!(extensions(source).collect::<Vec<_>>(), ["GL_a"]);
    }
}

//! What a fragment shader declares about the tests that its fragments go through.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FragmentTests {
    /// They run before the shader, whatever it does.
    pub are_early: bool,
    /// The shader's input sample mask lacks the samples that failed them.
    pub narrow_coverage: bool,
    pub depth_bound: DepthBound,
}

/// How the depth that a shader writes compares with the interpolated one. In the order of CONSERVATIVE_Z_EXPORT.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DepthBound {
    #[default]
    Any,
    Less,
    Greater,
}

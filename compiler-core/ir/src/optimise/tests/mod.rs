mod meaning;
mod shapes;

use super::{Options, optimise};
use crate::{Shader, validate};

fn optimised(mut shader: Shader) -> Shader {
    optimise(&mut shader, &Options::default()).expect("the shader fits");
    assert_eq!(validate(&shader), Ok(()));
    shader
}

mod meaning;
mod shapes;

use super::{Options, optimise};
use crate::{Shader, validate};

const OPTIONS: Options = Options { has_f16: false };

fn optimised(mut shader: Shader) -> Shader {
    optimise(&mut shader, &OPTIONS).expect("the shader fits");
    assert_eq!(validate(&shader), Ok(()));
    shader
}

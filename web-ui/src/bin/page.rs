//! The page. It never calls the compiler, so the linker leaves the compiler out.

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<wavescope_web::App>::new().render();
}

//! The worker that compiles for the page.

fn main() {
    let mut worker = wavescope_web::Worker::new(wavescope_web::now_ms);
    wavescope_web::serve(move |question| worker.answer(question));
}

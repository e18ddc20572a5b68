//! Tells a shader's stage from its preprocessed text.

use wavescope_source::Stage;

use crate::builtins::variables::{VARIABLES, modern_name};
use crate::dialects::explain_foreign_word;
use crate::log::{Log, Result, fail};
use crate::preprocess::Preprocessed;
use crate::token::{Kind, Token};

const ADVICE: &str = "end the file's name in .vert, .frag or .comp, or choose a stage";

pub fn guess(Preprocessed { tokens, names, .. }: &Preprocessed, log: &mut Log) -> Result<Stage> {
    let words = || tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| (&names[token.name], token.span));
    let mut clues = words().filter_map(|(word, span)| Some((stage_of_word(word)?, word, span)));
    let (stage, reason) = if let Some((stage, word, _)) = clues.next() {
        if let Some((other, other_word, span)) = clues.find(|&(other, ..)| other != stage) {
            let (stage, other) = (stage.name(), other.name());
            fail!(log, span, "`{word}` belongs in a {stage} shader, but `{other_word}` in a {other} shader; {ADVICE}");
        }
        (stage, format!("it uses {word}"))
    } else if global_words(tokens).any(|token| matches!(&names[token.name], "out" | "varying")) {
        (Stage::Fragment, "it has outputs but no position".into())
    } else if words().any(|(word, _)| matches!(word, "buffer" | "shared" | "imageStore")) {
        (Stage::Compute, "it has memory to write but no outputs".into())
    } else if let Some((word, span, why)) = words().find_map(|(word, at)| Some((word, at, explain_foreign_word(word)?)))
    {
        fail!(log, span, "`{word}` {why}");
    } else {
        fail!(log, tokens[0].span, "nothing in the shader tells its stage; {ADVICE}");
    };
    log.assume(&format!("This is a {} shader, since {reason}.", stage.name()));
    Ok(stage)
}

/// The words outside all parentheses, where `out` is not that of a parameter.
fn global_words(tokens: &[Token]) -> impl Iterator<Item = &Token> {
    let mut depth = 0;
    tokens.iter().filter(move |token| {
        depth += i32::from(token.kind == Kind::LeftParen) - i32::from(token.kind == Kind::RightParen);
        depth == 0 && token.kind == Kind::Word
    })
}

fn stage_of_word(word: &str) -> Option<Stage> {
    match word {
        "local_size_x" | "local_size_y" | "local_size_z" | "local_size_x_id" => Some(Stage::Compute),
        "mainImage" | "early_fragment_tests" | "subpassLoad" | "discard" => Some(Stage::Fragment),
        "attribute" | "ftransform" => Some(Stage::Vertex),
        _ if word.starts_with("gl_") => {
            let word = modern_name(word).unwrap_or(word);
            let mut rows = VARIABLES.iter().filter(|variable| variable.name == word);
            rows.next().filter(|_| rows.next().is_none())?.stage
        }
        _ => None,
    }
}

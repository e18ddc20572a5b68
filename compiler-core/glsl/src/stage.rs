//! Tells a shader's stage from its preprocessed text.

use wavescope_source::Stage;

use crate::builtins::variables::{VARIABLES, VERTEX_MEMBERS, modern_name};
use crate::log::{Log, Result, fail};
use crate::names::Names;
use crate::preprocess::Preprocessed;
use crate::suggest::explain_foreign_word;
use crate::token::{Kind, Token};

const ADVICE: &str = "end the file's name in .vert, .tesc, .tese, .geom, .frag or .comp, or choose a stage";

/// A set of stages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stages(u8);

impl Stages {
    pub const ALL: Stages = Stages::of(&Stage::ALL);

    pub const fn of(stages: &[Stage]) -> Self {
        match stages {
            [] => Stages(0),
            [first, rest @ ..] => Stages(1 << *first as u8).or(Stages::of(rest)),
        }
    }

    pub const fn or(self, other: Stages) -> Self {
        Stages(self.0 | other.0)
    }

    pub fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u8 != 0
    }

    /// The likeliest of them. A control shader is the least likely, since it must say `vertices`.
    fn likeliest(self) -> Option<Stage> {
        use Stage::*;
        [Fragment, Vertex, TessellationEvaluation, Geometry, Compute, TessellationControl]
            .into_iter()
            .find(|&stage| self.contains(stage))
    }
}

pub fn guess(Preprocessed { tokens, names, .. }: &Preprocessed, log: &mut Log) -> Result<Stage> {
    let words = || tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| (&names[token.name], token.span));
    let (stage, reason) = if let Some((stage, word)) = follow_clues(tokens, names, log)? {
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

/// Narrows the stages down to those that have every word. Gives the likeliest, and the word that made it so.
fn follow_clues<'a>(tokens: &[Token], names: &'a Names, log: &mut Log) -> Result<Option<(Stage, &'a str)>> {
    let (mut possible, mut verdict) = (Stages::ALL, None);
    let (mut in_layout, mut before) = (false, Kind::End);
    for token in tokens {
        let names_qualifier = in_layout && matches!(before, Kind::LeftParen | Kind::Comma);
        in_layout &= token.kind != Kind::RightParen;
        before = token.kind;
        if token.kind != Kind::Word {
            continue;
        }
        let word = &names[token.name];
        in_layout |= word == "layout";
        let Some(stages) = (if names_qualifier { stages_of_layout(word) } else { stages_of_word(word) }) else {
            continue;
        };
        possible = Stages(possible.0 & stages.0);
        match (possible.likeliest(), verdict) {
            (None, Some((stage, earlier))) => {
                let [stage, other] = [stage, stages.likeliest().unwrap_or(stage)].map(Stage::name);
                fail!(
                    log,
                    token.span,
                    "`{earlier}` belongs in a {stage} shader, but `{word}` in a {other} shader; {ADVICE}"
                );
            }
            (Some(stage), _) if possible != Stages::ALL && verdict.is_none_or(|(old, _)| old != stage) => {
                verdict = Some((stage, word));
            }
            _ => {}
        }
    }
    Ok(verdict)
}

fn stages_of_layout(word: &str) -> Option<Stages> {
    Some(Stages::of(match word {
        "local_size_x" | "local_size_y" | "local_size_z" | "local_size_x_id" => &[Stage::Compute],
        "early_fragment_tests" => &[Stage::Fragment],
        "vertices" => &[Stage::TessellationControl],
        "quads" | "isolines" => &[Stage::TessellationEvaluation],
        "triangles" => &[Stage::TessellationEvaluation, Stage::Geometry],
        "max_vertices" | "points" | "lines" | "lines_adjacency" | "triangles_adjacency" => &[Stage::Geometry],
        "xfb_buffer" | "xfb_offset" => &[Stage::Vertex, Stage::TessellationEvaluation, Stage::Geometry],
        _ => return None,
    }))
}

fn stages_of_word(word: &str) -> Option<Stages> {
    match word {
        "mainImage" | "subpassLoad" | "discard" => Some(Stages::of(&[Stage::Fragment])),
        "attribute" | "ftransform" => Some(Stages::of(&[Stage::Vertex])),
        "EmitVertex" | "EmitStreamVertex" => Some(Stages::of(&[Stage::Geometry])),
        _ if word.starts_with("gl_") => {
            let word = modern_name(word).unwrap_or(word);
            let is_member = VARIABLES[VERTEX_MEMBERS].iter().any(|row| row.name == word);
            let rows = VARIABLES.iter().filter(|row| row.name == word).map(|row| row.stages);
            rows.chain(is_member.then_some(Stages::of(&[Stage::TessellationControl]))).reduce(Stages::or)
        }
        _ => None,
    }
}

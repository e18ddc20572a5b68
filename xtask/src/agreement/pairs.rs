//! Whether an edit moves our figures the way that it moves ACO's.

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

use super::bars::Outcome;
use super::edits::Edit;
use super::{Agreement, Case, Results};
use crate::harness::shaders::{self, Shader};
use crate::harness::{Selection, khronos};

/// By our name and by ACO's.
const FIGURES: [(&str, &str); 3] = [("vgprs_allocated", "VGPRs"), ("valu", "VALU"), ("latency", "Latency")];
/// A smaller change in ACO's figure asks nothing of ours.
const THRESHOLD: f64 = 0.1;

/// Each original, followed by its edited form. The kinds of edit take turns, and what glslang refuses is left out.
pub fn make(shaders: &[Shader], options: &Agreement) -> Result<Vec<Case>> {
    let (selection, mut rng) = (&options.selection, Rng::with_seed(options.seed));
    let switches = options.switch.iter().map(|name| Edit::Switch(name));
    let mut shuffled = || {
        let mut sources: Vec<_> = shaders.iter().filter_map(Shader::glsl).collect();
        rng.shuffle(&mut sources);
        sources
    };
    let mut queues: Vec<_> = Edit::MECHANICAL.into_iter().chain(switches).map(|edit| (edit, shuffled())).collect();
    let mut cases = Vec::new();
    while cases.len() < 2 * options.pairs && queues.iter().any(|(_, sources)| !sources.is_empty()) {
        for (edit, sources) in &mut queues {
            while let Some(source) = sources.pop() {
                if let Some(pair) = pair(source, *edit, selection, &mut rng)? {
                    cases.extend(pair);
                    break;
                }
            }
        }
    }
    Ok(cases)
}

fn pair(source: &Path, edit: Edit, selection: &Selection, rng: &mut Rng) -> Result<Option<[Case; 2]>> {
    let before = khronos::self_contained(source, selection, None)?;
    let after = match edit {
        Edit::Switch(name) => khronos::self_contained(source, selection, Some(name))?,
        _ => edit.apply(&before, rng),
    };
    if after == before {
        return Ok(None);
    }
    let case = |text: &str| -> Result<Option<Case>> {
        let Some(shader) = shaders::from_text(text, source, selection)? else { return Ok(None) };
        let title = format!("{edit:?}, {}", shader.glsl().unwrap_or(source).display());
        Case::new(title, &shader).map(Some)
    };
    let Some(edited) = case(&after)? else { return Ok(None) };
    Ok(case(&before)?.map(|original| [original, edited]))
}

pub fn measure(results: &[Option<Results>]) -> Outcome {
    let pairs: Vec<_> = results.chunks(2).filter_map(|pair| Some([pair[0].as_ref()?, pair[1].as_ref()?])).collect();
    let (mut changes, mut moved_pairs, mut gaps) = (0, 0, Vec::new());
    for pair in &pairs {
        let before = changes;
        for (our_name, name) in FIGURES {
            let ours = pair.map(|side| side.ours.statistic(our_name));
            let theirs = pair.map(|side| side.aco.statistic(name));
            let (our_change, change) = (ours[1] - ours[0], theirs[1] - theirs[0]);
            if change != 0.0 && change.abs() >= THRESHOLD * theirs[0] {
                changes += 1;
                let gap = || {
                    format!(
                        "{name} {} to {} against {} to {}  {}",
                        ours[0], ours[1], theirs[0], theirs[1], pair[1].title
                    )
                };
                gaps.extend((our_change * change <= 0.0).then(gap));
            }
        }
        moved_pairs += usize::from(changes > before);
    }
    let claim = format!("ACO's figures move by 10% in {moved_pairs} of {} pairs, and ours the same way", pairs.len());
    Outcome::share(&claim, changes, gaps, 90)
}

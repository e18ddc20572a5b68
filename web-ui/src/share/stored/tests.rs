use fastrand::Rng;
use wasm_bindgen_test::wasm_bindgen_test;
use wavescope_core::{Denormals, Stage};
use yew::Reducible;

use super::*;
use crate::examples::EXAMPLES;
use crate::state::Action;

const NAMES: [&str; 6] = ["a.vert", "b.vert", "a.frag", "common.h", "<b>波</b>", "untitled"];
const TEXTS: [&str; 5] = ["", "#include \"common.h\"\r\n", "void main() {}", "\"\\\0 🌊", "1bad\n\n A = 2 \n"];

fn action(random: &mut Rng, state: &State) -> Action {
    let id = random.choice(&state.work.tabs.open).unwrap().id;
    let (name, text) = (random.choice(NAMES).unwrap(), random.choice(TEXTS).unwrap());
    let target = Target::find(random.choice(["gfx700", "gfx90a", "gfx1030", "gfx1201"]).unwrap()).unwrap();
    let wave_size = random.choice([None, Some(32), Some(64)]).unwrap();
    match random.u8(..24) {
        0..3 => Action::Open(vec![Document::new(name, text.as_bytes())]),
        3 => Action::Open(vec![Document::new(name, &[3, 2, 0x23, 7, random.u8(..), 0xff])]),
        4 => Action::Open(random.choice(EXAMPLES).unwrap().documents()),
        5 => Action::Edit { text: text.into(), is_whole: random.bool() },
        6 => Action::ShowTab(id),
        7 => Action::Close(id),
        8 => Action::PickStage(random.choice(Stage::ALL)),
        9 => Action::SetConstant(name.into(), text.into()),
        10 => Action::EditDefines(text.into()),
        11 => Action::PickTarget(target),
        12 => {
            let (denormals, wgp_mode) = (random.choice([Denormals::Flush, Denormals::Keep]), Some(random.bool()));
            Action::SetOptions(wavescope_core::Options { wave_size, denormals, wgp_mode, ..Default::default() })
        }
        13 => Action::SetLinked(random.bool()),
        14 => Action::Pin,
        15 => Action::Compare(Some(Comparison::Beside { target, wave_size })),
        16 => Action::Show(random.choice(View::ALL).unwrap()),
        17 => Action::TypeOn(Lines { file: name.into(), first: random.u32(1..5), last: random.u32(5..9) }),
        18 => Action::PickLanguage(random.choice(Language::ALL)),
        19 => Action::EditWords(name.into()),
        20 => Action::PickEntryPoint(Some(wavescope_core::EntryPoint { name: name.into(), stage: Stage::Vertex })),
        21 => Action::EditRun(Box::new(|settings| _ = settings.values.insert(name.into(), text.into()))),
        22 => Action::DefineCounters(text.into()),
        _ => Action::AddTab,
    }
}

/// A session that a user can reach.
fn reached(seed: u64) -> Session {
    let mut random = Rng::with_seed(seed);
    let mut state = Rc::new(State::default());
    for _ in 0..random.u8(..30) {
        let action = action(&mut random, &state);
        state = state.reduce(action);
    }
    let swept = SweptKind::ALL.into_iter().filter(|_| random.bool()).map(Swept::new).collect();
    Session { swept, ..state.session() }
}

/// Ids differ from one opening to the next, and a link does not say which text was typed.
fn assert_same_work(before: &Work, after: &Work, seed: u64) {
    let plain = |document: &Document| Document { id: 0, edited: false, is_example: false, ..document.clone() };
    let [before, after] = [before, after].map(|Work { tabs, linked, target, options, defines }| {
        let documents: Vec<_> = tabs.open.iter().chain(tabs.by_recency()).map(plain).collect();
        (documents, linked, target, options, defines)
    });
    assert_eq!(before, after, "seed {seed}");
}

#[wasm_bindgen_test]
fn every_session_comes_back_from_its_link() {
    for seed in 0..300 {
        let before = reached(seed);
        let mut after = session(&Link::from_address(&link(&before).to_fragment().unwrap()).unwrap().content).unwrap();
        assert_same_work(&before.work, &after.work, seed);
        if let (Some(Comparison::Pinned(old)), Some(Comparison::Pinned(new))) =
            (&before.comparison, &mut after.comparison)
        {
            assert_same_work(old, new, seed);
            *new = old.clone();
        }
        assert_eq!(Session { work: before.work.clone(), ..after }, before, "seed {seed}");
    }
}

#[wasm_bindgen_test]
fn saved_work_keeps_all_typed_text_and_knows_it() {
    let typed = |Session { work: Work { tabs, .. }, .. }: &Session| {
        let documents = tabs.open.iter().chain(&tabs.closed).filter(|document| document.edited);
        documents.map(|document| Document { id: 0, is_example: false, ..document.clone() }).collect::<Vec<_>>()
    };
    for seed in 0..300 {
        let before = reached(seed);
        let after = resumed(&SavedWork::from_json(&saved_work(&before).to_json()).unwrap().content).unwrap();
        assert_eq!((typed(&after), saved_work(&after)), (typed(&before), saved_work(&before)), "seed {seed}");
    }
}

#[wasm_bindgen_test]
fn the_page_keeps_every_key_of_the_fixtures() {
    let saved = include_str!("../../../../link/tests/formats/fixtures/saved-work.json");
    let mut saved = SavedWork { saved_at: 0, ..SavedWork::from_json(saved).unwrap().content };
    let again = saved_work(&resumed(&saved).unwrap());
    saved.link.shown_before = ["corner.spv", "shade.h"].map(Into::into).into();
    assert_eq!(again, saved);

    for json in [
        &include_bytes!("../../../../link/tests/formats/fixtures/options.json")[..],
        include_bytes!("../../../../link/tests/formats/fixtures/sweep.json"),
        include_bytes!("../../../../link/tests/formats/fixtures/run.json"),
    ] {
        let fixture = Link::from_json(json).unwrap().content;
        assert_eq!(Link { linked: fixture.linked, ..link(&session(&fixture).unwrap()) }, fixture);
    }
}

#[wasm_bindgen_test]
fn the_shown_file_may_also_be_among_those_shown_before() {
    let files = ["a", "b"].map(|name| File::new(name, b"")).into();
    let link = Link { files, shown: Some("b".into()), shown_before: vec!["a".into(), "b".into()], ..Link::default() };
    assert_eq!(&*work(&link).unwrap().tabs.shown().name, "b");
}

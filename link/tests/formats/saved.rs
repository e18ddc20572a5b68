use wavescope_link::{Error, MAX_FILES, SavedWork};

use crate::random::Random;
use crate::{fixture, value};

#[test]
fn the_fixture_opens_whole() {
    let json = fixture("saved-work.json");
    assert_eq!(value(&SavedWork::from_json(&json).unwrap().content.to_json()), value(&json));
    assert_eq!(SavedWork::KEY_PREFIX, "wavescope.work.v1.");
}

#[test]
fn any_work_comes_back_even_with_more_files_than_a_link_holds() {
    for seed in 0..100 {
        let mut random = Random::new(seed);
        let mut link = random.link(true);
        if seed == 0 {
            link.files = (0..=MAX_FILES).map(|index| random.file(index)).collect();
        }
        let (edited, examples) = (random.list(Random::text), random.list(Random::text));
        let work = SavedWork { saved_at: seed << 36, link, edited, examples, closed: random.list(|it| it.file(0)) };
        assert_eq!(SavedWork::from_json(&work.to_json()).unwrap().content, work, "seed {seed}");
    }
}

#[test]
fn damaged_work_is_an_error() {
    for json in ["", "{}", &fixture("saved-work.json")[..200]] {
        assert!(matches!(SavedWork::from_json(json), Err(Error::Invalid(_))), "{json}");
    }
}

//! The register decoder, for words that come from a log and not from a compile.

use std::rc::Rc;

use wavescope_core::{Diagnostic, registers};
use yew::prelude::*;

use super::controls::{CopyButton, menu, value_of, when_some};
use super::problems::Problems;
use super::{Store, StoreProps, action, register};
use crate::decoding::Word;
use crate::state::Action;

const MOST_SHOWN: usize = 100;

#[component]
pub(super) fn Decoder(StoreProps { store }: &StoreProps) -> Html {
    let (words, errors) = store.decoding.words(store.work.target);
    let diagnostics: Rc<[Diagnostic]> = errors.into();
    let text = store.decoding.text.clone();
    let oninput = action(store, |event: InputEvent| Action::EditWords(value_of(&event).into()));
    html! {
        <main class="decoder">
            <section class="pane" aria-label="Register words">
                <header><h2>{ "Register words" }</h2><div class="tools">{ append_menu(store) }</div></header>
                <p class="hint padded">
                    { "Paste NAME=VALUE lines from a driver log or a hang dump, and pick their GPU. " }
                    { "To build a word, add its register and type into the fields." }
                </p>
                <textarea aria-label="Lines to decode" spellcheck="false" value={text} {oninput} />
                <Problems {diagnostics} />
            </section>
            <section class="pane" aria-label="Decoded words">
                <header><h2>{ "Decoded words" }</h2><span class="hint">{ store.work.target.name }</span></header>
                <div class="body cards">
                    for (position, word) in words.iter().take(MOST_SHOWN).enumerate() {
                        { card(store, position, *word) }
                    }
                    if words.is_empty() {
                        <div class="placeholder">{ "No register words yet." }</div>
                    } else if words.len() > MOST_SHOWN {
                        <div class="placeholder">{ format!("The first {MOST_SHOWN} of {} words.", words.len()) }</div>
                    }
                </div>
            </section>
        </main>
    }
}

fn append_menu(store: &Store) -> Html {
    let known: Vec<_> = registers::list(store.work.target).collect();
    let names = registers::list(store.work.target).map(|register| register.name);
    menu("Add a register", names, action(store, move |index: usize| Action::AppendWord(known[index])))
}

fn card(store: &Store, position: usize, word: Word) -> Html {
    let target = store.work.target;
    let decoded = registers::decode(word.register, word.value, target, store.work.options.wave_size);
    let change = action(store, move |value| Action::ChangeWord(position, Word { value, ..word }));
    let on_change = when_some(&change, move |(name, value): (String, u32)| {
        word.register.field(target, &name)?.write(word.value, value)
    });
    html! {
        <article class="register" aria-label={word.register.name}>
            <header>
                { register::heading(&decoded) }
                <div class="tools">
                    if word.value != word.pasted {
                        <button class="button small" onclick={change.reform(move |_| word.pasted)}>
                            { format!("Back to {}", register::hexadecimal(word.pasted)) }
                        </button>
                    }
                    <CopyButton text={move |()| register::hexadecimal(word.value)} />
                </div>
            </header>
            { register::contents(&decoded, Some(&on_change)) }
        </article>
    }
}

//! Buffers and vertices, a page of rows at a time.

use yew::prelude::*;

use super::{Run, pager};
use crate::run::messages::{Question, ROWS_PER_PAGE, Ran, Table};

pub fn view(run: &Run, ran: &Ran) -> Html {
    ran.tables.iter().enumerate().map(|(index, shown)| table(run, index, shown)).collect()
}

fn table(run: &Run, index: usize, Table { title, length, headings, first_page }: &Table) -> Html {
    let page = run.state.pages.get(&index).map_or(first_page, |page| page);
    let on_move = run.callback(move |run, first| run.client.ask(Question::Rows { table: index, first }));
    html! {
        <section>
            <div class="caption"><h3>{ title }</h3>{ pager(title, page.first, ROWS_PER_PAGE, *length, &on_move) }</div>
            <div class="wide" role="group" aria-label={title.clone()} tabindex="0">
                <table class="values">
                    <thead>
                        <tr>
                            <th>{ "#" }</th>
                            for (name, ty) in headings { <th>{ name }<span class="hint">{ ty }</span></th> }
                        </tr>
                    </thead>
                    <tbody>
                        for (number, row) in (page.first..).zip(&page.rows) {
                            <tr><th>{ number }</th>for cell in row { <td>{ cell }</td> }</tr>
                        }
                    </tbody>
                </table>
            </div>
        </section>
    }
}

//! Conditions and lists. Leptos's `Show` and `For` are compiled again for each use, and the client is
//! downloaded before the page can be used, so these erase their types and share one copy.

use leptos::prelude::*;

type Draw = Box<dyn FnOnce() -> AnyView + Send + Sync>;
type Keyed = Vec<(String, Draw)>;

/// Draws `view` while `condition` holds.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    view: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    erased_when(Box::new(condition), Box::new(view))
}

/// Draws each item once, and keeps its nodes for as long as its key is in the list.
pub fn each<T: Send + Sync + 'static>(
    items: impl Fn() -> Vec<T> + Send + Sync + 'static,
    key: fn(&T) -> String,
    view: impl Fn(T) -> AnyView + Copy + Send + Sync + 'static,
) -> AnyView {
    let keyed = move |item| (key(&item), Box::new(move || view(item)) as Draw);
    erased_each(Box::new(move || items().into_iter().map(keyed).collect()))
}

/// Draws `item`, if there is one, afresh whenever its key changes.
pub fn swap<T: Send + Sync + 'static>(
    item: impl Fn() -> Option<T> + Send + Sync + 'static,
    key: fn(&T) -> String,
    view: impl Fn(T) -> AnyView + Copy + Send + Sync + 'static,
) -> AnyView {
    each(move || item().into_iter().collect(), key, view)
}

fn erased_when(
    condition: Box<dyn Fn() -> bool + Send + Sync>,
    view: Box<dyn Fn() -> AnyView + Send + Sync>,
) -> AnyView {
    let holds = Memo::new(move |_| condition());
    (move || holds.get().then(|| untrack(&view))).into_any()
}

fn erased_each(items: Box<dyn Fn() -> Keyed + Send + Sync>) -> AnyView {
    view! { <For each=items key=|(key, _)| key.clone() children=|(_, draw): (String, Draw)| untrack(draw) /> }
        .into_any()
}

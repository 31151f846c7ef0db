//! Focus, events, size and the clipboard.

use leptos::prelude::{document, untrack, window};
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, Element, Event, EventTarget, HtmlDocument, HtmlElement, KeyboardEvent, ResizeObserver};

/// Listens for as long as the page lives.
pub fn listen(target: &EventTarget, event: &str, mut handler: Box<dyn FnMut(Event)>) {
    let handler = Closure::<dyn FnMut(Event)>::new(move |event| untrack(|| handler(event)));
    _ = target.add_event_listener_with_callback(event, handler.into_js_value().unchecked_ref());
}

/// Calls `handler` after layout and before paint, where reading a size costs nothing.
pub fn on_resize(elements: &[&Element], mut handler: Box<dyn FnMut()>) {
    let handler = Closure::<dyn FnMut()>::new(move || untrack(&mut handler));
    if let Ok(observer) = ResizeObserver::new(handler.into_js_value().unchecked_ref()) {
        elements.iter().for_each(|element| observer.observe(element));
    }
}

pub fn by_id(id: &str) -> Option<HtmlElement> {
    document().get_element_by_id(id).map(JsCast::unchecked_into)
}

/// Waits for pending changes to reach the page, since they may be what shows the element.
pub fn focus(id: &'static str) {
    leptos::task::spawn_local(async move {
        leptos::task::tick().await;
        by_id(id).map(|element| element.focus());
    });
}

/// On a touch screen, focus on a field would bring up a keyboard that nobody asked for.
pub fn focus_unless_touch(id: &'static str) {
    if !is_touch() {
        focus(id);
    }
}

/// Once a dialog is gone, focuses its `opener`, or `fallback` if that is gone too. Whatever has taken the focus
/// by then keeps it.
pub fn give_focus_back(opener: Option<Element>, fallback: Option<&'static str>) {
    let is_adrift = || document().active_element() == document().body().map(Element::from);
    leptos::task::spawn_local(async move {
        leptos::task::tick().await;
        if let Some(opener) = opener.filter(|_| is_adrift()) {
            _ = opener.unchecked_into::<HtmlElement>().focus();
        }
        leptos::task::tick().await;
        if let Some(fallback) = fallback.filter(|_| is_adrift()) {
            focus_unless_touch(fallback);
        }
    });
}

pub fn is_touch() -> bool {
    matches_media("(pointer: coarse)")
}

pub fn is_hidden() -> bool {
    document().hidden()
}

pub fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}

/// Whether a key belongs to an input method. Safari ends the composition first, and then sends its Enter as 229.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == 229
}

/// Copies through the `copy` event, because `navigator.clipboard` is absent on plain http.
pub fn copy(text: &str) -> bool {
    let text = text.to_owned();
    let fill = Closure::<dyn FnMut(ClipboardEvent)>::new(move |event: ClipboardEvent| {
        event.prevent_default();
        event.clipboard_data().map(|data| data.set_data("text/plain", &text));
    });
    let page: HtmlDocument = document().unchecked_into();
    page.set_oncopy(Some(fill.as_ref().unchecked_ref()));
    let copied = page.exec_command("copy").unwrap_or(false);
    page.set_oncopy(None);
    copied
}

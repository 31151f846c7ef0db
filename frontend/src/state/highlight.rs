//! Asks the server to colour code once it is on screen.

use ambit_shared::api::{Highlight, Highlighted};
use ambit_shared::view::Runs;
use leptos::html::Pre;
use leptos::prelude::*;

use super::App;
use crate::browser::visibility::Sighting;

impl App {
    /// The `highlight` hook. Plain code can still be read, so a failure is not shown.
    pub fn highlight(&'static self, request: Highlight, element: NodeRef<Pre>) -> ArcRwSignal<Runs> {
        let runs = ArcRwSignal::default();
        let filled = runs.clone();
        // The effect holds the sighting, and so ends it when the code leaves the page.
        Effect::new(move |_: Option<Option<Sighting>>| {
            let (request, filled) = (request.clone(), filled.clone());
            let ask = async move {
                if let Ok(Highlighted { runs }) = self.client.send("POST", "highlight", &request).await {
                    filled.set(runs);
                }
                Ok(())
            };
            Sighting::of(element.get()?.as_ref(), Box::new(move || self.attempt(ask)))
        });
        runs
    }
}

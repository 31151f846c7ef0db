//! Which dialog each [`Overlay`] is.

use leptos::prelude::*;

use crate::components::project::FolderDialog;
use crate::components::settings::{SettingsDialog, SettingsTab};
use crate::components::{ExportDialog, Palette, PresetsDialog, ReceiptDialog, SessionDialog, SwitchesDialog, swap};
use crate::state::{App, Overlay};

pub fn view(app: &'static App) -> AnyView {
    swap(|| app.overlay.get(), |overlay| format!("{overlay:?}"), dialog)
}

fn dialog(overlay: Overlay) -> AnyView {
    let settings = |tab| view! { <SettingsDialog tab /> }.into_any();
    match overlay {
        Overlay::Palette => Palette().into_any(),
        Overlay::Presets => PresetsDialog().into_any(),
        Overlay::Switches => SwitchesDialog().into_any(),
        Overlay::Receipt => ReceiptDialog().into_any(),
        Overlay::Export => ExportDialog().into_any(),
        Overlay::Session { id, title, pinned } => view! { <SessionDialog id title pinned /> }.into_any(),
        Overlay::Folder => FolderDialog().into_any(),
        Overlay::Providers => settings(SettingsTab::Models),
        Overlay::Plugins => settings(SettingsTab::Plugins),
        Overlay::Phone => settings(SettingsTab::Phone),
    }
}

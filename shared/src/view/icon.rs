//! Line icons, each one path on a grid of 24.

use leptos::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Icon {
    Alert,
    ArrowDown,
    ArrowLeft,
    ArrowUp,
    Ban,
    Bell,
    Bolt,
    Branch,
    Chat,
    Check,
    ChevronDown,
    ChevronRight,
    Close,
    Compact,
    Copy,
    Download,
    Eye,
    File,
    Folder,
    Globe,
    Image,
    Info,
    Lock,
    Logo,
    Menu,
    Moon,
    More,
    Pencil,
    Phone,
    Pin,
    Plug,
    Plus,
    Receipt,
    Retry,
    Search,
    Shield,
    Sliders,
    Spark,
    Stop,
    Terminal,
    Trash,
    Undo,
}

impl Icon {
    /// Decorative: the words beside it, or its button's label, say what it means.
    pub fn view(self) -> AnyView {
        view! { <svg class="glyph" viewBox="0 0 24 24" aria-hidden="true"><path d=self.path() /></svg> }.into_any()
    }

    fn path(self) -> &'static str {
        match self {
            Self::Alert => "M12 3.5 2.5 20h19zM12 10v4m0 3v.1",
            Self::ArrowDown => "M12 5v14m-6-6 6 6 6-6",
            Self::ArrowLeft => "M19 12H5m6-6-6 6 6 6",
            Self::ArrowUp => "M12 19V5m-6 6 6-6 6 6",
            Self::Ban => "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0m2.7-6.3 12.6 12.6",
            Self::Bell => "M4 17h16l-2-3V9A6 6 0 0 0 6 9v5zm6 4h4",
            Self::Bolt => "M13 2.5 4.5 14H11l-.5 7.5 9-11.5H13z",
            Self::Branch => {
                "M7 3v13m-2.5 2.5a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0M15 6a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0m2.5 2.5c0 5-10.5 2-10.5 7"
            }
            Self::Chat => "M6 4h12a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H9l-5 4V6a2 2 0 0 1 2-2",
            Self::Check => "m5 12.5 4.5 4.5L19 7",
            Self::ChevronDown => "m6 9 6 6 6-6",
            Self::ChevronRight => "m9 6 6 6-6 6",
            Self::Close => "M6 6l12 12M18 6 6 18",
            Self::Compact => "M4 12h16M8 4l4 4 4-4M8 20l4-4 4 4",
            Self::Copy => {
                "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2M5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1"
            }
            Self::Download => "M12 4v11m-5-4 5 5 5-5M5 20h14",
            Self::Eye => "M2 12c5-9 15-9 20 0-5 9-15 9-20 0m7 0a3 3 0 1 0 6 0 3 3 0 1 0-6 0",
            Self::File => "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zv5h5",
            Self::Folder => "M3 7a2 2 0 0 1 2-2h4l2 3h8a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
            Self::Globe => "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0h18m-9-9c5 5 5 13 0 18-5-5-5-13 0-18",
            Self::Image => {
                "M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2M4 16l5-5 9 9M15 9v.1"
            }
            Self::Info => "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0m9-.5V16m0-8v.1",
            Self::Lock => {
                "M7 11h10a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-6a2 2 0 0 1 2-2m1 0V7a4 4 0 0 1 8 0v4"
            }
            Self::Logo => "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0m7 0a2 2 0 1 0 4 0 2 2 0 1 0-4 0m3.5-1.5 4.8-4.8",
            Self::Menu => "M4 6h16M4 12h16M4 18h16",
            Self::Moon => "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5",
            Self::More => "M4.5 11.5h1v1h-1zm7 0h1v1h-1zm7 0h1v1h-1z",
            Self::Pencil => "m4 20 1-5L16 4a2.8 2.8 0 0 1 4 4L9 19zM14 6l4 4",
            Self::Phone => "M9 3h6a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2m2 14.5h2",
            Self::Pin => "M8 3h8M9.5 3v6L6 15h12l-3.5-6V3M12 15v6",
            Self::Plug => "M9 3v5m6-5v5M6 8h12v3a6 6 0 0 1-12 0zm6 9v4",
            Self::Plus => "M12 5v14M5 12h14",
            Self::Receipt => "M5 3h14v18l-3.5-2-3.5 2-3.5-2L5 21zm4 5h6m-6 4h6",
            Self::Retry => "M20 4v5h-5m5 0a8.3 8.3 0 1 0 0 6",
            Self::Search => "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0m12 5 4.5 4.5",
            Self::Shield => "m12 3 8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6z",
            Self::Sliders => {
                "M4 7h9m4 0h3M4 17h3m4 0h9M13 7a2 2 0 1 0 4 0 2 2 0 1 0-4 0M7 17a2 2 0 1 0 4 0 2 2 0 1 0-4 0"
            }
            Self::Spark => "M12 3c1 6 3 8 9 9-6 1-8 3-9 9-1-6-3-8-9-9 6-1 8-3 9-9",
            Self::Stop => "M8 6h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2",
            Self::Terminal => "m5 7 5 5-5 5m8 1h6",
            Self::Trash => "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
            Self::Undo => "M9 4 4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
        }
    }
}
